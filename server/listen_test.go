package server_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/server"
	"github.com/tagprobe/tagprobe/test/pki"
)

func (f *fixture) listen(t *testing.T, secure bool) (serving *server.Serving, address string) {
	t.Helper()
	serving, err := f.Listen(t.Context(), []server.Listener{{Name: "test", Address: "127.0.0.1:0", Routes: server.AllRoutes, TLS: secure}})
	must(t, err)
	t.Cleanup(serving.Close)
	address, _ = f.logs.FilterMessage("listening").All()[0].ContextMap()["address"].(string)
	return serving, address
}

func (f *fixture) refresh(t *testing.T, name string) {
	t.Helper()
	_, err := f.Files()[name].Refresh(true)
	must(t, err)
}

func TestToken(t *testing.T) {
	file := writeFile(t, "\uFEFFfirst\r\n")
	f := newFixture(t, "", server.Options{TokenFile: file})
	with := func(target, authorization string) *http.Request {
		r := request(target, "")
		r.Header.Set("Authorization", authorization)
		return r
	}
	for _, target := range []string{"/", "/v1/versions", "/v1/check?version=1", "/v1/resolve?version=1", "/v1/plan?from=1.30&to=1.30"} {
		f.expect(t, with(target, ""), 401, "Bearer TOKEN")
		f.expect(t, with(target, "Bearer firs"), 401)
		f.expect(t, with(target, "bearer first"), 200)
	}
	f.expect(t, with("/", "Basic OmZpcnN0"), 200)
	f.expect(t, request("/v1/gatekeeper", keys("")), 401, `"systemError"`)
	f.expect(t, request(validate, review("v1.25.16", "")), 200)
	f.expect(t, request("/healthz", ""), 200)

	must(t, os.WriteFile(file, []byte("second"), 0o600))
	f.refresh(t, "token")
	f.expect(t, with("/", "Bearer first"), 401)
	must(t, os.WriteFile(file, nil, 0o600))
	if _, err := f.Files()["token"].Refresh(true); err == nil {
		t.Error("an empty token was accepted")
	}
	f.expect(t, with("/", "Bearer "), 401)
	f.expect(t, with("/", "Bearer second"), 200)
}

func TestClientCertificatesAndRotation(t *testing.T) {
	first, second, callers := pki.NewCA(t), pki.NewCA(t), pki.NewCA(t)
	pair := first.Issue(t)
	f := newFixture(t, "", server.Options{
		TokenFile: writeFile(t, "token"), TLS: server.TLSFiles{CertFile: pair.CertFile, KeyFile: pair.KeyFile, ClientCAFile: callers.CertFile},
	})
	_, address := f.listen(t, true)
	expect := func(config *tls.Config, trusted *pki.CA, path string, want int) {
		t.Helper()
		config.RootCAs = trusted.Pool()
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
		if got, _, err := fetch(client, "https://"+address+path); got != want && (want != 0 || got != http.StatusForbidden) {
			t.Errorf("%s: got %d, %v; want %d", path, got, err, want)
		}
	}
	expect(&tls.Config{}, first, "/healthz", 200)
	expect(&tls.Config{}, first, "/metrics", 403)
	expect(first.Issue(t).TLS(), first, "/v1/versions", 0)
	expect(callers.Issue(t).TLS(), first, "/v1/versions", 200)

	next := second.Issue(t)
	must(t, os.Rename(next.CertFile, pair.CertFile))
	if _, err := f.Files()["certificate"].Refresh(true); err == nil {
		t.Error("a certificate was accepted without its key")
	}
	expect(&tls.Config{}, first, "/healthz", 200)
	must(t, os.Rename(next.KeyFile, pair.KeyFile))
	f.refresh(t, "certificate")
	expect(&tls.Config{}, second, "/healthz", 200)
}

func TestDrainServesOnAndHangsUp(t *testing.T) {
	f := newFixture(t, "", server.Options{})
	serving, address := f.listen(t, false)
	client := &http.Client{Transport: &http.Transport{}}
	f.SetReady()
	if status, closes, err := fetch(client, "http://"+address+"/readyz"); status != 200 || closes {
		t.Fatalf("before draining, got %d, %t, %v", status, closes, err)
	}
	ctx, endDelay := context.WithCancel(t.Context())
	drained := make(chan struct{})
	go func() {
		serving.Drain(ctx, time.Hour)
		close(drained)
	}()
	for f.do(request("/readyz", "")).Code == http.StatusOK {
		time.Sleep(time.Millisecond)
	}
	if status, closes, err := fetch(client, "http://"+address+"/v1/check?version=v1.25.16"); status != 200 || !closes {
		t.Errorf("while draining, got %d, %t, %v", status, closes, err)
	}
	endDelay()
	<-drained
	if _, _, err := fetch(client, "http://"+address+"/healthz"); err == nil {
		t.Error("the listener is still open")
	}
}

func TestConnectionsPastTheLimitAreRefusedAtOnce(t *testing.T) {
	f := newFixture(t, "", server.Options{})
	_, address := f.listen(t, false)
	var conn net.Conn
	for range 2048 + 1 {
		var err error
		conn, err = net.Dial("tcp", address)
		must(t, err)
		defer conn.Close()
	}
	_, _ = io.WriteString(conn, "GET /healthz HTTP/1.0\r\n\r\n")
	if reply, _ := io.ReadAll(conn); strings.Contains(string(reply), "200") || f.logs.FilterMessageSnippet("past the limit").Len() != 1 {
		t.Errorf("got %q and the logs %v", reply, f.logs.All())
	}
}

func TestAStalledLargeBodyIsDropped(t *testing.T) {
	_, address := newFixture(t, "", server.Options{}).listen(t, false)
	conn, err := net.Dial("tcp", address)
	must(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, "POST "+validate+" HTTP/1.1\r\nHost: test\r\nContent-Length: 6000000\r\n\r\n{")
	must(t, err)
	if reply, _ := io.ReadAll(conn); !strings.Contains(string(reply), "too slowly") {
		t.Errorf("got %q", reply)
	}
}

// Earlier requests leave the connection with the long deadline of an idle one.
func TestAStalledRequestOnAKeptConnectionIsDropped(t *testing.T) {
	_, address := newFixture(t, "", server.Options{}).listen(t, false)
	conn, err := net.Dial("tcp", address)
	must(t, err)
	defer conn.Close()
	must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	replies := bufio.NewReader(conn)
	for range 2 {
		_, err = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n")
		must(t, err)
		reply, err := http.ReadResponse(replies, nil)
		must(t, err)
		must(t, reply.Body.Close())
	}
	_, err = io.WriteString(conn, "GET /healthz HTTP/1.1\r\n")
	must(t, err)
	if _, err := io.ReadAll(replies); err != nil {
		t.Errorf("the server did not hang up: %v", err)
	}
}
