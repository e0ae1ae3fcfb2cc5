// Package registry_test runs tagprobe against docker-registry holding the real
// tag lists of the Kubernetes images.
package registry_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestMain(m *testing.M) { service.Main(m) }

const (
	released   = "version=v1.25.16"
	unreleased = "version=v1.25.90"

	ttl         = 2 * time.Second
	missTTL     = time.Second
	shortCaches = "cache: {ttl: 2s, missTTL: 1s}"
)

func seeded(t *testing.T, options harness.RegistryOptions) *harness.Registry {
	t.Helper()
	registry := harness.StartRegistry(t, options)
	registry.SeedKubernetes(t, "")
	return registry
}

// serve checks an open registry. The timeout leaves room for a busy machine.
func serve(t *testing.T, registry *harness.Registry, config string) *service.Service {
	t.Helper()
	return service.Start(t, service.Options{Config: "timeout: 20s\n" + config, Args: []string{"--registry", registry.URL}})
}

func TestRealReleases(t *testing.T) {
	t.Parallel()
	registry := seeded(t, harness.RegistryOptions{})
	registry.Delete(t, "kube-scheduler", "v1.26.15")
	registry.PushImage(t, "kube-proxy", fakeregistry.Single("linux/amd64"), "v1.27.16")
	s := serve(t, registry, "")

	s.Expect(t, released, answer.Found)
	s.Expect(t, "version=v1.22.18-rc.0", answer.Found)
	s.Expect(t, "version=v1.27.16&platform=linux/amd64", answer.Found)
	s.Expect(t, released+"&platform=linux/arm64", answer.Found)
	for query, want := range map[string]struct {
		reason           answer.Reason
		suggested, named string
	}{
		unreleased:                   {answer.VersionNotFound, "v1.25.16", "v1.25.16"},
		"version=v1.22.18":           {answer.VersionNotFound, "v1.22.17", registry.Host},
		"version=v1.26.15":           {answer.IncompleteRelease, "v1.26.14", "kube-scheduler"},
		"version=1.25.16&exact=true": {answer.VersionNotFound, "v1.25.16", "v1.25.16"},
		"version=1.25":               {answer.InvalidVersion, "v1.25.16", "v1.25.16"},
	} {
		got := s.Expect(t, query, want.reason)
		if len(got.Suggestions) == 0 || got.Suggestions[0] != want.suggested || !strings.Contains(got.Message, want.named) {
			t.Errorf("%s: got %q suggesting %v, want %+v", query, got.Message, got.Suggestions, want)
		}
		if slices.ContainsFunc(got.Suggestions, func(version string) bool { return strings.Contains(version, "-") }) {
			t.Errorf("%s: suggested %v, want only stable releases", query, got.Suggestions)
		}
	}
	s.Expect(t, "version=v1.27.16&platform=linux/arm64", answer.PlatformMissing)
	if got := s.Resolve(t, "version=1.26"); got.Version != "v1.26.14" {
		t.Errorf("1.26 resolved to %q (%s), want its newest complete release v1.26.14", got.Version, got.Message)
	}
}

func TestRequestsAreShared(t *testing.T) {
	t.Parallel()
	registry := seeded(t, harness.RegistryOptions{})
	cost := func(s *service.Service, callers int, query string, want answer.Reason) int {
		before := registry.Count(t)
		if got := s.Burst(t, callers, query); got[want] != callers {
			t.Errorf("%s: got %v, want %d times %s", query, got, callers, want)
		}
		return registry.Count(t) - before
	}
	s := serve(t, registry, "cache: {missTTL: 1m}")
	s.Versions(t, "")
	one, many := cost(s, 1, unreleased, answer.VersionNotFound), cost(s, 1000, "version=v1.25.91", answer.VersionNotFound)
	if many > one || one == 0 {
		t.Errorf("1,000 first requests cost %d registry requests, and one costs %d", many, one)
	}
	if got := cost(s, 1000, released, answer.Found); got != 0 {
		t.Errorf("cached hits cost %d registry requests, want none", got)
	}
}

