package server_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tagprobe/tagprobe/server"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
)

type exchange struct {
	target, body string
	status       int
	part         string
}

// exchanges are also held against the OpenAPI document.
var exchanges = []exchange{
	{"/v1/check?version=v1.25.16", "", 200, `"verdict":"exists"`},
	{"/v1/check?version=v1.25.90", "", 200, `"suggestions":["v1.25.16","v1.28.15","v1.29.14"]`},
	{"/v1/check?version=v1.30.14+k3s1&distribution=k3s", "", 200, `"version":"v1.30.14+k3s1"`},
	{"/v1/check?version=v1.30.14&platform=linux/arm64", "", 200, `"digest":"sha256:`},
	{"/v1/check?version=%22%3C%FF%0A", "", 200, `"reason":"InvalidVersion"`},
	{"/v1/check?image=registry.k8s.io/kube-proxy:v1.25.16&format=TEXT", "", 200, "kube-proxy v1.25.16 is in registry.k8s.io\n"},
	{"/v1/check?version=v1.25.16&fail=true", "", 200, `"allowed":true`},
	{"/v1/check?version=v1.25.90&fail=true&format=text", "", 404, "there is v1.25.16\n"},
	{"/v1/check?version=v1.25.15&fail", "", 422, `"reason":"Blocked"`},
	{"/v1/check?image=other.example.com/a:1&fail=true", "", 503, `"reason":"RegistryNotAllowed"`},
	{"/v1/resolve?version=1.30", "", 200, `"version":"v1.30.14"`},
	{"/v1/resolve?version=%3E2&fail=true", "", 404, `"verdict":"missing"`},
	{"/v1/versions?constraint=1.25", "", 200, `[{"version":"v1.25.16","complete":true,"allowed":true},{"version":"v1.25.15","complete":true,"allowed":false}]`},
	{"/v1/versions?constraint=1.25&format=text", "", 200, "v1.25.16\nv1.25.15\tnot allowed\n"},
	{"/v1/versions?registry=mirror.example.com/k8s", "", 200, `"unlisted":["kube-proxy"]`},
	{"/v1/plan?from=v1.28.1&to=1.30", "", 200, `"steps":["v1.29.14","v1.30.14"]`},
	{"/v1/plan?from=v1.25.16&to=1.28&fail=true", "", 404, `"missingHop":"v1.26"`},
	{"/v1/check?timeout=1s", "\uFEFF" + `{"checks":[{"version":"v1.25.90","component":"kube-proxy"},{"version":"1.25.16"}]}`, 200, `{"results":[{"verdict":"missing"`},
	{"/v1/check", `{"checks":[]}`, 200, `{"results":[]}`},
	{"/v1/admission/validate?timeout=5s", review("v1.25.90", ""), 200, `"allowed":false`},
	{"/v1/gatekeeper", keys(`"version=v1.25.90","registry.k8s.io/kube-proxy:v1.25.16"`), 200, `"key":"version=v1.25.90","value":{"verdict":"missing"`},
	{"/healthz", "", 200, "ok"},
	{"/readyz", "", 503, "starting"},
	{"/metrics", "", 200, `tagprobe_build_info{`},
	{"/openapi.yaml", "", 200, "openapi: 3"},
	{"/", "", 200, "<td>v1.31.14</td>"},

	{"/v1/check", "", 400, "version is missing"},
	{"/v1/check?release=1", "", 400, `unknown parameter \"release\"`},
	{"/v1/check?version=%zz", "", 400, "not an escape"},
	{"/v1/check?version=v1.25.16&format=xml", "", 400, "json or text"},
	{"/v1/check?version=v1.25.16&timeout=5", "", 400, "such as 500ms"},
	{"/v1/versions?constraint=newest", "", 400, "is not a range"},
	{"/v1/plan?to=1.30", "", 400, "from is missing"},
	{"/v1/check?version=1", `{"checks":[]}`, 400, "unknown parameter"},
	{"/v1/check", `{"checks":[`, 400, "not valid JSON at byte 11"},
	{"/v1/check", `[]`, 400, "not a JSON object"},
	{"/v1/check", `{}`, 400, "checks is missing"},
	{"/v1/check", `{"checks":[{"release":"1"}]}`, 400, `/checks/0/release\" is an unknown name`},
	{"/v1/check", `{"checks":[{"version":1.30}]}`, 400, `/checks/0/version\" has a value of the wrong type`},
	{"/v1/check", `{"checks":[{"version":"1"},{}]}`, 400, "checks[1]: version is missing"},
	{"/v1/check", `{"checks":[` + strings.Repeat("{},", 1000) + `{}]}`, 400, "at most 1000 checks"},
	{"/v1/check", strings.Repeat(" ", 1<<20+1), 413, "limit of 1 MiB"},
	{"/v1/admission/validate", "{}", 400, "not an AdmissionReview"},
	{"/v1/gatekeeper", "{}", 400, `"systemError":"the body is not a ProviderRequest"`},
	{"/v1/gatekeeper", keys(strings.Repeat(`"",`, 1000) + `""`), 400, `"systemError":"send at most 1000`},
}

