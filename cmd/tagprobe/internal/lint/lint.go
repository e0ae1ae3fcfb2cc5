// Package lint runs the admission checks on manifests in files.
package lint

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"github.com/tagprobe/tagprobe/server/admission"
)

// parallel is how many objects are judged at once, so that they wait for their
// registries together.
const parallel = 16

// Judge decides objects, here or by asking a service.
type Judge interface {
	// Checks reports whether objects of a kind are worth judging.
	Checks(apiVersion, kind string) bool
	// Decide takes JSON. Old is nil for a new object.
	Decide(ctx context.Context, object, old []byte) (admission.Decision, error)
}

// Linter checks files.
type Linter struct {
	Judge
	Stdin io.Reader
}

// Severity says what a [Finding] means for the run.
type Severity string

// The severities.
const (
	// Warning would not stop a write, and Denial would.
	Warning Severity = "warning"
	Denial  Severity = "error"
	// Unreadable marks a file or an object that could not be checked.
	Unreadable Severity = "unreadable"
)

// Finding is one thing to tell the user.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line,omitzero"`
	Severity Severity `json:"severity"`
	Kind     string   `json:"kind,omitzero"`
	Name     string   `json:"name,omitzero"`
	Field    string   `json:"field,omitzero"`
	Message  string   `json:"message"`
}

// Report is the result of a run, with its findings in the order of the files.
type Report struct {
	// Checked counts the objects that had something to look up, and Denied and
	// Unknown some of those. Unreadable counts files and objects.
	Checked    int       `json:"checked"`
	Denied     int       `json:"denied"`
	Unknown    int       `json:"unknown"`
	Unreadable int       `json:"unreadable"`
	Findings   []Finding `json:"findings"`
}

type outcome struct {
	result   admission.Result
	findings []Finding
}

// Run checks files and folders. With a base path, an object that is also there is
// judged as an update of it. An error is the judge's, and ends the run.
func (l *Linter) Run(ctx context.Context, paths []string, basePath string) (*Report, error) {
	var before base
	if basePath != "" {
		before = l.readBase(basePath)
	}
	var outcomes []*outcome
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for e := range l.entries(paths) {
		o := &outcome{}
		outcomes = append(outcomes, o)
		var object []byte
		if e.err == nil {
			object, e.err = e.JSON()
		}
		if e.err != nil {
			o.findings = []Finding{unreadable(&e)}
		} else if ctx.Err() == nil {
			group.Go(func() error { return l.judge(ctx, &e, object, before.find(&e), o) })
		}
	}
	err := group.Wait()
	return sum(outcomes), err
}

func unreadable(e *entry) Finding {
	if path, ok := errors.AsType[*fs.PathError](e.err); ok {
		e.err = path.Err
	}
	return Finding{File: e.file, Severity: Unreadable, Message: e.err.Error()}
}

func (l *Linter) judge(ctx context.Context, e *entry, object, old []byte, o *outcome) error {
	decision, err := l.Decide(ctx, object, old)
	if refusal, ok := errors.AsType[malformed](err); ok {
		e.err = refusal
		o.findings = []Finding{unreadable(e)}
		return nil
	}
	o.result = decision.Result
	for _, found := range decision.Findings {
		finding := Finding{e.file, e.Line(found.Field), Warning, e.Kind, e.Name, found.Field, found.Message}
		if found.Denies {
			finding.Severity = Denial
		}
		o.findings = append(o.findings, finding)
	}
	return err
}

func sum(outcomes []*outcome) *Report {
	report := &Report{Findings: []Finding{}}
	for _, o := range outcomes {
		report.Findings = append(report.Findings, o.findings...)
		switch o.result {
		case "":
			report.Unreadable++
			continue
		case admission.Skipped:
			continue
		case admission.Denied:
			report.Denied++
		case admission.Unchecked:
			report.Unknown++
		case admission.Allowed, admission.Warned:
		}
		report.Checked++
	}
	return report
}
