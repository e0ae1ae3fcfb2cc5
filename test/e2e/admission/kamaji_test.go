package admission_test

import (
	"testing"

	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
)

const (
	tenantCRD     = "kamaji.clastix.io_tenantcontrolplanes"
	tenantVersion = "spec.kubernetes.version"
)

// tenant has the kube-proxy add-on and no Konnectivity.
func tenant(t *testing.T, version string) object {
	t.Helper()
	// Without a network profile, a rule of the CRD fails on every update.
	return sample(t, "tenantcontrolplane/kine").with(tenantVersion, version).with("spec.networkProfile.port", int64(6443))
}

func testTenants(t *testing.T, c *cluster) {
	typo := []string{
		invalid(tenantVersion, "v1.25.90") + ": kube-apiserver v1.25.90 is not in ",
		"the newest v1.25 there is v1.25.16",
	}
	t.Run("a typo is refused on create", func(t *testing.T) { c.refuse(t, tenant(t, "v1.25.90"), typo...) })
	t.Run("a typo is refused on update", func(t *testing.T) {
		o := tenant(t, "v1.25.15")
		c.accept(t, o)
		c.refuse(t, o.with(tenantVersion, "v1.25.90"), typo...)
		c.accept(t, o.with(tenantVersion, "v1.25.16"))
	})
	t.Run("a release is accepted", func(t *testing.T) { c.accept(t, tenant(t, "v1.25.16")) })
	t.Run("the default Konnectivity was never published for 1.25", func(t *testing.T) {
		o := sample(t, "tenantcontrolplane/basic")
		c.refuse(t, o.with(tenantVersion, "v1.25.16"), "spec.addons.konnectivity", "v0.25.0 is not in")
		c.accept(t, o.with(tenantVersion, "v1.25.16").
			with("spec.addons.konnectivity.server.version", "v0.28.0").with("spec.addons.konnectivity.agent.version", "v0.28.0"))
		c.accept(t, o.renamed())
	})
	t.Run("the version is the tag", func(t *testing.T) {
		c.refuse(t, tenant(t, "1.33.4"), invalid(tenantVersion, "1.33.4"), "v1.33.4")
	})
	t.Run("registry settings leave kube-proxy alone", func(t *testing.T) {
		for _, image := range []string{"api", "kube-controller-manager", "kube-scheduler"} {
			c.registry.Push(t, "own/"+image, "v1.30.2_acme.1")
		}
		o := tenant(t, "v1.30.2").with("spec.controlPlane.deployment.registrySettings",
			map[string]any{"registry": c.registry.Host + "/own", "apiServerImage": "api", "tagSuffix": "_acme.1"})
		c.accept(t, o)
		c.refuse(t, o.with(tenantVersion, "v1.30.3"), "v1.30.3_acme.1 is not in "+c.registry.Host+"/own")
	})
	t.Run("all problems come at once", func(t *testing.T) {
		c.refuse(t, tenant(t, "v1.33.90").with("spec.addons.kubeProxy.imageTag", "v1.33.91").
			with("spec.controlPlane.deployment.extraArgs.apiServer", []any{"--runtime-config=nosuch.k8s.io/v1=true"}),
			"* "+invalid(tenantVersion, "v1.33.90"), "* spec.addons.kubeProxy", "* spec.controlPlane.deployment.extraArgs.apiServer")
	})
	t.Run("a skipped typo can be kept and undone", func(t *testing.T) {
		o := tenant(t, "v1.25.90")
		c.warn(t, o.with("metadata.annotations", map[string]any{"tagprobe/skip": "true"}), "v1.25.90")
		c.accept(t, o.with("spec.controlPlane.deployment.replicas", int64(3)))
		c.accept(t, o.with(tenantVersion, "v1.25.16"))
	})
	t.Run("the benchmarks' tenant fits the CRD", func(t *testing.T) {
		o := object{review.Tenant("v1.33.4")}
		c.accept(t, o.without("metadata").with("metadata.name", "stored"))
	})
}
