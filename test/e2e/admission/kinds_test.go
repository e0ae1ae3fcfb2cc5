package admission_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
)

const (
	controlPlanes = "controlplane.cluster.x-k8s.io"
	kamajiCRD     = controlPlanes + "_kamajicontrolplanes"
	// olderKamajiCRD has the same name, so it can only be served in turn.
	olderKamajiCRD = kamajiCRD + ".v1alpha1"
	rke2CRD        = controlPlanes + "_rke2controlplanes"
)

var crds = []string{
	tenantCRD, kamajiCRD, rke2CRD, "cluster.x-k8s.io_clusters", "k0smotron.io_clusters", "kubermatic.k8c.io_clusters",
	controlPlanes + "_kubeadmcontrolplanes", controlPlanes + "_kthreescontrolplanes", controlPlanes + "_taloscontrolplanes",
	controlPlanes + "_k0scontrolplanes", controlPlanes + "_k0smotroncontrolplanes",
}

// kindCase is a sample with a real release, and with one that never was.
type kindCase struct {
	object     object
	path       string
	real, typo string
}

func kindCases(t *testing.T) []kindCase {
	const version = "spec.version"
	k0s := sample(t, "k0scontrolplane/template")
	return []kindCase{
		{sample(t, "tenantcontrolplane/basic"), tenantVersion, "v1.31.14", "v1.31.90"},
		{sample(t, "kamajicontrolplane/ci").without("spec.deployment"), version, "1.31.14", "1.31.90"},
		{sample(t, "capi-cluster/v1beta1-topology"), "spec.topology.version", "v1.31.14", "v1.31.90"},
		{sample(t, "capi-cluster/v1beta2-topology"), "spec.topology.version", "v1.31.14", "v1.31.90"},
		{sample(t, "capi-cluster/v1beta2-topology"), "spec.topology.version", "v1.31.14+rke2r2", "v1.31.14+rke2r9"},
		{sample(t, "kubeadmcontrolplane/v1beta1"), version, "v1.31.14", "v1.31.90"},
		{sample(t, "kubeadmcontrolplane/v1beta2"), version, "v1.31.14", "v1.31.90"},
		{sample(t, "rke2controlplane/v1beta1"), version, "v1.31.14+rke2r2", "v1.31.14+rke2r9"},
		{sample(t, "rke2controlplane/docker"), version, "v1.31.14+rke2r2", "v1.31.90+rke2r1"},
		{sample(t, "kthreescontrolplane/aws"), version, "v1.31.14+k3s1", "v1.31.14+k3s9"},
		{sample(t, "kthreescontrolplane/docker"), version, "v1.31.14+k3s1", "v1.31.90+k3s1"},
		{k0s, version, "v1.31.14+k0s.0", "v1.31.4+k0s.0"}, // k0s skipped that patch.
		{k0s.renamed().with("apiVersion", controlPlanes+"/v1beta2"), version, "v1.31.14+k0s.0", "v1.31.90+k0s.0"},
		{sample(t, "k0smotroncontrolplane/template"), version, "v1.31.14-k0s.0", "v1.31.90-k0s.0"},
		{sample(t, "k0smotroncontrolplane/docker"), version, "v1.31.14-k0s.0", "v1.31.90-k0s.0"},
		{sample(t, "k0smotron-cluster/v1beta1"), version, "v1.31.14-k0s.0", "v1.31.90-k0s.0"},
		{sample(t, "k0smotron-cluster/v1beta2"), version, "v1.31.14-k0s.0", "v1.31.90-k0s.0"},
		{sample(t, "taloscontrolplane/readme"), version, "v1.31.14", "v1.31.90"},
		{kubermatic(t, "aws"), version, "1.31.14", "1.31.90"},
		{kubermatic(t, "aws"), "spec.cniPlugin.version", "v3.26", "v3.90"},
		{kubermatic(t, "hetzner"), "spec.cniPlugin.version", "1.14.19", "1.14.90"},
		{sample(t, "kamajicontrolplane/v1alpha1-vsphere"), version, "v1.31.14", "v1.31.90"}, // last: see olderKamajiCRD
	}
}

func kubermatic(t *testing.T, provider string) object {
	t.Helper()
	return sample(t, "kubermatic-cluster/"+provider)
}

func (k kindCase) run(t *testing.T, c *cluster) {
	t.Run(strings.ReplaceAll(k.object.GetAPIVersion(), "/", " ")+" "+k.object.GetKind()+" "+k.typo, func(t *testing.T) {
		c.refuse(t, k.object.with(k.path, k.typo), invalid(k.path, k.typo), " is not in ")
		c.accept(t, k.object.with(k.path, k.real))
		c.refuse(t, k.object.with(k.path, k.typo), invalid(k.path, k.typo), " is not in ")
	})
}

func TestWebhook(t *testing.T) {
	t.Parallel()
	registry := harness.StartMirror(t, slices.Concat(harness.KamajiImages, []string{
		"docker.io/rancher/k3s", "docker.io/rancher/rke2-runtime", "quay.io/k0sproject/k0s",
		"ghcr.io/siderolabs/kubelet", "quay.io/calico/node", "quay.io/cilium/cilium",
	})...)
	c := startCluster(t, registry, "", crds...)

	t.Run("tenants", func(t *testing.T) { testTenants(t, c) })
	t.Run("guesses", func(t *testing.T) { testGuesses(t, c) })
	t.Run("shoot", func(t *testing.T) { testShoot(t, c) })
	t.Run("kinds", func(t *testing.T) {
		cases := kindCases(t)
		for _, k := range cases[:len(cases)-1] {
			k.run(t, c)
		}
		c.MustKubectl(t, testData(t, "crds", kamajiCRD+".yaml"), "delete", "-f-")
		c.install(t, olderKamajiCRD)
		cases[len(cases)-1].run(t, c)
	})
	t.Run("operator", func(t *testing.T) { testOperator(t, c) }) // last: it takes the webhook's place
}

