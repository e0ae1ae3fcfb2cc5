package server_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/server"
	"github.com/tagprobe/tagprobe/server/metrics"
	"github.com/tagprobe/tagprobe/test/backend"
)

const blocking = `distributions: {kubernetes: {watch: [v1.30.14], policy: {blocked: [{versions: 1.25.15}]}}}`

type fixture struct {
	*server.Server
	*backend.Backend
	handler http.Handler
	logs    *observer.ObservedLogs
}

func newFixture(t testing.TB, configuration string, options server.Options) *fixture {
	t.Helper()
	core, logs := observer.New(zap.InfoLevel)
	options.Log, options.Metrics = cmp.Or(options.Log, zap.New(core)), metrics.New("test")
	b, err := backend.New(t, configuration, resolver.Options{Observe: options.Metrics.Answered})
	if err != nil {
		t.Fatal(err)
	}
	current := &server.Backend{Resolver: b.Resolver, Reviewer: b.Reviewer}
	options.Backend = func() *server.Backend { return current }
	s, err := server.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return &fixture{s, b, s.Handler(server.AllRoutes), logs}
}

// request makes a GET, or a POST if there is a body.
func request(target, body string) *http.Request {
	if body == "" {
		return httptest.NewRequest(http.MethodGet, target, nil)
	}
	r := httptest.NewRequest(http.MethodPost, target, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	return r
}

func (f *fixture) do(r *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	f.handler.ServeHTTP(recorder, r)
	return recorder
}

// expect sends a request, and checks the status and parts of the body.
func (f *fixture) expect(t testing.TB, r *http.Request, status int, parts ...string) string {
	t.Helper()
	got := f.do(r)
	for _, part := range parts {
		if !strings.Contains(got.Body.String(), part) {
			t.Errorf("%s %.100s: got %.600s\nwant %q in it", r.Method, r.URL, got.Body, part)
		}
	}
	if got.Code != status {
		t.Errorf("%s %.100s: got the status %d, want %d", r.Method, r.URL, got.Code, status)
	}
	return got.Body.String()
}

func review(version, padding string) string {
	return `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"u","operation":"CREATE","object":{
		"apiVersion":"kamaji.clastix.io/v1alpha1","kind":"TenantControlPlane","metadata":{"name":"demo"},
		"spec":{"kubernetes":{"version":"` + version + `"}},"status":{"padding":"` + padding + `"}}}}`
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// fetch returns the status of a GET over a socket, and whether the server hangs up.
func fetch(client *http.Client, url string) (status int, closes bool, err error) {
	response, err := client.Get(url)
	if err != nil {
		return 0, false, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, response.Close, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