func keys(list string) string {
	return `{"apiVersion":"externaldata.gatekeeper.sh/v1beta1","kind":"ProviderRequest","request":{"keys":[` + list + `]}}`
}

func TestExchanges(t *testing.T) {
	f := newFixture(t, blocking, server.Options{})
	for _, e := range exchanges {
		f.expect(t, request(e.target, e.body), e.status, e.part)
	}
}

func TestEachListenerHasItsOwnRoutes(t *testing.T) {
	f := newFixture(t, "", server.Options{})
	f.expect(t, httptest.NewRequest(http.MethodPut, "/v1/check", nil), 405, "GET, HEAD, POST")
	f.expect(t, request("/v1/gatekeeper", ""), 405, `"systemError"`)
	f.handler = f.Handler(server.MetricsRoutes)
	f.expect(t, request("/v1/versions", ""), 404, "this listener has /healthz, /metrics, /readyz")
	f.handler = f.Handler(server.AdmissionRoutes)
	f.expect(t, request("/", ""), 404, "this listener has /healthz, /readyz, /v1/admission/validate")
}

func TestCallersDeadlinesAreKept(t *testing.T) {
	for _, tc := range []struct {
		target, body string
		within       time.Duration
	}{
		{"/v1/check?version=v1.25.16", "", 2 * time.Second},
		{"/v1/check?version=v1.25.16&timeout=1m", "", 2 * time.Second},
		{"/v1/check?version=v1.25.16&timeout=300ms", "", 300 * time.Millisecond},
		{"/v1/check?timeout=300ms", `{"checks":[{"version":"v1.25.16"},{"version":"v1.25.15"}]}`, 300 * time.Millisecond},
		{"/v1/plan?from=v1.28.1&to=1.30&timeout=1s", "", time.Second},
		{"/?version=v1.25.16", "", 2 * time.Second},
		{"/v1/admission/validate?timeout=2s", review("v1.25.16", ""), time.Second},
		{"/v1/admission/validate?timeout=1s", review("v1.25.16", ""), 500 * time.Millisecond},
		{"/v1/admission/validate?timeout=soon", review("v1.25.16", ""), 2 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, "", server.Options{})
			f.Registry.SetFault(fakeregistry.Hang())
			began := time.Now()
			f.expect(t, request(tc.target, tc.body), 200, "did not answer in time")
			if took := time.Since(began); took >= tc.within || took < tc.within/2 {
				t.Errorf("%s: took %s of simulated time, want a little under %s", tc.target, took, tc.within)
			}
		})
	}
}

func TestGatekeeperCachesNoOutage(t *testing.T) {
	f := newFixture(t, "", server.Options{})
	f.expect(t, request("/v1/versions", ""), 200)
	f.Registry.SetFault(fakeregistry.Unavailable())
	body := f.expect(t, request("/v1/gatekeeper", keys(`"version=v1.25.90","version=v1.25.16","colour=red","other.example.com/a:1"`)), 200,
		`"systemError":"cannot tell whether kube-apiserver v1.25.90`, `"key":"version=v1.25.16","value":{"verdict":"exists"`,
		`"key":"colour=red","error":"unknown parameter`, `"reason":"RegistryNotAllowed"`)
	if strings.Contains(body, `"key":"version=v1.25.90"`) {
		t.Errorf("the unknown key has an item: %s", body)
	}
}

func TestPageKeepsTextAsText(t *testing.T) {
	f := newFixture(t, "", server.Options{})
	for target, status := range map[string]int{`/?version="><script>`: 200, `/?version=1&distribution=<script>`: 400} {
		if body := f.expect(t, request(target, ""), status, "&lt;script&gt;"); strings.Contains(body, "<script") {
			t.Errorf("%s: the page has a script", target)
		}
	}
}

func TestCallersAddNoSeriesAndNoLogs(t *testing.T) {
	f := newFixture(t, blocking, server.Options{})
	f.expect(t, request("/v1/check?version=v1.25.16", ""), 200)
	f.expect(t, request("/v1/check?version=v1.25.16", ""), 200)
	f.expect(t, request("/v1/admission/validate", review("v1.25.16", "")), 200)
	f.expect(t, request("/v1/admission/validate", strings.Replace(review("", ""), "TenantControlPlane", "Invented", 1)), 200)
	f.expect(t, request("/v1/check?image=invented.example.com/a:1", ""), 200)
	f.expect(t, request("/invented", ""), 404)
	body := f.expect(t, request("/metrics", ""), 200,
		`tagprobe_checks_total{distribution="kubernetes",reason="Found",verdict="exists"} 3`,
		`tagprobe_admission_reviews_total{kind="TenantControlPlane.kamaji.clastix.io",result="allowed"} 1`,
		`tagprobe_admission_reviews_total{kind="other",result="skipped"} 1`,
		`tagprobe_http_request_duration_seconds_count{code="404",route="other"} 1`,
		`tagprobe_registry_up{registry="registry.k8s.io"} 1`,
		`tagprobe_tag_list_last_success_timestamp_seconds{repository="registry.k8s.io/kube-proxy"}`)
	if strings.Contains(strings.ToLower(body), "invented") || f.logs.Len() > 0 {
		t.Errorf("got the logs %v and the metrics\n%s", f.logs.All(), body)
	}
}
