package registry

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// ExamineConnection pings the endpoint's host over a new connection, and returns
// a step for each stage of making it. It ends at the first that fails.
func (e *Endpoint) ExamineConnection(ctx context.Context) []answer.Step {
	fresh := &connector{settings: e.connector.settings, options: e.connector.options}
	defer fresh.close()
	ctx, cancel := context.WithTimeout(ctx, fresh.options.ReplyTimeout)
	defer cancel()
	var d dial
	d.begin("connect")
	request, err := pingRequest(httptrace.WithClientTrace(ctx, d.trace()), e.url("", nil))
	if err != nil {
		return []answer.Step{step("connect", d.began, answer.Failed, err.Error(), "check the host's spelling")}
	}
	response, err := fresh.RoundTrip(request)
	if err == nil {
		_ = response.Body.Close()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.over = true
	if err == nil {
		return d.passed
	}
	failure := Classify(e.name.host, err)
	if failure.Reason == answer.TLSError {
		d.stage = "tls" // a server can refuse a client after the handshake
	}
	if last := len(d.passed) - 1; last >= 0 && d.passed[last].Name == d.stage {
		d.passed = d.passed[:last]
	}
	return append(d.passed, step(d.stage, d.began, answer.Failed, failure.Detail, e.connectionFix(d.stage, err, request)))
}

// dial follows one connection through its stages.
type dial struct {
	mu     sync.Mutex // net/http traces from goroutines of its own
	stage  string
	began  time.Time
	passed []answer.Step
	// over stops the tracing of a dial that outlives its request.
	over bool
}

func (d *dial) begin(stage string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stage, d.began = stage, time.Now()
}

func (d *dial) end(stage string, err error, detail func() string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err == nil && !d.over && d.stage == stage {
		d.passed = append(d.passed, step(stage, d.began, answer.Passed, detail(), ""))
		d.stage, d.began = "reply", time.Now()
	}
}

func (d *dial) trace() *httptrace.ClientTrace {
	return &httptrace.ClientTrace{
		DNSStart:          func(httptrace.DNSStartInfo) { d.begin("dns") },
		ConnectStart:      func(_, _ string) { d.begin("connect") },
		TLSHandshakeStart: func() { d.begin("tls") },
		DNSDone: func(info httptrace.DNSDoneInfo) {
			d.end("dns", info.Err, func() string { return fmt.Sprintf("addresses found: %d", len(info.Addrs)) })
		},
		ConnectDone: func(_, address string, err error) {
			d.end("connect", err, func() string { return address })
		},
		TLSHandshakeDone: func(state tls.ConnectionState, err error) {
			d.end("tls", err, func() string {
				return tls.VersionName(state.Version) + ", certificate valid until " + state.PeerCertificates[0].NotAfter.UTC().Format(time.DateOnly)
			})
		},
	}
}

func (e *Endpoint) connectionFix(stage string, err error, request *http.Request) string {
	if stage == "tls" {
		return e.tlsFix(err)
	}
	if proxy, _ := http.ProxyFromEnvironment(request); proxy != nil {
		return "requests go through the proxy " + proxy.Host + "; check that, or add the registry to NO_PROXY"
	}
	switch stage {
	case "dns":
		return "check the host's spelling and this machine's DNS; behind a proxy, set HTTPS_PROXY"
	case "connect":
		return "check the port, that the registry runs, and the firewall or network policy; behind a proxy, set HTTPS_PROXY"
	default:
		return "the port is open but gives no HTTP reply; check the registry and any load balancer before it"
	}
}

func (e *Endpoint) tlsFix(err error) string {
	var (
		invalid x509.CertificateInvalidError
		header  tls.RecordHeaderError
	)
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return "its authority is unknown; put that one's certificate in a file and " + e.Setting("caFile")
	case errors.As(err, new(x509.HostnameError)):
		return "the certificate is for another name; use a name that it holds, or have it reissued"
	case errors.As(err, &invalid):
		return "the certificate is expired or otherwise invalid; have it renewed, and check this machine's clock"
	case errors.As(err, &header):
		return "if the registry really serves plain HTTP, " + e.Setting("plainHTTP: true")
	case errors.As(err, new(*Error)):
		return "fix the files that caFile, certFile and keyFile name"
	default:
		return "check the port; if the registry wants a client certificate, " + e.Setting("certFile and keyFile")
	}
}