// Each wait ends after the lifetime, so the very next answer must be right.
func TestChangesAreSeenWithinTheirLifetimes(t *testing.T) {
	t.Parallel()
	registry := seeded(t, harness.RegistryOptions{})
	s := serve(t, registry, shortCaches)

	s.Expect(t, unreleased, answer.VersionNotFound)
	registry.PushRelease(t, "", "v1.25.90")
	time.Sleep(missTTL)
	s.Expect(t, unreleased, answer.Found)

	s.Expect(t, released, answer.Found)
	registry.Delete(t, "kube-apiserver", "v1.25.16")
	time.Sleep(ttl)
	s.Expect(t, released, answer.IncompleteRelease)
}

// Nothing refreshes a repository outside the distributions while no one asks.
func TestDeletionIsSeenAfterIdleTime(t *testing.T) {
	t.Parallel()
	registry := harness.StartRegistry(t, harness.RegistryOptions{})
	registry.PushRelease(t, "idle", "v1.25.16")
	s := serve(t, registry, shortCaches)
	query := released + "&registry=" + registry.Host + "/idle"

	s.Expect(t, query, answer.Found)
	time.Sleep(2 * ttl)
	registry.Delete(t, "idle/kube-proxy", "v1.25.16")
	time.Sleep(ttl)
	s.Expect(t, query, answer.IncompleteRelease)
}

func TestBadRequestsGetAClear400(t *testing.T) {
	t.Parallel()
	registry := harness.StartRegistry(t, harness.RegistryOptions{})
	registry.PushRelease(t, "", "v1.25.16")
	s := serve(t, registry, "")
	for _, tc := range []struct{ path, body, cause string }{
		{"/v1/check", "", "version"},
		{"/v1/check?release=v1.25.16", "", "release"},
		{"/v1/check?" + released + "&distribution=nosuch", "", "nosuch"},
		{"/v1/check?" + released + "&component=nosuch", "", "nosuch"},
		{"/v1/check?" + released + "&exact=perhaps", "", "exact"},
		{"/v1/check?" + released + "&timeout=soon", "", "timeout"},
		{"/v1/check?" + released + "&format=xml", "", "format"},
		{"/v1/check?" + released + "&platform=a/b/c/d", "", "platform"},
		{"/v1/check?" + released + "&api=apps", "", "apps"},
		{"/v1/check?" + released + "&version=v1.25.15", "", "version"},
		{"/v1/check?" + released + "&image=" + registry.Host + "/kube-proxy:v1.25.16", "", "image"},
		{"/v1/check?version=%zz", "", "%zz"},
		{"/v1/versions?constraint=soon", "", "soon"},
		{"/v1/check", `{"checks":[`, "JSON"},
		{"/v1/check", `{"checks":[{"release":"v1.25.16"}]}`, "release"},
		{"/v1/check", `{"checks":[{}]}`, "version"},
	} {
		method := http.MethodGet
		if tc.body != "" {
			method = http.MethodPost
		}
		got, err := s.Do(method, tc.path, tc.body)
		if err != nil || got.Status != http.StatusBadRequest || !strings.Contains(got.Body, tc.cause) ||
			!strings.HasPrefix(got.Header.Get("Content-Type"), "application/problem+json") {
			t.Errorf("%s %s %s: got %+v, %v; want a 400 problem that names %q", method, tc.path, tc.body, got, err, tc.cause)
		}
	}
	s.Expect(t, released, answer.Found)
}

func TestDemoNeedsNoRegistry(t *testing.T) {
	t.Parallel()
	got := service.Run(t, service.Options{Args: []string{"check", "v1.25.90", "--demo"}})
	if got.Status != 1 || !strings.Contains(got.Stdout, "v1.25.16") {
		t.Errorf("got %+v, want status 1 and v1.25.16 suggested", got)
	}
}
