package admission

import (
	"fmt"
	"strings"
)

// invalidCode is the status that Kubernetes gives an invalid object.
const invalidCode = 422

// Reply is the AdmissionReview that answers a [Review].
type Reply struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Response   Response `json:"response"`
}

// Response is the response of an AdmissionReview.
type Response struct {
	UID      string   `json:"uid"`
	Allowed  bool     `json:"allowed"`
	Status   *Status  `json:"status,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Audit    Audit    `json:"auditAnnotations,omitzero"`
}

// Status is the API error of a denial.
type Status struct {
	Status  string  `json:"status"`
	Code    int     `json:"code"`
	Reason  string  `json:"reason"`
	Message string  `json:"message"`
	Details Details `json:"details"`
}

// Details names a denied object and its faulty fields.
type Details struct {
	Name   string  `json:"name"`
	Group  string  `json:"group"`
	Kind   string  `json:"kind"`
	Causes []Cause `json:"causes"`
}

// Cause is one faulty field.
type Cause struct {
	Reason  string `json:"reason"`
	Field   string `json:"field"`
	Message string `json:"message"`
}

// Reply words a decision for the API server. kubectl prints the causes and drops
// the message, and other clients do the reverse, so each tells the whole story.
func (r *Review) Reply(decision *Decision) Reply {
	response := Response{UID: r.UID, Allowed: decision.Result != Denied, Audit: decision.Audit}
	var (
		causes  []Cause
		reasons []string
	)
	for _, finding := range decision.Findings {
		if !finding.Denies {
			response.Warnings = append(response.Warnings, finding.Field+": "+finding.Message)
			continue
		}
		causes = append(causes, Cause{"FieldValueInvalid", finding.Field, finding.Message})
		reasons = append(reasons, finding.Field+": "+finding.Message)
	}
	if !response.Allowed {
		group, _ := splitAPIVersion(r.Object.APIVersion)
		details := Details{Name: r.Object.Name(), Group: group, Kind: r.Object.Kind, Causes: causes}
		response.Status = &Status{
			Status: "Failure", Code: invalidCode, Reason: "Invalid", Details: details,
			Message: fmt.Sprintf("%s %q is invalid: %s", details.Kind, details.Name, strings.Join(reasons, "; ")),
		}
	}
	return Reply{APIVersion: ReviewVersion, Kind: "AdmissionReview", Response: response}
}

// Decision recovers the decision from a reply, but for its kind.
func (r *Response) Decision() Decision {
	decision := Decision{Audit: r.Audit}
	if r.Status != nil {
		for _, cause := range r.Status.Details.Causes {
			decision.Findings = append(decision.Findings, Finding{Field: cause.Field, Message: cause.Message, Denies: true})
		}
	}
	for _, warning := range r.Warnings {
		path, message, _ := strings.Cut(warning, ": ")
		decision.Findings = append(decision.Findings, Finding{Field: path, Message: message})
	}
	decision.conclude()
	return decision
}
