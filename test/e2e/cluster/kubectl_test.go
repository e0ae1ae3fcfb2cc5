//go:build linux

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/test/fakeregistry"
)

func (c *cluster) tryKubectl(t *testing.T, stdin string, args ...string) (string, error) {
	t.Helper()
	return try(t, stdin, slices.Concat([]string{"kubectl", "--kubeconfig", c.api.Kubeconfig, "--cache-dir", c.dir + "/kubectl"}, args)...)
}

func (c *cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	out, err := c.tryKubectl(t, "", args...)
	must(t, err)
	return out
}

// await repeats a kubectl command until it succeeds.
func (c *cluster) await(t *testing.T, args ...string) {
	t.Helper()
	eventually(t, func() error {
		_, err := c.tryKubectl(t, "", args...)
		return err
	})
}

func (c *cluster) apply(t *testing.T, manifest string, args ...string) error {
	t.Helper()
	_, err := c.tryKubectl(t, manifest, append([]string{"apply", "-f", "-"}, args...)...)
	return err
}

// newNamespace makes one that enforces the restricted profile, and holds the
// registry's pull secret "pull" and its CA, "ca". The test's end deletes it.
func (c *cluster) newNamespace(t *testing.T, name string) {
	t.Helper()
	login := fakeregistry.DefaultLogin
	c.await(t, "create", "namespace", name) // An earlier one may still be going away.
	c.kubectl(t, "label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted")
	c.kubectl(t, "-n", name, "create", "secret", "docker-registry", "pull",
		"--docker-server", registryHost, "--docker-username", login.Username, "--docker-password", login.Password)
	c.kubectl(t, "-n", name, "create", "configmap", "ca", "--from-file=ca.crt="+c.ca.CertFile)
	c.await(t, "-n", name, "get", "serviceaccount/default", "configmap/kube-root-ca.crt")
	eventually(t, func() error {
		_, err := c.tryKubectl(t, "", "-n", name, "run", "unrestricted", "--image", pauseImage, "--dry-run=server")
		return failsWith(err, `violates PodSecurity "restricted`)
	})
	t.Cleanup(func() {
		if t.Failed() {
			state, _ := c.tryKubectl(t, "", "-n", name, "get", "pods,events")
			logs, _ := c.tryKubectl(t, "", "-n", name, "logs", "--all-containers", "--prefix", "--selector=app.kubernetes.io/name")
			t.Logf("in the namespace %s:\n%s\n%s", name, state, logs)
		}
		c.kubectl(t, "delete", "namespace", name, "--wait=false")
	})
}

// newTLSSecret makes the Secret "serving", for a Service of the namespace's own name.
func (c *cluster) newTLSSecret(t *testing.T, namespace string) {
	t.Helper()
	pair := c.ca.Issue(t, namespace+"."+namespace+".svc")
	c.kubectl(t, "-n", namespace, "create", "secret", "tls", "serving", "--cert", pair.CertFile, "--key", pair.KeyFile)
}

// pods returns one field of each pod of a namespace's Deployment.
func (c *cluster) pods(t *testing.T, namespace, field string) []string {
	t.Helper()
	return strings.Fields(c.kubectl(t, "-n", namespace, "get", "pods", "--selector=pod-template-hash", "-o", "jsonpath={.items[*]"+field+"}"))
}

// awaitPods waits until a namespace's Deployment has n pods, all ready, and none that is stopping.
func (c *cluster) awaitPods(t *testing.T, namespace string, n int) {
	t.Helper()
	eventually(t, func() error {
		if ready := c.pods(t, namespace, `.status.conditions[?(@.type=="Ready")].status`); !slices.Equal(ready, slices.Repeat([]string{"True"}, n)) {
			return fmt.Errorf("got pods whose readiness is %v, want %d ready", ready, n)
		}
		return nil
	})
}

// runPod starts a pod that meets the restricted profile and always pulls its image.
func (c *cluster) runPod(t *testing.T, namespace, name, image string, args ...string) {
	t.Helper()
	c.kubectl(t, slices.Concat([]string{"-n", namespace, "run", name, "--image", image, "--image-pull-policy=Always",
		"--restart=Never", "--override-type=strategic", "--overrides", fmt.Sprintf(`{"spec": {
			"imagePullSecrets": [{"name": "pull"}],
			"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
			"containers": [{"name": %q, "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]
		}}`, name), "--"}, args)...)
}
