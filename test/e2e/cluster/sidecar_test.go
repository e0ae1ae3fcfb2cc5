//go:build linux

package cluster

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
)

// runsAsSidecar adds deploy/sidecar to the example operator, with Kustomize.
func (c *cluster) runsAsSidecar(t *testing.T) {
	const name = "operator"
	c.registry.Push(t, "hub/rancher/rke2-runtime", harness.RealTags(t, "docker.io/rancher/rke2-runtime")...)
	binary := t.TempDir() + "/operator"
	run(t, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "../operator")
	c.images.wrap(t, "localhost/operator:1", binary, "/operator", "USER 65532", `ENTRYPOINT ["/operator"]`)
	c.push(t, "localhost/operator:1")

	c.newNamespace(t, name)
	c.newTLSSecret(t, name)
	c.kubectl(t, "apply", "--kustomize=testdata/operator")
	c.awaitPods(t, name, 1)
	must(t, c.apply(t, fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: operator}
webhooks:
  - name: rke2.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: operator, name: operator, path: /validate}, caBundle: %s}
    rules: [{operations: [CREATE], apiGroups: [controlplane.cluster.x-k8s.io], apiVersions: [v1beta2], resources: [rke2controlplanes]}]
`, base64.StdEncoding.EncodeToString(c.ca.CertPEM))))
	t.Cleanup(func() { c.kubectl(t, "delete", "validatingwebhookconfiguration", name) })

	eventually(t, func() error {
		return failsWith(c.apply(t, rke2ControlPlane("v1.30.90+rke2r1"), "--dry-run=server"), "spec.version", "is not in "+registryHost+"/hub")
	})
	must(t, c.apply(t, rke2ControlPlane("v1.30.4+rke2r1")))

	pod := c.pods(t, name, ".status.podIP")[0]
	if _, reply := get(t, http.DefaultClient, "http://"+pod+":8585/healthz", ""); !strings.Contains(reply, "connection refused") {
		t.Errorf("the API at the pod's address: got %q, want a refused connection", reply)
	}
	_, metrics := get(t, http.DefaultClient, "http://"+pod+":9585/metrics", "")
	if want := `tagprobe_checks_total{distribution="rke2",reason="VersionNotFound",verdict="missing"}`; !strings.Contains(metrics, want) {
		t.Errorf("the sidecar's metrics lack %s:\n%s", want, metrics)
	}
}

func rke2ControlPlane(version string) string {
	return fmt.Sprintf(`apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: RKE2ControlPlane
metadata: {name: demo, namespace: default}
spec:
  version: %s
  rolloutStrategy: {type: RollingUpdate}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: demo}
`, version)
}
