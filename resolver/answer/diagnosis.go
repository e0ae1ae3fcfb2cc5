package answer

import "slices"

// Diagnosis is the result of examining a configuration against its registries.
type Diagnosis struct {
	// Healthy says that no step failed.
	Healthy  bool      `json:"healthy"`
	Sections []Section `json:"sections"`
	Warnings []string  `json:"warnings"`
}

// Section holds the steps taken for one registry prefix or one distribution.
type Section struct {
	Subject string `json:"subject"`
	Steps   []Step `json:"steps"`
}

// Step is one test of a [Diagnosis].
type Step struct {
	// Name is dns, connect, tls, reply, auth, list, manifest, miss or release.
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Seconds is how long the step took.
	Seconds float64 `json:"seconds"`
	Detail  string  `json:"detail"`
	// Fix is the likely remedy for a failure or a warning.
	Fix string `json:"fix,omitempty"`
}

// Result is how a [Step] ended.
type Result string

// The results.
const (
	Passed  Result = "ok"
	Skipped Result = "skipped"
	// Warned marks a fault that checks can live with.
	Warned Result = "warning"
	Failed Result = "failed"
)

// Failed reports whether any step failed.
func (s Section) Failed() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Result == Failed })
}
