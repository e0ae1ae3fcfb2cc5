package admission_test

import (
	"crypto/tls"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestNoTrap(t *testing.T) {
	t.Parallel()
	registry := harness.StartRegistry(t, harness.RegistryOptions{})
	registry.PushRelease(t, "registry.k8s.io", "v1.25.14", "v1.25.15", "v1.25.16")
	c := startCluster(t, registry, "cache: {ttl: 1s, missTTL: 1s}\n", tenantCRD)

	t.Run("a finalizer can be removed after the tag", func(t *testing.T) { testFinalizer(t, c) })
	t.Run("a certificate is replaced under load", func(t *testing.T) { testRotation(t, c) })
	t.Run("the registry going down blocks nothing", func(t *testing.T) {
		o := tenant(t, "v1.25.15")
		c.accept(t, o)
		c.registry.Stop()
		c.tagprobe.Await(t, "version=v1.25.15", func(a answer.Answer) bool { return a.Stale })
		c.MustKubectl(t, o.with(tenantVersion, "v1.25.16").json(t), "apply", "-f-")
		c.warn(t, o.with(tenantVersion, "v1.25.17"), "v1.25.17")
		c.warn(t, tenant(t, "v1.25.90"), "v1.25.90")
		c.MustKubectl(t, o.json(t), "delete", "-f-")

		c.registry.Start(t)
		c.tagprobe.Await(t, "version=v1.25.90", service.Fresh(answer.VersionNotFound))
		c.refuse(t, tenant(t, "v1.25.90"), invalid(tenantVersion, "v1.25.90"))
	})
}

func testFinalizer(t *testing.T, c *cluster) {
	o := tenant(t, "v1.25.14")
	c.accept(t, o.with("metadata.finalizers", []any{"kamaji.clastix.io/hold"}))
	for _, component := range harness.Components {
		c.registry.Delete(t, "registry.k8s.io/"+component, "v1.25.14")
	}
	c.tagprobe.Await(t, "version=v1.25.14", service.Fresh(answer.VersionNotFound))
	c.refuse(t, o.renamed(), invalid(tenantVersion, "v1.25.14"))

	name := "tenantcontrolplane/" + o.GetName()
	for _, args := range [][]string{
		{"label", name, "still=editable"},
		{"scale", name, "--replicas=3"},
		{"patch", name, "--subresource=status", "--type=merge", `--patch={"status":{"controlPlaneEndpoint":"192.0.2.1:6443"}}`},
		{"delete", name, "--wait=false"},
		{"patch", name, "--type=merge", `--patch={"metadata":{"finalizers":null}}`},
	} {
		c.MustKubectl(t, "", args...)
	}
	if out := c.MustKubectl(t, "", "get", name, "--ignore-not-found"); out != "" {
		t.Errorf("the tenant is still there:\n%s", out)
	}
}

// testRotation loads the webhook through the API server, which keeps its
// connections, and beside it with a new handshake for each call.
func testRotation(t *testing.T, c *cluster) {
	const tenants = "/apis/kamaji.clastix.io/v1alpha1/namespaces/default/tenantcontrolplanes?dryRun=All"
	var (
		callers sync.WaitGroup
		calls   atomic.Int64
		done    atomic.Bool
	)
	defer callers.Wait()
	defer done.Store(true)
	for version, want := range map[string]int{"v1.25.16": http.StatusCreated, "v1.25.90": http.StatusUnprocessableEntity} {
		body := tenant(t, version).json(t)
		for range 2 {
			callers.Go(func() {
				for ; !done.Load() && !t.Failed(); calls.Add(1) {
					if status, reply := c.call(t, http.MethodPost, tenants, body); status != want {
						t.Errorf("%s: got status %d, want %d: %s", version, status, want, reply)
					}
				}
			})
		}
	}

	address := c.tagprobe.Address(t, "tls")
	presents := func(serial string) bool {
		conn, err := tls.Dial("tcp", address, &tls.Config{RootCAs: c.ca.Pool()})
		must(t, err)
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0].SerialNumber.String() == serial
	}
	current := c.serving
	for range 2 {
		next := c.ca.Issue(t)
		key, err := os.ReadFile(next.KeyFile)
		must(t, err)
		// The files disagree for longer than tagprobe takes to look at them.
		service.Replace(t, c.serving.CertFile, string(next.CertPEM))
		for until := time.Now().Add(1500 * time.Millisecond); time.Now().Before(until); time.Sleep(20 * time.Millisecond) {
			if !presents(current.Certificate.SerialNumber.String()) {
				t.Fatal("the certificate changed before its key did")
			}
		}
		service.Replace(t, c.serving.KeyFile, string(key))
		must(t, c.tagprobe.WaitUntil(func() bool { return presents(next.Certificate.SerialNumber.String()) }))
		before := calls.Load()
		must(t, c.tagprobe.WaitUntil(func() bool { return calls.Load() > before+20 || t.Failed() }))
		current = next
	}
	t.Logf("%d writes during two rotations", calls.Load())
}
