package policies_test

import (
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/frameworks/constraint/pkg/apis/externaldata/unversioned"
	templatesv1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/constraints"
	"github.com/open-policy-agent/frameworks/constraint/pkg/externaldata"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// gatekeeper is Gatekeeper's constraint engine, with its Rego driver and its
// cache of answers, holding the shipped template and constraint.
type gatekeeper struct{ *client.Client }

// newGatekeeper adds a line of YAML to the constraint's parameters.
func newGatekeeper(t *testing.T, provider *unversioned.Provider, parameter string) gatekeeper {
	t.Helper()
	providers := externaldata.NewCache()
	must(t, providers.Upsert(provider))
	driver, err := rego.New(rego.AddExternalDataProviderCache(providers),
		rego.AddExternalDataProviderResponseCache(externaldata.NewProviderResponseCache(t.Context(), 3*time.Minute)))
	must(t, err)
	engine, err := client.NewClient(client.Targets(target{}), client.Driver(driver), client.EnforcementPoints("validation.gatekeeper.sh"))
	must(t, err)

	var versioned templatesv1.ConstraintTemplate
	must(t, yaml.UnmarshalStrict([]byte(shipped(t, "gatekeeper/template.yaml")), &versioned))
	template, err := versioned.ToVersionless()
	must(t, err)
	_, err = engine.AddTemplate(t.Context(), template)
	must(t, err)

	var constraint unstructured.Unstructured
	must(t, yaml.Unmarshal([]byte(shipped(t, "gatekeeper/constraint.yaml", "parameters:", "parameters:\n    "+parameter)), &constraint))
	_, err = engine.AddConstraint(t.Context(), &constraint)
	must(t, err)
	return gatekeeper{engine}
}

// review returns the violations' messages. old is nil on creation.
func (g gatekeeper) review(t *testing.T, old, object *unstructured.Unstructured) string {
	t.Helper()
	responses, err := g.Review(t.Context(), map[string]*unstructured.Unstructured{"object": object, "oldObject": old})
	must(t, err)
	var messages []string
	for _, result := range responses.Results() {
		messages = append(messages, result.Msg)
	}
	return strings.Join(messages, "\n")
}

// target stands in for Gatekeeper's Kubernetes target, which lives in its server.
// It hands every review to the policy as it is.
type target struct{}

func (target) GetName() string                                     { return "admission.k8s.gatekeeper.sh" }
func (target) HandleReview(review any) (bool, any, error)          { return true, review, nil }
func (target) ProcessData(any) (bool, []string, any, error)        { return false, nil, nil, nil }
func (target) ValidateConstraint(*unstructured.Unstructured) error { return nil }
func (target) Match(any) (bool, error)                             { return true, nil }

func (target) ToMatcher(*unstructured.Unstructured) (constraints.Matcher, error) {
	return target{}, nil
}

func (target) MatchSchema() apiextensions.JSONSchemaProps {
	return apiextensions.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
}
