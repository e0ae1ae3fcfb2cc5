package server_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/tagprobe/tagprobe/server"
)

// discard is a writer that costs next to nothing.
type discard http.Header

func (d discard) Header() http.Header          { return http.Header(d) }
func (discard) Write(body []byte) (int, error) { return len(body), nil }
func (discard) WriteHeader(int)                {}

// BenchmarkHandler is for profiling: it times the handlers without net/http.
func BenchmarkHandler(b *testing.B) {
	managed := `"managedFields":[` + strings.Repeat(`{"f:certificates":{".":{},"f:checksum":{},"f:secretName":{}},"time":"2027-01-01T00:00:00Z"},`, 75) + `{}]`
	update := func(version string) string {
		object := func(version string) string {
			return `{"apiVersion":"kamaji.clastix.io/v1alpha1","kind":"TenantControlPlane","metadata":{"name":"demo",` + managed + `},"spec":{
				"addons":{"coreDNS":{},"konnectivity":{"agent":{},"server":{"port":8132}},"kubeProxy":{}},
				"controlPlane":{"deployment":{"registrySettings":{"registry":"registry.k8s.io"},"replicas":2}},"kubernetes":{"version":"` + version + `"}}}`
		}
		return `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"u","operation":"UPDATE","object":` +
			object(version) + `,"oldObject":` + object("v1.28.15") + `}}`
	}
	for name, e := range map[string]exchange{
		"hit":     {"/v1/check?version=v1.30.14", "", 200, `"exists"`},
		"miss":    {"/v1/check?version=v1.30.90", "", 200, `"missing"`},
		"resolve": {"/v1/resolve?version=1.30", "", 200, `"exists"`},
		"plan":    {"/v1/plan?from=v1.28.1&to=1.31", "", 200, `"exists"`},
		"allow":   {validate + "?timeout=5s", update("v1.30.14"), 200, `"allowed":true`},
		"deny":    {validate + "?timeout=5s", update("v1.30.90"), 200, `"allowed":false`},
		"page":    {"/", "", 200, "v1.31.14"},
	} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b, "cache: {ttl: 1h, missTTL: 1h}", server.Options{Log: zap.NewNop()})
			f.expect(b, request(e.target, e.body), e.status, e.part)
			r, w, body := request(e.target, e.body), discard{}, strings.NewReader("")
			r.Body = io.NopCloser(body)
			b.ReportAllocs()
			for b.Loop() {
				body.Reset(e.body)
				f.handler.ServeHTTP(w, r)
			}
		})
	}
}
