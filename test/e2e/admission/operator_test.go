package admission_test

import (
	"crypto/tls"
	"net"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/process"
	"github.com/tagprobe/tagprobe/test/service"
)

// startOperator runs the example with no environment, so with no way to an API server.
func startOperator(t *testing.T, c *cluster, tagprobeURL string) (url string) {
	t.Helper()
	binary, address := filepath.Join(t.TempDir(), "operator"), harness.FreeAddress(t)
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../operator").CombinedOutput(); err != nil {
		t.Fatalf("building the operator: %v\n%s", err, out)
	}
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	cmd := exec.Command(binary, "--tagprobe", tagprobeURL, "--host", host, "--port", port, "--cert-dir", filepath.Dir(c.serving.CertFile))
	cmd.Env = []string{}
	must(t, process.Start(t, cmd).WaitUntil(func() bool {
		conn, err := tls.Dial("tcp", address, &tls.Config{RootCAs: c.ca.Pool()})
		return err == nil && conn.Close() == nil
	}))
	return "https://" + address
}

func testOperator(t *testing.T, c *cluster) {
	const version = "spec.version"
	// The API server has dropped tagprobe's webhook by the time it knows the later ones.
	c.MustKubectl(t, "", "delete", "validatingwebhookconfiguration", "tagprobe")
	sidecar := service.Start(t, service.Options{Config: harness.MirrorConfig(c.registry.Host)})
	url := startOperator(t, c, sidecar.URL)
	c.register(t, "Validating", "validator", url+"/validate")
	c.register(t, "Mutating", "defaulter", url+"/default")
	rke2 := func(text string) object { return sample(t, "rke2controlplane/docker").with(version, text) }

	t.Run("the validator returns field errors", func(t *testing.T) {
		o, typo := rke2("v1.31.90+rke2r1"), []string{invalid(version, "v1.31.90+rke2r1"), "the newest v1.31 there is v1.31.14+rke2r2"}
		c.refuse(t, o, typo...)
		c.accept(t, o.with(version, "v1.31.13+rke2r1"))
		c.refuse(t, o, typo...)
		c.accept(t, o.with("spec.agentConfig.airGapped", true))
		c.MustKubectl(t, o.json(t), "delete", "-f-")
	})
	t.Run("the validator asks the object's registry", func(t *testing.T) {
		c.registry.Push(t, "own/rancher/rke2-runtime", "v1.31.90-rke2r1")
		o := rke2("v1.31.90+rke2r1").with("spec.agentConfig.systemDefaultRegistry", c.registry.Host+"/own")
		c.accept(t, o)
		c.refuse(t, o.with(version, "v1.31.14+rke2r2"), "is not in "+c.registry.Host+"/own")
	})
	t.Run("the defaulter completes a version on create alone", func(t *testing.T) {
		for typed, want := range map[string]string{"1.31": "v1.31.14+rke2r2", "v1.31.1": "v1.31.1+rke2r2", "v1.31.1+rke2r1": "v1.31.1+rke2r1"} {
			o := rke2(typed)
			if got := c.MustKubectl(t, o.json(t), "apply", "-f-", "-ojsonpath={.spec.version}"); got != want {
				t.Errorf("%s became %q, want %s", typed, got, want)
			}
			c.refuse(t, o.with(version, "1.32"), "should match") // the CRD's pattern
		}
		c.refuse(t, rke2("1.90"), invalid(version, "1.90"), " is not in ")
	})
	t.Run("an outage blocks no whole version", func(t *testing.T) {
		o := rke2("v1.31.13+rke2r1")
		c.accept(t, o)
		c.registry.Stop()
		sidecar.Expect(t, "distribution=rke2&version=v1.31.91%2Brke2r1", answer.Unreachable)
		c.warn(t, rke2("v1.31.91+rke2r1"), "cannot tell")
		must(t, sidecar.Stop())
		c.warn(t, rke2("v1.31.92+rke2r1"), "spec.version was not checked")
		c.accept(t, o.with("spec.replicas", int64(3)))
		c.refuse(t, rke2("1.31"), "cannot complete it")
	})
}
