package registry

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

const maxReplyHeaderBytes = 64 << 10

// connector makes the connections for one prefix. It rereads its certificate
// files for each request, so that they can rotate.
type connector struct {
	key      string // of the configuration, or empty for the default settings
	settings *Settings
	options  *Options

	mu        sync.Mutex // guards the fields below
	files     tlsFiles
	transport *http.Transport
}

// tlsFiles holds the contents of caFile, certFile and keyFile.
type tlsFiles [3][]byte

// RoundTrip sends one hop. Every request passes through here, to token services
// and redirect targets too, so this is where plain HTTP is refused.
func (c *connector) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !c.settings.PlainHTTP {
		return nil, failure(answer.TLSError, "the registry pointed to a plain HTTP address, and plainHTTP is not set")
	}
	if request.Response != nil {
		if err := checkRedirect(request); err != nil {
			return nil, err
		}
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", c.options.UserAgent)
	if c.options.Transport != nil {
		return c.options.Transport.RoundTrip(request)
	}
	transport, err := c.current()
	if err != nil {
		return nil, failure(answer.TLSError, "the TLS files for %s cannot be used: %v", request.URL.Host, err)
	}
	return transport.RoundTrip(request)
}

func (c *connector) current() (*http.Transport, error) {
	var files tlsFiles
	for i, path := range []string{c.settings.CAFile, c.settings.CertFile, c.settings.KeyFile} {
		if path == "" {
			continue
		}
		var err error
		if files[i], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.transport != nil && slices.EqualFunc(files[:], c.files[:], bytes.Equal) {
		return c.transport, nil
	}
	config, err := c.tlsConfig(files)
	if err != nil {
		return nil, err
	}
	if c.transport != nil {
		c.transport.CloseIdleConnections()
	}
	c.files, c.transport = files, &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: c.options.ReplyTimeout}).DialContext,
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    c.options.ReplyTimeout,
		ResponseHeaderTimeout:  c.options.ReplyTimeout,
		MaxResponseHeaderBytes: maxReplyHeaderBytes,
		MaxIdleConnsPerHost:    defaultConcurrency,
		IdleConnTimeout:        time.Minute,
		ForceAttemptHTTP2:      true,
		// Without pings, one dead HTTP/2 connection would swallow every request.
		HTTP2: &http.HTTP2Config{SendPingTimeout: c.options.ReplyTimeout, PingTimeout: c.options.ReplyTimeout},
	}
	return c.transport, nil
}

func (c *connector) tlsConfig(files tlsFiles) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.settings.CAFile != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("system authorities: %w", err)
		}
		if !roots.AppendCertsFromPEM(withoutBOM(files[0])) {
			return nil, errors.New("caFile holds no PEM certificate")
		}
		config.RootCAs = roots
	}
	if c.settings.CertFile != "" {
		pair, err := tls.X509KeyPair(withoutBOM(files[1]), withoutBOM(files[2]))
		if err != nil {
			return nil, fmt.Errorf("certFile and keyFile: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (c *connector) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.transport != nil {
		c.transport.CloseIdleConnections()
	}
}

func withoutBOM(content []byte) []byte { return bytes.TrimPrefix(content, []byte("\uFEFF")) }
