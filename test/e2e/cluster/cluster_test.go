//go:build linux

package cluster

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tagprobe/tagprobe/test/service"
)

const (
	goodVersion   = "v1.25.16"
	badVersion    = "v1.25.90"
	notInRegistry = "kube-apiserver " + badVersion + " is not in " + registryHost + "/k8s"
	// release names the chart's release, its namespace and its objects.
	release = "tagprobe"
)

func TestCluster(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	c.registry.SeedKubernetes(t, "k8s")
	c.newNamespace(t, release)

	t.Run("a plain install", func(t *testing.T) {
		c.install(t)
		c.steps(t,
			step{"refuses a missing version", (*cluster).refusesMissingVersion},
			step{"keeps lookups from other pods", (*cluster).keepsLookupsPrivate},
			step{"upgrades to failing closed", (*cluster).upgradesToFailClosed},
			step{"serves lookups on request", (*cluster).servesLookups},
			step{"survives a rolling restart", (*cluster).survivesRollingRestart},
			step{"survives a killed replica", (*cluster).survivesKilledReplica},
			step{"can be looked into", (*cluster).canBeLookedInto},
			step{"survives a bad configuration", (*cluster).survivesBadConfig},
			step{"renews its certificate", (*cluster).renewsCertificate},
			step{"traps nothing while it is down", (*cluster).trapsNothing},
		)
	})
	t.Run("the sidecar", c.runsAsSidecar)
	t.Run("a locked-down install", func(t *testing.T) {
		c.newTLSSecret(t, release)
		c.kubectl(t, "-n", release, "create", "secret", "generic", "token", "--from-literal=token="+token)
		c.install(t, "--values=testdata/locked-down.yaml", "--set-file=tls.caBundle="+c.ca.CertFile)
		c.steps(t,
			step{"refuses a missing version", (*cluster).refusesMissingVersion},
			step{"wants a certificate or a token", (*cluster).wantsCredentials},
			step{"agrees with the node's pulls", (*cluster).agreesWithNode},
		)
	})
}

type step struct {
	name string
	run  func(*cluster, *testing.T)
}

// steps runs subtests that build on each other, up to the first that fails.
func (c *cluster) steps(t *testing.T, steps ...step) {
	for _, s := range steps {
		if !t.Run(s.name, func(t *testing.T) { s.run(c, t) }) {
			return
		}
	}
}

func (c *cluster) helm(t *testing.T, args ...string) {
	t.Helper()
	run(t, slices.Concat([]string{"env", "HELM_CACHE_HOME=" + c.dir + "/helm", "helm", "--kubeconfig", c.api.Kubeconfig, "-n", release}, args)...)
}

func chart(t *testing.T) string { return filepath.Join(service.Root(t), "deploy/chart") }

// install installs the chart until the test's end.
func (c *cluster) install(t *testing.T, args ...string) {
	t.Helper()
	t.Cleanup(func() {
		if t.Failed() {
			logs, _ := c.tryKubectl(t, "", "-n", release, "logs", "--prefix", "--selector=pod-template-hash")
			t.Log(logs)
		}
		c.helm(t, "uninstall", release)
	})
	c.helm(t, append([]string{"install", release, chart(t), "--wait", "--timeout", patience.String(),
		"--values=testdata/values.yaml", "--set=image.tag=" + imageVersion}, args...)...)
	c.awaitPods(t, release, 2)
}

func (c *cluster) upgrade(t *testing.T, args ...string) {
	t.Helper()
	c.helm(t, append([]string{"upgrade", release, chart(t), "--reuse-values"}, args...)...)
}

func tenant(name, version string) string {
	return fmt.Sprintf(`apiVersion: kamaji.clastix.io/v1alpha1
kind: TenantControlPlane
metadata: {name: %s, namespace: default}
spec:
  kubernetes: {version: %s, kubelet: {}}
  networkProfile: {}
  controlPlane:
    service: {serviceType: ClusterIP}
    deployment:
      registrySettings: {registry: "%s/k8s"}
`, name, version, registryHost)
}

// awaitRefusal waits for the API server and kube-proxy to catch up with a change.
func (c *cluster) awaitRefusal(t *testing.T) {
	t.Helper()
	eventually(t, func() error {
		return failsWith(c.apply(t, tenant("typo", badVersion), "--dry-run=server"), notInRegistry)
	})
}

func (c *cluster) refusesMissingVersion(t *testing.T) {
	c.awaitRefusal(t)
	must(t, failsWith(c.apply(t, tenant("typo", badVersion)), "spec.kubernetes.version", notInRegistry, goodVersion))
	must(t, c.apply(t, tenant("demo", goodVersion)))
	must(t, failsWith(c.apply(t, tenant("demo", badVersion)), notInRegistry))
	c.kubectl(t, "delete", "tenantcontrolplane", "demo")
}
