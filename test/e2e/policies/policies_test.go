// Package policies_test runs the examples in deploy/policies in the engines that
// they are written for.
package policies_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestMain(m *testing.M) { service.Main(m) }

// startRegistry mirrors a few releases, and holds one more under a path of its own.
func startRegistry(t *testing.T) *harness.Registry {
	t.Helper()
	registry := harness.StartRegistry(t, harness.RegistryOptions{})
	registry.PushRelease(t, "registry.k8s.io", "v1.25.15", "v1.25.16", "v1.26.8_vmware.1")
	registry.PushRelease(t, "own", "v1.25.3")
	return registry
}

// shipped returns a file of deploy/policies, with pairs of texts replaced.
func shipped(t *testing.T, name string, replacements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(service.Root(t), "deploy", "policies", name))
	must(t, err)
	for i := 0; i < len(replacements); i += 2 {
		if !strings.Contains(string(data), replacements[i]) {
			t.Fatalf("%s lacks %q", name, replacements[i])
		}
	}
	return strings.NewReplacer(replacements...).Replace(string(data))
}

func controlPlane(version, registry string) *unstructured.Unstructured {
	spec := map[string]any{"version": version}
	if registry != "" {
		spec["kubeadmConfigSpec"] = map[string]any{"clusterConfiguration": map[string]any{"imageRepository": registry}}
	}
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "controlplane.cluster.x-k8s.io/v1beta2", "kind": "KubeadmControlPlane",
		"metadata": map[string]any{"name": "demo", "namespace": "default"}, "spec": spec,
	}}
}

// change is a write that every example policy must judge alike.
type change struct {
	name        string
	old, object *unstructured.Unstructured
	// refusal is part of the message, or empty if the write must pass.
	refusal string
}

func changes(registry *harness.Registry) []change {
	own, deleted := registry.Host+"/own", controlPlane("v1.25.90", "")
	deleted.Object["metadata"].(map[string]any)["deletionTimestamp"] = "2026-01-02T03:04:05Z"
	return []change{
		{"a release", nil, controlPlane("v1.25.16", ""), ""},
		{"a typo", nil, controlPlane("v1.25.90", ""), "the newest v1.25 there is v1.25.16"},
		{"a plus sign", nil, controlPlane("v1.26.8+vmware.1", ""), ""},
		{"a release in the object's registry", nil, controlPlane("v1.25.3", own), ""},
		{"a release that the object's registry lacks", nil, controlPlane("v1.25.16", own), "v1.25.16 is not in " + own},
		{"text that looks like a parameter", nil, controlPlane("v1.25.3&registry="+own, ""), "v1.25.3&registry="},
		{"text that looks like a variable", nil, controlPlane("{{ 'v1.25.16' }}", ""), "{{ 'v1.25.16' }}"},
		{"text that looks like JSON", nil, controlPlane(`v1.25.3","registry":"`+own, ""), "cannot be a tag"},
		{"an update to a typo", controlPlane("v1.25.15", ""), controlPlane("v1.25.90", ""), "v1.25.90 is not in"},
		{"an update of the registry alone", controlPlane("v1.25.16", ""), controlPlane("v1.25.16", own), "v1.25.16 is not in " + own},
		{"an update that keeps a missing version", controlPlane("v1.25.90", ""), controlPlane("v1.25.90", ""), ""},
		{"an update during deletion", controlPlane("v1.25.15", ""), deleted, ""},
	}
}

// expect holds an engine's refusal, which is empty if there was none, against the wanted one.
func expect(t *testing.T, got, want string) {
	t.Helper()
	if (got == "") != (want == "") || !strings.Contains(got, want) {
		t.Errorf("got the refusal %q, want %q", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