// Every served version of every CRD has a case, and is one that tagprobe names.
func TestEveryKindHasACase(t *testing.T) {
	var served, tested, builtin []string
	for _, name := range append(slices.Clip(crds), olderKamajiCRD) {
		var crd struct {
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct{ Name string }
			}
		}
		must(t, yaml.Unmarshal([]byte(testData(t, "crds", name+".yaml")), &crd))
		for _, version := range crd.Spec.Versions {
			served = append(served, schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}.String())
		}
	}
	for _, k := range kindCases(t) {
		tested = append(tested, k.object.GroupVersionKind().String())
	}
	for _, resource := range admission.Builtin() {
		for _, version := range resource.Versions {
			if resource.Kind != "Shoot" { // It has no CRD.
				builtin = append(builtin, schema.GroupVersionKind{Group: resource.Group, Version: version, Kind: resource.Kind}.String())
			}
		}
	}
	for name, kinds := range map[string][]string{"tested": tested, "built-in": builtin} {
		if diff := cmp.Diff(slices.Compact(slices.Sorted(slices.Values(kinds))), slices.Sorted(slices.Values(served))); diff != "" {
			t.Errorf("kinds (-%s +served):\n%s", name, diff)
		}
	}
}

// testGuesses covers objects whose version is missing from the place that tagprobe
// would ask, where that proves nothing about their nodes.
func testGuesses(t *testing.T, c *cluster) {
	rke2 := sample(t, "rke2controlplane/docker").with("spec.version", "v1.31.90+rke2r1")
	for name, o := range map[string]object{
		"air-gapped RKE2": sample(t, "rke2controlplane/air-gapped").with("spec.version", "v1.31.90+rke2r1"),
		"air-gapped k3s":  sample(t, "kthreescontrolplane/air-gapped").with("spec.version", "v1.31.90+k3s1"),
		"preinstalled k0s": sample(t, "k0scontrolplane/template").with("spec.version", "v1.31.90+k0s.0").
			with("spec.k0sConfigSpec.preInstalledK0s", true),
		"RKE2 with its own mirrors": rke2.renamed().with("spec.privateRegistriesConfig.mirrors",
			map[string]any{"docker.io": map[string]any{"endpoint": []any{"https://mirror.invalid"}}}),
		"a registry that is not allowed": rke2.renamed().with("spec.agentConfig.systemDefaultRegistry", "unlisted.invalid"),
		"a suffix of no distribution":    sample(t, "capi-cluster/v1beta2-topology").with("spec.topology.version", "v1.31.4+vmware.1"),
		"paused for a move":              rke2.renamed().with("metadata.annotations", map[string]any{"cluster.x-k8s.io/paused": ""}),
		"restored by Velero":             rke2.renamed().with("metadata.labels", map[string]any{"velero.io/restore-name": "nightly"}),
	} {
		t.Run(name, func(t *testing.T) { c.warn(t, o, "v1.31.") })
	}
	t.Run("no topology", func(t *testing.T) { c.accept(t, sample(t, "capi-cluster/v1beta2-no-topology")) })
	t.Run("no CNI", func(t *testing.T) {
		c.accept(t, kubermatic(t, "aws").with("spec.cniPlugin", map[string]any{"type": "none", "version": "v9.90"}))
	})
}

// testShoot calls the webhook itself: Gardener serves Shoots from its own API server.
func testShoot(t *testing.T, c *cluster) {
	const version = "spec.kubernetes.version"
	shoot := sample(t, "gardener-shoot/example")
	running := shoot.with(version, "1.31.13")
	for _, test := range []struct {
		name        string
		old, object object
		refusedAt   string
	}{
		{"a release", object{}, shoot.with(version, "1.31.14"), ""},
		{"a minor", object{}, shoot.with(version, "1.31"), ""},
		{"no version", object{}, shoot, ""},
		{"a typo", object{}, shoot.with(version, "1.31.90"), version},
		{"a minor that never was", object{}, shoot.with(version, "1.90"), version},
		{"an upgrade", running, shoot.with(version, "1.31.14"), ""},
		{"an upgrade to a typo", running, shoot.with(version, "1.31.90"), version},
		{"an API that kube-apiserver would refuse", running,
			running.with("spec.kubernetes.kubeAPIServer.runtimeConfig", map[string]any{"nosuch.k8s.io/v1": true}), "spec.kubernetes.kubeAPIServer.runtimeConfig"},
	} {
		t.Run(test.name, func(t *testing.T) {
			reply, err := c.tagprobe.Do(http.MethodPost, review.Path, review.Encode(test.object.Unstructured, test.old.Unstructured))
			must(t, err)
			response, err := review.Decode([]byte(reply.Body))
			must(t, err)
			if response.Allowed != (test.refusedAt == "") || len(response.Warnings) > 0 {
				t.Fatalf("got %s", reply.Body)
			}
			if !response.Allowed {
				contains(t, response.Result.Details.Causes[0].Field, test.refusedAt)
			}
		})
	}
}
