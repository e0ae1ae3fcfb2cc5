package admission_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
)

var bad = tenant(at("v1.25.90"))

func badWith(metadata string) string { return tenant(at("v1.25.90"), "metadata: {"+metadata+"}") }

func TestNoClusterIsTrapped(t *testing.T) {
	const restored = "labels: {velero.io/restore-name: r1}"
	pools := func(pools string) string { return shoot("provider: {workers: [" + pools + "]}") }
	const badPool, goodPool = "{name: a, kubernetes: {version: 1.29.90}}", "{name: b, kubernetes: {version: 1.29.14}}"
	playAll(t, "", map[string]scenario{
		"being deleted":   skipped(badWith("deletionTimestamp: '2027-01-01T00:00:00Z'")).from(tenant(at("v1.25.16"))),
		"other changes":   skipped(tenant(at("v1.25.90") + ", replicas: 3")).from(bad),
		"defaults filled": skipped(tenant(at("v1.25.90") + ", controlPlane: {deployment: {registrySettings: {registry: registry.k8s.io}}}")).from(bad),
		"pools reordered": skipped(pools(goodPool + ", " + badPool)).from(pools(badPool + ", " + goodPool)),
		"pool added":      allowed(pools(badPool + ", " + goodPool)).from(pools(badPool)),
		"another typo":    denied(tenant(at("v1.25.91")), "spec.kubernetes.version: v1.25.91").from(bad),
		"old problem": warned(tenant(at("v1.25.90")+", addons: {kubeProxy: {imageTag: v1.25.16}}"),
			"spec.kubernetes.version: it was so before this update").from(bad),
		"old and new problems": denied(tenant(at("v1.25.90")+", addons: {kubeProxy: {}}"),
			"spec.kubernetes.version: before this update", "spec.addons.kubeProxy: Invalid value").from(bad),
		"the excuse ends": denied(rke2("version: v1.30.14+rke2r2"), "spec.version: ").from(rke2("version: v1.30.14+rke2r2, agentConfig: {airGapped: true}")),

		"skip":            warned(badWith("annotations: {tagprobe/skip: 'True'}"), "spec.kubernetes.version: annotated tagprobe/skip").from(tenant(at("v1.25.16"))),
		"skip is false":   denied(badWith("annotations: {tagprobe/skip: 'false'}"), "spec.kubernetes.version: "),
		"restored":        warned(badWith(restored), "spec.kubernetes.version: Velero"),
		"restored before": denied(badWith(restored), "spec.kubernetes.version: ").from(tenant(at("v1.25.16"), "metadata: {"+restored+"}")),
		"paused":          warned(cluster("paused: true, topology: {version: v1.25.90}"), "spec.topology.version: arrives paused"),
		"not paused":      denied(cluster("paused: false, topology: {version: v1.25.90}"), "spec.topology.version: "),
		"paused by note":  warned(kubeadm("version: v1.25.90", "metadata: {annotations: {cluster.x-k8s.io/paused: ''}}"), "spec.version: arrives paused"),
		"edited in pause": denied(cluster("paused: true, topology: {version: v1.25.90}"), "spec.topology.version: ").from(cluster("paused: true, topology: {version: v1.25.16}")),
		"moved": warned(kubeadm("version: v1.25.90", "metadata: {finalizers: [f], ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2}]}"),
			"spec.version: moved from another cluster"),
		"made by a controller": denied(kubeadm("version: v1.25.90", "metadata: {ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2}]}"), "spec.version: "),
	})
}

func TestWaiversAreAudited(t *testing.T) {
	got := warned(bad, "spec.kubernetes.version: v1.25.16").play(t, newBackend(t, "admission: {mode: Warn}"))
	if got.Audit.Waived != "admission.mode is warn" {
		t.Errorf("in warn mode, got the audit %+v", got.Audit)
	}
	got = allowed(cluster("paused: true, topology: {version: v1.25.16}")).play(t, newBackend(t, ""))
	if got.Audit.Waived != "the object arrives paused" {
		t.Errorf("for a paused object, got the audit %+v", got.Audit)
	}
}

func TestAirGappedSite(t *testing.T) {
	playAll(t, "airGapped: true", map[string]scenario{
		"names the field": denied(kamaji("version: v1.30.14"), "spec.version: set spec.registry to your mirror"),
		"names the add-on's": denied(kamaji("version: v1.30.14, registry: mirror.example.com/k8s, addons: {kubeProxy: {}}"),
			"spec.addons.kubeProxy: set spec.addons.kubeProxy.imageRepository to"),
		"has no field": warned(cluster("topology: {version: v1.30.14}"), "spec.topology.version: set distributions.kubernetes.registry"),
	})
}

func TestUnknownFollowsOnUnknown(t *testing.T) {
	for configuration, s := range map[string]scenario{
		"onUnknown: warn": unchecked(bad, "spec.kubernetes.version: cannot tell"),
		"onUnknown: deny": denied(bad, "spec.kubernetes.version: cannot tell"),
		"{onUnknown: deny, admission: {mode: warn}}": unchecked(bad, "spec.kubernetes.version: mode is warn"),
	} {
		b := newBackend(t, configuration)
		b.Registry.SetFault(fakeregistry.Unavailable())
		if got := s.play(t, b); !strings.Contains(got.Audit.Unchecked, "503") {
			t.Errorf("%s: got the audit %+v, want the cause", configuration, got.Audit)
		}
	}
}

func TestAllLookupsShareOneDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBackend(t, "onUnknown: deny")
		b.Registry.SetFault(fakeregistry.Hang())
		object := kubermatic("version: 1.30.14, cniPlugin: {type: canal, version: v3.22.5}")
		began := time.Now()
		denied(object, "spec.version: in time", "spec.cniPlugin.version: in time").from(strings.NewReplacer("30.", "29.", "22.", "21.").Replace(object)).play(t, b)
		if took := time.Since(began); took > b.Resolver.Timeout() {
			t.Errorf("took %s of simulated time", took)
		}
	})
}

func TestHugeObjectsGetBoundedDecisions(t *testing.T) {
	var pools strings.Builder
	for i := range 300 {
		fmt.Fprintf(&pools, "{name: p%d, kubernetes: {version: '1.29.%s'}},", i, strings.Repeat("9", 2000))
	}
	got := newBackend(t, "").Reviewer.Judge(t.Context(), parse(t, shoot("provider: {workers: ["+pools.String()+"]}")), nil)
	if size := len(fmt.Sprint(got)); got.Result != admission.Unchecked || !strings.Contains(got.Audit.Unchecked, "first 256") || size > 64<<10 {
		t.Errorf("got %s, the audit %+v and %d bytes", got.Result, got.Audit, size)
	}
}
