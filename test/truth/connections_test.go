package truth_test

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/pki"
)

// newTrustedHost also returns a variable that puts its authority among the system's.
func newTrustedHost(t *testing.T) (h host, variable string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE sets the system's authorities only on Linux")
	}
	ca := pki.NewCA(t)
	return newTLSHost(t, ca.Issue(t).TLS()), "SSL_CERT_FILE=" + ca.CertFile
}

func TestCertificates(t *testing.T) {
	t.Parallel()
	ca, otherCA := pki.NewCA(t), pki.NewCA(t)
	trust, open, mutual := field("caFile", ca.CertFile), ca.Issue(t).TLS(), ca.Issue(t).TLS()
	mutual.ClientAuth, mutual.ClientCAs = tls.RequireAndVerifyClientCert, ca.Pool()
	identity := func(pair pki.Pair) []string {
		return []string{trust, field("certFile", pair.CertFile), field("keyFile", pair.KeyFile)}
	}
	tlsError := reasons{answer.TLSError}
	// In TLS 1.3 a server refuses a client after the handshake, and its reset can overtake its alert.
	refused := reasons{answer.TLSError, answer.Unreachable}
	for name, tc := range map[string]struct {
		server   *tls.Config
		settings []string
		want     reasons
	}{
		"private authority":          {open, []string{trust}, found},
		"unknown authority":          {open, nil, tlsError},
		"another authority":          {open, []string{field("caFile", otherCA.CertFile)}, tlsError},
		"another name":               {ca.Issue(t, "other.test").TLS(), []string{trust}, tlsError},
		"client certificate":         {mutual, identity(ca.Issue(t)), found},
		"no client certificate":      {mutual, []string{trust}, refused},
		"foreign client certificate": {mutual, identity(otherCA.Issue(t)), refused},
		"plain HTTP to a TLS port":   {open, []string{"plainHTTP: true"}, slices.Concat(broken, tlsError)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newTLSHost(t, tc.server)
			start(t, patient+config(entry(h.address, tc.settings...), h.prefix())).Expect(t, askPresent, tc.want...)
		})
	}
}

func TestPagingOverTLSByAddress(t *testing.T) {
	t.Parallel()
	ca := pki.NewCA(t)
	h := newTLSHost(t, ca.Issue(t).TLS(), fake.GHCR())
	release(h.Registry, versions(olderReleases)...)
	s := start(t, patient+config(entry(h.address, field("caFile", ca.CertFile)), h.prefix()))
	if got := s.Versions(t, ""); classify(got) != whole {
		t.Errorf("got %d releases (%s), want all", len(got.Versions), got.Message)
	}
}

func TestFrontEndThatRedirectsToAnotherHost(t *testing.T) {
	t.Parallel()
	ca := pki.NewCA(t)
	backend := newTLSHost(t, ca.Issue(t).TLS(), fake.RegistryK8sIO(""))
	front := newTLSHost(t, ca.Issue(t).TLS(), fake.RegistryK8sIO("https://"+byName(backend)))
	withdraw(front.Registry, present)
	s := start(t, patient+config(entry(front.address, field("caFile", ca.CertFile)), front.prefix()))
	s.Expect(t, askPresent, answer.Found)
	wantIn(t, s.Expect(t, askAbsent, answer.VersionNotFound).Message, present)
}

// byName returns a host's address under another host name.
func byName(h host) string { return strings.Replace(h.address, "127.0.0.1", "localhost", 1) }

// The registry's name is reserved for tests, so only the proxy can reach it.
func TestProxyVariables(t *testing.T) {
	t.Parallel()
	const name = "registry.test"
	t.Run("HTTP_PROXY", func(t *testing.T) {
		t.Parallel()
		proxy := newHost(t)
		s := start(t, patient+config(entry(name, "plainHTTP: true"), name+"/k8s"), "HTTP_PROXY=http://"+proxy.address)
		s.Expect(t, askPresent, answer.Found)
	})
	t.Run("HTTPS_PROXY", func(t *testing.T) {
		t.Parallel()
		ca := pki.NewCA(t)
		proxy := listen(t, tunnel(t, newTLSHost(t, ca.Issue(t, name).TLS()).address), nil)
		s := start(t, patient+config(entry(name, field("caFile", ca.CertFile)), name+"/k8s"), "HTTPS_PROXY=http://"+proxy)
		s.Expect(t, askPresent, answer.Found)
		s.Expect(t, askAbsent, answer.VersionNotFound)
	})
	t.Run("a proxy's own 404", func(t *testing.T) {
		t.Parallel()
		proxy := newHost(t, fake.Fail(http.StatusNotFound, "NOT_FOUND"))
		s := start(t, patient+config(entry(name), name+"/k8s"), "HTTPS_PROXY=http://"+proxy.address)
		s.Expect(t, askPresent, broken...)
	})
}

// tunnel is a proxy that joins every CONNECT to one address.
func tunnel(t *testing.T, address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		server, err := new(net.Dialer).DialContext(r.Context(), "tcp", address)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go pipe(server, client)
		pipe(client, server)
	}
}

func pipe(to, from net.Conn) {
	_, _ = io.Copy(to, from) // Either side may hang up.
	_ = to.Close()
}
