package admission_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/tagprobe/tagprobe/server/admission"
)

const badJSON = `{"apiVersion":"kamaji.clastix.io/v1alpha1","kind":"TenantControlPlane",
	"metadata":{"managedFields":[{"name":"x"}],"name":"demo"},"spec":{"kubernetes":{"version":"v1.25.90"}},"status":{}}`

func reviewOf(request string) string {
	return `{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{"uid":"u1","future":[1],` + request + `}}`
}

func TestReply(t *testing.T) {
	review, err := admission.ParseReview([]byte(reviewOf(`"operation":"CREATE","oldObject":null,"object":` + badJSON)))
	if err != nil {
		t.Fatal(err)
	}
	decision := newBackend(t, "").Reviewer.Review(t.Context(), review)
	const message = `Invalid value: "v1.25.90": kube-apiserver v1.25.90 is not in registry.k8s.io ` +
		`(nor are kube-controller-manager and kube-scheduler); the newest v1.25 there is v1.25.16`
	want := admission.Reply{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview", Response: admission.Response{
		UID: "u1",
		Status: &admission.Status{
			Status: "Failure", Code: 422, Reason: "Invalid", Message: `TenantControlPlane "demo" is invalid: spec.kubernetes.version: ` + message,
			Details: admission.Details{
				Name: "demo", Group: "kamaji.clastix.io", Kind: "TenantControlPlane",
				Causes: []admission.Cause{{Reason: "FieldValueInvalid", Field: "spec.kubernetes.version", Message: message}},
			},
		},
	}}
	got := review.Reply(&decision)
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("the reply differs (-got +want):\n%s", diff)
	}
	if decision.Kind = ""; !cmp.Equal(got.Response.Decision(), decision) {
		t.Errorf("the reply gives back %+v, want %+v", got.Response.Decision(), decision)
	}
}

func TestOnlyWritesOfTheObjectAreJudged(t *testing.T) {
	b := newBackend(t, "")
	for _, request := range []string{
		`"operation":"DELETE","object":null,"oldObject":` + badJSON,
		`"operation":"UPDATE","subResource":"status","object":` + badJSON,
		`"operation":"CONNECT"`,
		`"operation":"CREATE","object":{"apiVersion":"v1","kind":"Pod"}`,
	} {
		review, err := admission.ParseReview([]byte(reviewOf(request)))
		if err != nil {
			t.Fatal(err)
		}
		if got := b.Reviewer.Review(t.Context(), review); got.Result != admission.Skipped || !review.Reply(&got).Response.Allowed {
			t.Errorf("%s: got %+v, want it skipped", request, got)
		}
	}
}

var malformedReviews = map[string]string{
	"":                               "it is empty",
	"[]":                             "is not a JSON object",
	`{"request":`:                    "invalid at byte",
	reviewOf(`"a":1`):                "no request.operation",
	reviewOf(`"operation":"CREATE"`): "no request.object",
	reviewOf(`"operation":"CREATE","object":"text"`):    "an object is not a JSON object",
	reviewOf(`"operation":7`):                           `"operation" is not a string`,
	reviewOf(`"operation":"DELETE","uid":""`):           "no valid request.uid",
	reviewOf(`"operation":"DELETE","x":{"status":tru}`): "invalid at byte",
	reviewOf(`"operation":"DELETE"`) + "{}":             "more follows",
	reviewOf(`"x":` + strings.Repeat("[", 1001)):        "nested more than 1000 levels",
	`{"apiVersion":"admission.k8s.io/v1beta1"}`:         `its apiVersion is "admission.k8s.io/v1beta1"`,
}

func TestMalformedReviews(t *testing.T) {
	for body, want := range malformedReviews {
		if _, err := admission.ParseReview([]byte(body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: got %v, want %q", body, err, want)
		}
	}
}

func FuzzReview(f *testing.F) {
	for body := range malformedReviews {
		f.Add(body)
	}
	for _, resource := range admission.Builtin() {
		object := fmt.Sprintf(`{"apiVersion":"%s/%s","kind":%q,"metadata":{"name":"a"},"spec":{"version":"v1.30.14","topology":{"version":"1.30"},
			"kubernetes":{"version":"v1.25.90","kubeAPIServer":{"runtimeConfig":{"apps/v1":false}}},"addons":{"konnectivity":{}},
			"apiServer":{"extraArgs":["--runtime-config=a/v1"]},"cniPlugin":{"type":"canal","version":"v3.22"}}}`, resource.Group, resource.Versions[0], resource.Kind)
		f.Add(reviewOf(`"operation":"UPDATE","object":` + object + `,"oldObject":` + strings.ReplaceAll(object, "30", "29")))
	}
	b := newBackend(f, "timeout: 50ms\n"+policies)
	f.Fuzz(func(t *testing.T, body string) {
		review, err := admission.ParseReview([]byte(body))
		if err != nil {
			return
		}
		if !json.Valid([]byte(body)) {
			t.Fatal("invalid JSON was accepted")
		}
		decision := b.Reviewer.Review(t.Context(), review)
		response := review.Reply(&decision).Response
		if response.UID == "" || response.Allowed != (response.Status == nil) || !response.Allowed && len(response.Status.Details.Causes) == 0 {
			t.Fatalf("got the response %+v", response)
		}
		for _, finding := range decision.Findings {
			if finding.Field == "" || len(finding.Message) > 16<<10 || strings.ContainsFunc(finding.Field+finding.Message, unicode.IsControl) {
				t.Fatalf("got the finding %+v", finding)
			}
		}
	})
}
