package harness

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/process"
	"github.com/tagprobe/tagprobe/test/service"
)

// RegistryOptions sets up a docker-registry. The zero value is an open one on plain HTTP.
type RegistryOptions struct {
	// Host is the address and port to listen on, and defaults to a [FreeAddress].
	Host string
	// CA, if set, issues the registry's TLS certificate.
	CA *pki.CA
	// Login, if set, is the one account, in an htpasswd file.
	Login fakeregistry.Login
	// Tokens checks Login at a token service instead. It needs CA.
	Tokens bool
	// Upstream makes the registry a pull-through cache of an open one.
	Upstream *Registry
}

// Registry is a docker-registry whose address and content outlast a restart.
type Registry struct {
	// Host is the address, as it stands in an image reference.
	Host string
	// URL is Host with its scheme.
	URL string

	storage    string
	configFile string
	client     *http.Client
	runs       []*process.Process
}

// StartRegistry starts an empty docker-registry.
func StartRegistry(t testing.TB, options RegistryOptions) *Registry {
	t.Helper()
	if options.Host == "" {
		options.Host = FreeAddress(t)
	}
	transport := &http.Transport{DisableKeepAlives: true}
	r := &Registry{Host: options.Host, storage: t.TempDir(), client: &http.Client{Timeout: 10 * time.Second, Transport: transport}}
	r.URL = "http://" + r.Host
	config := fmt.Sprintf("version: 0.1\nlog: {level: warn}\nstorage: {filesystem: {rootdirectory: %q}}\nhttp:\n  addr: %s\n  secret: test\n",
		r.storage, r.Host)
	if options.CA != nil {
		name, _, err := net.SplitHostPort(r.Host)
		must(t, err)
		pair := options.CA.Issue(t, name, "localhost")
		config += fmt.Sprintf("  tls: {certificate: %q, key: %q}\n", pair.CertFile, pair.KeyFile)
		r.URL, transport.TLSClientConfig = "https://"+r.Host, pair.TLS()
		transport.TLSClientConfig.RootCAs = options.CA.Pool()
	}
	if options.Upstream != nil {
		config += fmt.Sprintf("proxy: {remoteurl: %q}\n", options.Upstream.URL)
	}
	r.configFile = service.WriteFile(t, "registry.yaml", config+authConfig(t, options))
	r.Start(t)
	return r
}

func authConfig(t testing.TB, options RegistryOptions) string {
	t.Helper()
	switch {
	case options.Tokens:
		return fmt.Sprintf("auth: {token: {realm: %q, service: %s, issuer: %[2]s, rootcertbundle: %q}}\n",
			startTokenService(t, options.CA, options.Login), tokenParty, options.CA.CertFile)
	case options.Login != fakeregistry.Login{}:
		const lowestCost = "4" // The registry runs bcrypt for every request.
		line, err := exec.Command(Program(t, "htpasswd"), "-Bbn", "-C", lowestCost, options.Login.Username, options.Login.Password).Output()
		must(t, err)
		return fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}\n", service.WriteFile(t, "htpasswd", string(line)))
	default:
		return ""
	}
}

// Start starts the registry again after [Registry.Stop].
func (r *Registry) Start(t testing.TB) {
	t.Helper()
	cmd := exec.Command(Program(t, "docker-registry"), "serve", r.configFile)
	cmd.Env = []string{} // REGISTRY_* and proxy variables would change its behaviour.
	run := process.Start(t, cmd)
	r.runs = append(r.runs, run)
	must(t, run.WaitUntil(func() bool { return status(r.client, r.URL+"/") == http.StatusOK }))
}

// Stop kills the registry, as a crash would.
func (r *Registry) Stop() { r.runs[len(r.runs)-1].Kill() }

// Count returns how many API requests the registry has answered, from its access log.
func (r *Registry) Count(t testing.TB) int {
	t.Helper()
	// A line is written just after its reply, so wait for that of a later request.
	marker := fmt.Sprintf("/?marker=%d", time.Now().UnixNano())
	status(r.client, r.URL+marker)
	current := r.runs[len(r.runs)-1]
	must(t, current.WaitUntil(func() bool { return strings.Contains(current.Log(), marker) }))
	count := 0
	for _, run := range r.runs {
		count += strings.Count(run.Log(), `"GET /v2/`) + strings.Count(run.Log(), `"HEAD /v2/`)
	}
	return count
}
