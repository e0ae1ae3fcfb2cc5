package policies_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/service"
)

const controlPlaneCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kubeadmcontrolplanes.controlplane.cluster.x-k8s.io}
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: KubeadmControlPlane, plural: kubeadmcontrolplanes}
  versions:
    - {name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// TestKyverno needs an API server, because the CLI calls no service without one.
func TestKyverno(t *testing.T) {
	harness.Program(t, "kyverno")
	registry := startRegistry(t)
	tagprobe := service.Start(t, service.Options{Config: harness.MirrorConfig(registry.Host)})
	api := harness.StartAPIServer(t, harness.APIServerOptions{})
	api.Install(t, controlPlaneCRD)
	cases := changes(registry)
	for i, c := range cases {
		c.object.SetName(fmt.Sprint("case-", i))
	}
	writeAll(t, api, cases)

	for _, file := range []string{"cluster-policy.yaml", "validating-policy.yaml"} {
		refusals := kyverno(t, api, shipped(t, "kyverno/"+file, "http://tagprobe.tagprobe.svc:8585", tagprobe.URL), cases)
		for _, c := range cases {
			if c.old == nil || file == "cluster-policy.yaml" { // The CLI shows the other type creations alone.
				t.Run(file+"/"+c.name, func(t *testing.T) { expect(t, refusals[c.object.GetName()], c.refusal) })
			}
		}
		t.Run(file+"/an outage", func(t *testing.T) {
			policy := shipped(t, "kyverno/"+file, "tagprobe.tagprobe.svc:8585", harness.FreeAddress(t))
			for _, refusal := range kyverno(t, api, policy, cases) {
				expect(t, refusal, "")
			}
		})
	}
}

// writeAll makes the changes in the cluster. On the way it tests which of them the
// ValidatingPolicy's match conditions select, by having the API server, which
// reads the same CEL, warn of each one.
func writeAll(t *testing.T, api *harness.APIServer, cases []change) {
	t.Helper()
	var policy struct {
		Spec struct {
			MatchConstraints json.RawMessage
			MatchConditions  []json.RawMessage
		}
	}
	must(t, yaml.Unmarshal([]byte(shipped(t, "kyverno/validating-policy.yaml")), &policy))
	exemptions := policy.Spec.MatchConditions[:len(policy.Spec.MatchConditions)-1] // The last one calls tagprobe.
	api.MustKubectl(t, fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: match}
spec: {matchConstraints: %s, matchConditions: %s, validations: [{expression: "false", message: selected}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: match}
spec: {policyName: match, validationActions: [Warn]}
`, policy.Spec.MatchConstraints, toJSON(t, exemptions)), "apply", "-f-")
	apply := func(object *unstructured.Unstructured, name string, args ...string) (selected bool) {
		object = object.DeepCopy()
		object.SetName(name)
		object.SetDeletionTimestamp(nil)
		object.SetFinalizers([]string{"example.com/hold"})
		return strings.Contains(api.MustKubectl(t, toJSON(t, object), append(args, "apply", "--server-side", "-f-")...), ": selected")
	}
	must(t, api.WaitUntil(func() bool { return apply(cases[0].object, "probe", "--dry-run=server") }))

	for _, c := range cases {
		name := c.object.GetName()
		if c.old != nil {
			apply(c.old, name)
		}
		if c.object.GetDeletionTimestamp() != nil {
			api.MustKubectl(t, "", "delete", "--wait=false", "kubeadmcontrolplane", name)
		}
		if got, want := apply(c.object, name), c.old == nil || c.refusal != ""; got != want {
			t.Errorf("%s: the match conditions gave %t, want %t", c.name, got, want)
		}
	}
}

// kyverno runs a policy on the cluster's objects, and returns by name the message
// of each refusal or error.
func kyverno(t *testing.T, api *harness.APIServer, policy string, cases []change) map[string]string {
	t.Helper()
	values := bytes.NewBufferString("apiVersion: cli.kyverno.io/v1alpha1\nkind: Values\npolicies:\n- name: tagprobe-version\n  resources:\n")
	for _, c := range cases {
		if c.old != nil {
			// The CLI lays these over a copy of the new object. No old one names a registry.
			fmt.Fprintf(values, "  - {name: %s, values: {request.operation: UPDATE, request.oldObject.spec: %s, %s: ''}}\n", c.object.GetName(),
				toJSON(t, c.old.Object["spec"]), "request.oldObject.spec.kubeadmConfigSpec.clusterConfiguration.imageRepository")
		}
	}
	cmd := exec.CommandContext(t.Context(), harness.Program(t, "kyverno"), "apply", service.WriteFile(t, "policy.yaml", policy),
		"--cluster", "--values-file", service.WriteFile(t, "values.yaml", values.String()), "--policy-report", "--output-format=json")
	cmd.Env = []string{"KUBECONFIG=" + api.Kubeconfig, "HOME=" + t.TempDir()}
	out, status := cmd.CombinedOutput() // Any refusal makes the status 1.
	var report struct {
		Results []struct {
			Result, Message string
			Resources       []struct{ Name string }
		}
	}
	_, text, _ := bytes.Cut(out, []byte(`{"kind"`))
	if err := json.NewDecoder(strings.NewReader(`{"kind"` + string(text))).Decode(&report); err != nil || len(report.Results) == 0 {
		t.Fatalf("kyverno ended with %v and no results:\n%s", status, out)
	}
	refusals := map[string]string{}
	for _, r := range report.Results {
		if r.Result != "pass" && r.Result != "skip" {
			refusals[r.Resources[0].Name] = r.Result + ": " + r.Message
		}
	}
	return refusals
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	must(t, err)
	return string(data)
}
