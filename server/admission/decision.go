package admission

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxFindings bounds a decision. Real objects have a few.
const maxFindings = 64

// OtherKind stands for every kind that is not checked.
const OtherKind = "other"

// Result says what came of a review.
type Result string

// The results.
const (
	// Allowed means that nothing was found.
	Allowed Result = "allowed"
	// Denied means that some finding denies.
	Denied Result = "denied"
	// Warned means that there were warnings.
	Warned Result = "warned"
	// Unchecked means that the object passed although a verdict was unknown.
	Unchecked Result = "unchecked"
	// Skipped means that there was nothing to look up.
	Skipped Result = "skipped"
)

// Decision is the outcome for one object.
type Decision struct {
	// Kind is "Kind.group", or [OtherKind].
	Kind     string
	Result   Result
	Findings []Finding
	Audit    Audit
}

// Finding is a problem or a warning at one field.
type Finding struct {
	// Field is a path such as "spec.provider.workers[0].kubernetes.version".
	Field string
	// Message is one line.
	Message string
	Denies  bool
}

// Audit holds the audit annotations of a decision.
type Audit struct {
	// Unchecked says what could not be told, if anything.
	Unchecked string `json:"unchecked,omitempty"`
	// Waived says why the object could not be denied, if so.
	Waived string `json:"waived,omitempty"`
}

// add records a finding once. Past the limit, one that denies replaces a warning.
func (d *Decision) add(at field, message string, denies bool) {
	if denies {
		message = fmt.Sprintf("Invalid value: %.128q: %s", at.string(), message)
	}
	finding := Finding{strings.ReplaceAll(at.path, `\.`, "."), strings.Map(printable, message), denies}
	if slices.Contains(d.Findings, finding) {
		return
	}
	if len(d.Findings) < maxFindings {
		d.Findings = append(d.Findings, finding)
	} else if i := slices.IndexFunc(d.Findings, func(f Finding) bool { return !f.Denies }); denies && i >= 0 {
		d.Findings[i] = finding
	}
}

// printable keeps a message whole: the API server drops a warning that has a
// control character.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func (d *Decision) conclude() {
	switch {
	case slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Denies }):
		d.Result = Denied
	case d.Audit.Unchecked != "":
		d.Result = Unchecked
	case len(d.Findings) > 0:
		d.Result = Warned
	default:
		d.Result = Allowed
	}
}
