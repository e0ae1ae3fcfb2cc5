// Package truth_test drives the built binary against fake registries, and holds
// each verdict to the evidence that the registry gave.
package truth_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestMain(m *testing.M) { service.Main(m) }

const (
	present = "v1.33.4"
	absent  = "v1.33.90"

	askPresent = "version=" + present
	askAbsent  = "version=" + absent

	// patient keeps a busy machine from turning an answer into a timeout.
	patient = "timeout: 15s\n"
)

var repositories = []string{"k8s/kube-apiserver", "k8s/kube-controller-manager", "k8s/kube-scheduler", "k8s/kube-proxy"}

// host is a fake registry on a loopback port.
type host struct {
	*fake.Registry
	address string
}

// newHost serves plain HTTP, and holds the present release.
func newHost(t *testing.T, traits ...fake.Trait) host {
	t.Helper()
	return newTLSHost(t, nil, traits...)
}

func newTLSHost(t *testing.T, config *tls.Config, traits ...fake.Trait) host {
	t.Helper()
	reg := fake.New(traits...)
	release(reg, present)
	return host{reg, listen(t, reg, config)}
}

// listen returns the address of a new server, which uses TLS unless config is nil.
func listen(t *testing.T, handler http.Handler, config *tls.Config) string {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Handshakes fail on purpose.
	if server.TLS = config; config == nil {
		server.Start()
	} else {
		server.StartTLS()
	}
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func release(reg *fake.Registry, tags ...string) {
	for _, repository := range repositories {
		reg.Push(repository, tags...)
	}
}

func withdraw(reg *fake.Registry, tags ...string) {
	for _, repository := range repositories {
		reg.Delete(repository, tags...)
	}
}

// versions returns n stable versions that are older than the present one.
func versions(n int) []string {
	tags := make([]string, n)
	for i := range tags {
		tags[i] = fmt.Sprintf("v1.%d.%d", 10+i%20, i/20)
	}
	return tags
}

func (h host) prefix() string { return h.address + "/k8s" }

// plain returns an entry of the registries section that uses plain HTTP.
func (h host) plain(settings ...string) string {
	return entry(h.address, append(settings, "plainHTTP: true")...)
}

func entry(key string, settings ...string) string {
	return fmt.Sprintf("  %q: {%s}\n", key, strings.Join(settings, ", "))
}

// config returns the two sections that every test needs.
func config(registries, prefix string, kubernetes ...string) string {
	return fmt.Sprintf("registries:\n%sdistributions:\n  kubernetes: {%s}\n",
		registries, strings.Join(append(kubernetes, field("registry", prefix)), ", "))
}

func field(key, value string) string { return fmt.Sprintf("%s: %q", key, value) }

func passwordAuth(file string) string {
	return fmt.Sprintf("auth: {username: %s, passwordFile: %q}", fake.DefaultLogin.Username, file)
}

// signIn returns the setting that gives the default login.
func signIn(t *testing.T) string {
	t.Helper()
	return passwordAuth(service.WriteFile(t, "password", fake.DefaultLogin.Password+"\n"))
}

// start runs the service, and at the test's end looks for secrets in its log.
func start(t *testing.T, config string, env ...string) *service.Service {
	t.Helper()
	s := service.Start(t, service.Options{Config: config, Env: env})
	t.Cleanup(func() { refuteSecrets(t, "the log", s.Log()) })
	return s
}

// serve runs the service against one plain host.
func serve(t *testing.T, h host, settings ...string) *service.Service {
	t.Helper()
	return start(t, patient+config(h.plain(settings...), h.prefix()))
}

func refuteSecrets(t *testing.T, place, text string) {
	t.Helper()
	for _, secret := range []string{fake.DefaultLogin.Password, fake.DefaultLogin.Basic(), "fake-token."} {
		if strings.Contains(text, secret) {
			t.Errorf("%s holds the secret %q", place, secret)
		}
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("got %q, want %q in it", text, part)
		}
	}
}

func wantNoRequests(t *testing.T, h host, routes ...fake.Route) {
	t.Helper()
	if n := h.Count(routes...); n > 0 {
		t.Errorf("%s got %d requests %v, want none", h.address, n, routes)
	}
}

func wantNoCredentials(t *testing.T, h host) {
	t.Helper()
	for _, r := range h.Requests() {
		if got := r.Header.Get("Authorization"); got != "" {
			t.Errorf("%s got %q in a %s request, want no credentials", h.address, got, r.Route)
		}
	}
}

// reasons are the answers that the evidence allows.
type reasons = []answer.Reason

var (
	found        = reasons{answer.Found}
	notFound     = reasons{answer.VersionNotFound}
	noRepository = reasons{answer.RepositoryNotFound}
	unauthorized = reasons{answer.Unauthorized}
	unconfirmed  = reasons{answer.Unconfirmed}
	notARegistry = reasons{answer.NotARegistry}
	rateLimited  = reasons{answer.RateLimited}
	timeout      = reasons{answer.Timeout}
	serverError  = reasons{answer.RegistryError}
	// broken fits a reply that more than one reason describes fairly.
	broken = reasons{answer.RegistryError, answer.NotARegistry, answer.Unreachable}
)
