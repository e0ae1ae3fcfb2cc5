//go:build linux

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// These steps run the commands of docs/runbook.md, under failurePolicy Fail.

func (c *cluster) survivesBadConfig(t *testing.T) {
	before := c.pods(t, release, ".metadata.name")
	c.upgrade(t, "--set=config.onUnknown=maybe")
	eventually(t, func() error {
		if statuses := c.pods(t, release, ".status.containerStatuses[0].lastState.terminated.exitCode"); !slices.Contains(statuses, "2") {
			return fmt.Errorf("got the exit statuses %v, want a 2", statuses)
		}
		return nil
	})
	c.awaitRefusal(t)
	c.helm(t, "rollback", release)
	c.awaitPods(t, release, 2)
	if after := c.pods(t, release, ".metadata.name"); !slices.Equal(after, before) {
		t.Errorf("got the pods %v, want the old ones, %v", after, before)
	}
}

func (c *cluster) canBeLookedInto(t *testing.T) {
	inside := func(stdin string, args ...string) (string, error) {
		return c.tryKubectl(t, stdin, slices.Concat([]string{"-n", release, "exec", "--stdin", "deployment/" + release, "--", "/tagprobe"},
			args, []string{"--config", "/etc/tagprobe/config/config.yaml"})...)
	}
	for _, command := range [][]string{{"doctor"}, {"check", goodVersion}} {
		if out, err := inside("", command...); err != nil || !strings.Contains(out, registryHost) {
			t.Errorf("%s: got %q and %v, want a success that names the registry", command, out, err)
		}
	}

	must(t, c.apply(t, strings.Replace(tenant("waived", badVersion), "metadata: {", `metadata: {annotations: {tagprobe/skip: "true"}, `, 1)))
	c.kubectl(t, "annotate", "tenantcontrolplane", "waived", "tagprobe/skip-")
	stored := c.kubectl(t, "get", "tenantcontrolplanes", "--all-namespaces", "--field-selector=metadata.name=waived", "-o", "yaml")
	if out, err := inside(stored, "lint", "-"); err == nil || !strings.Contains(out, notInRegistry) {
		t.Errorf("lint: got %q and %v, want it to find the object that got past", out, err)
	}
}

func (c *cluster) renewsCertificate(t *testing.T) {
	trusted := func() string {
		return c.kubectl(t, "get", "validatingwebhookconfiguration", release, "-o", "jsonpath={.webhooks[0].clientConfig.caBundle}")
	}
	before := trusted()
	c.kubectl(t, "-n", release, "delete", "secret", "tagprobe-tls")
	c.upgrade(t)
	c.kubectl(t, "-n", release, "rollout", "restart", "deployment/"+release)
	if trusted() == before {
		t.Error("the CA is the old one")
	}
	c.kubectl(t, "-n", release, "rollout", "status", "deployment/"+release, "--timeout", patience.String())
	c.awaitRefusal(t)
}

func (c *cluster) trapsNothing(t *testing.T) {
	const unreachable = "failed calling webhook"
	for _, name := range []string{"deleted", "kept"} {
		eventually(t, func() error { return c.apply(t, tenant(name, goodVersion)) })
	}
	c.upgrade(t, "--set=replicas=0")
	c.awaitPods(t, release, 0)
	must(t, failsWith(c.apply(t, tenant("new", goodVersion)), unreachable))
	must(t, failsWith(c.apply(t, tenant("kept", "v1.25.15")), unreachable))

	c.kubectl(t, "patch", "tenantcontrolplane", "deleted", "--type=merge", "-p", `{"metadata": {"finalizers": ["example.com/hold"]}}`)
	c.kubectl(t, "annotate", "tenantcontrolplane", "deleted", "example.com/confirm-deletion=true")
	c.kubectl(t, "delete", "tenantcontrolplane", "deleted", "--wait=false")
	// A controller may change the spec too as it lets go.
	c.kubectl(t, "patch", "tenantcontrolplane", "deleted", "--type=merge", "-p",
		`{"metadata": {"finalizers": null}, "spec": {"controlPlane": {"deployment": {"replicas": 0}}}}`)
	_, err := c.tryKubectl(t, "", "get", "tenantcontrolplane", "deleted")
	must(t, failsWith(err, "NotFound"))

	c.kubectl(t, "delete", "validatingwebhookconfiguration", release)
	eventually(t, func() error { return c.apply(t, tenant("kept", "v1.25.15")) })
	c.upgrade(t, "--set=replicas=1")
	c.awaitRefusal(t)
}
