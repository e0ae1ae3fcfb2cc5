// Package answer defines the questions that tagprobe takes and the answers that
// it gives. The service, the command line and the Go client share these types,
// so the package imports the standard library alone.
package answer

import "time"

// Verdict says whether something is in the registry. It is about existence
// alone; [Answer.Allowed] holds the decision.
type Verdict string

// The verdicts.
const (
	// Exists means that a tag list or a manifest showed every image.
	Exists Verdict = "exists"
	// Missing means that every endpoint denied having some image.
	Missing Verdict = "missing"
	// Unknown means that the evidence supports neither of the others.
	Unknown Verdict = "unknown"
)

// Answer is the reply to one [Question].
type Answer struct {
	Verdict Verdict `json:"verdict"`
	Reason  Reason  `json:"reason"`
	// Allowed is false for a missing version, for any violation, and for an
	// unknown one when the service is set to deny those.
	Allowed bool `json:"allowed"`
	// Message is the one line to show a person.
	Message      string `json:"message"`
	Distribution string `json:"distribution"`
	// Version is the version that was checked, in its clean spelling.
	Version string `json:"version"`
	// Stale marks an Exists that rests on expired data while the registry fails.
	Stale bool `json:"stale"`
	// Suggestions holds at most three versions to use instead, best first.
	Suggestions []string    `json:"suggestions"`
	Warnings    []string    `json:"warnings"`
	Violations  []Violation `json:"violations"`
	Images      []Image     `json:"images"`
}

// Image is the evidence about one image of a release.
type Image struct {
	Component string  `json:"component"`
	Reference string  `json:"reference"`
	Verdict   Verdict `json:"verdict"`
	Reason    Reason  `json:"reason"`
	// Digest is set when a manifest was seen.
	Digest string `json:"digest,omitempty"`
	// Upstream is the reference to copy when the reason is NotMirrored.
	Upstream string `json:"upstream,omitempty"`
	// CheckedAt is when the deciding request was sent. It is zero without one.
	CheckedAt time.Time `json:"checkedAt,omitzero"`
}

// Violation is one broken rule of policy.
type Violation struct {
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
}

// Batch is the body of a request for several checks.
type Batch struct {
	Checks []Question `json:"checks"`
}

// Results is the reply to a [Batch], in the same order.
type Results struct {
	Results []Answer `json:"results"`
}

// Versions is the reply to a [VersionsQuestion]. Its verdict is Exists when the
// tags could be listed, even if none matched, and Unknown otherwise.
type Versions struct {
	Verdict      Verdict `json:"verdict"`
	Reason       Reason  `json:"reason"`
	Message      string  `json:"message"`
	Distribution string  `json:"distribution"`
	Stale        bool    `json:"stale"`
	// Partial is set when the registry is known to hold more than it listed.
	Partial  bool     `json:"partial"`
	Warnings []string `json:"warnings"`
	// Versions is ordered newest first.
	Versions []Release `json:"versions"`
}

// Release is one listed version.
type Release struct {
	Version string `json:"version"`
	// Complete says that every image lists it.
	Complete bool `json:"complete"`
	// Allowed says that policy lets it be used.
	Allowed bool `json:"allowed"`
	// Unlisted names the components that do not list it.
	Unlisted []string `json:"unlisted,omitempty"`
}

// Plan is the reply to a [PlanQuestion].
type Plan struct {
	Verdict      Verdict `json:"verdict"`
	Reason       Reason  `json:"reason"`
	Allowed      bool    `json:"allowed"`
	Message      string  `json:"message"`
	Distribution string  `json:"distribution"`
	From         string  `json:"from"`
	To           string  `json:"to"`
	Stale        bool    `json:"stale"`
	// Steps holds the versions to install, in order and ending with To. It is
	// empty when there is no whole path.
	Steps []string `json:"steps"`
	// MissingHop names the minor or version at which the path breaks.
	MissingHop string      `json:"missingHop,omitempty"`
	Warnings   []string    `json:"warnings"`
	Violations []Violation `json:"violations"`
}

// Outcome sorts an answer for callers that branch on one value, such as an exit
// status or an HTTP status.
type Outcome int

// The outcomes.
const (
	// OK is a version that exists and is allowed.
	OK Outcome = iota
	// NotFound is a missing version.
	NotFound
	// Refused is a version that policy forbids.
	Refused
	// Undecided is an unknown version that breaks no rule.
	Undecided
)

// Outcome sorts the answer.
func (a *Answer) Outcome() Outcome { return outcome(a.Verdict, a.Violations) }

// Outcome sorts the listing.
func (v *Versions) Outcome() Outcome { return outcome(v.Verdict, nil) }

// Outcome sorts the plan.
func (p *Plan) Outcome() Outcome { return outcome(p.Verdict, p.Violations) }

func outcome(verdict Verdict, violations []Violation) Outcome {
	switch {
	case verdict == Missing:
		return NotFound
	case len(violations) > 0:
		return Refused
	case verdict == Exists:
		return OK
	default:
		return Undecided
	}
}
