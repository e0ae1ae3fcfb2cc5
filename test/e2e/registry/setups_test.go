package registry_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestTLSAndLogin(t *testing.T) {
	t.Parallel()
	for name, tokens := range map[string]bool{"htpasswd": false, "token service": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ca, login := pki.NewCA(t), fakeregistry.DefaultLogin
			registry := seeded(t, harness.RegistryOptions{CA: ca, Login: login, Tokens: tokens})
			start := func(settings string) *service.Service {
				return service.Start(t, service.Options{
					Config: fmt.Sprintf("timeout: 20s\nregistries: {%q: {%s}}", registry.Host, settings),
					Args:   []string{"--registry", registry.Host},
				})
			}
			trust := fmt.Sprintf("caFile: %q", ca.CertFile)
			start("").Expect(t, released, answer.TLSError)
			start(trust).Expect(t, unreleased, answer.Unauthorized)

			password := service.WriteFile(t, "password", "wrong")
			s := start(fmt.Sprintf("%s, auth: {username: %s, passwordFile: %q}", trust, login.Username, password))
			s.Expect(t, unreleased, answer.Unauthorized)
			wantDiagnosis(t, s, 1, "failed   auth", "--registry", registry.Host)
			service.Replace(t, password, login.Password+"\n")
			wantDiagnosis(t, s, 0, "tags of kube-apiserver: 1125", "--registry", registry.Host)
			s.Await(t, released, service.Fresh(answer.Found))
			s.Await(t, unreleased, func(got answer.Answer) bool {
				return got.Reason == answer.VersionNotFound && slices.Contains(got.Suggestions, "v1.25.16")
			})
		})
	}
}

// Cut off from its source, the cache denies released versions with the same 404
// as for one that never was.
func TestPullThroughCache(t *testing.T) {
	t.Parallel()
	source := seeded(t, harness.RegistryOptions{})
	cache := harness.StartRegistry(t, harness.RegistryOptions{Upstream: source})
	upstream := harness.StartRegistry(t, harness.RegistryOptions{})
	upstream.PushRelease(t, "", "v1.25.15", "v1.25.16")
	start := func(distribution string) *service.Service {
		return service.Start(t, service.Options{Config: fmt.Sprintf(`timeout: 20s
registries: {%[1]q: {plainHTTP: true, pullThrough: true}, %[2]q: {plainHTTP: true}}
distributions: {kubernetes: {registry: %[1]q, %[3]s}}`, cache.Host, upstream.Host, distribution)})
	}
	withUpstream := fmt.Sprintf("upstream: %q", upstream.Host)

	alone := start("")
	alone.Expect(t, released+"&platform=linux/amd64", answer.Found) // This pulls the manifests into the cache.
	alone.Expect(t, unreleased, answer.Unconfirmed)
	if got := alone.Versions(t, ""); !got.Partial || len(got.Versions) == 0 {
		t.Errorf("got %d versions and partial %t, want a list marked partial", len(got.Versions), got.Partial)
	}
	start(withUpstream).Expect(t, unreleased, answer.VersionNotFound)

	source.Stop()
	for _, s := range []*service.Service{start(""), start(withUpstream)} {
		s.Expect(t, released, answer.Found)
		s.Expect(t, "version=v1.25.15", answer.Unconfirmed)
	}
}

func TestStoppedAndRestartedUnderLoad(t *testing.T) {
	t.Parallel()
	registry := seeded(t, harness.RegistryOptions{})
	s := serve(t, registry, shortCaches)
	s.Versions(t, "")

	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	var answered atomic.Int64
	for query, allowed := range map[string][]answer.Verdict{
		released:           {answer.Exists},
		"version=v1.30.0":  {answer.Exists},
		unreleased:         {answer.Missing, answer.Unknown},
		"version=v1.22.18": {answer.Missing, answer.Unknown},
	} {
		for range 4 {
			load.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
					got, err := service.Fetch[answer.Answer](s, "/v1/check?"+query)
					if answered.Add(1); err != nil || !slices.Contains(allowed, got.Verdict) {
						t.Errorf("%s: got %s (%s), %v; want %v", query, got.Verdict, got.Message, err, allowed)
						return
					}
				}
			})
		}
	}

	for round := range 2 {
		pushed := fmt.Sprint("v1.25.", 17+round)
		registry.Stop()
		registry.PushRelease(t, "", pushed)
		time.Sleep(ttl)
		if got := s.Expect(t, released, answer.Found); !got.Stale {
			t.Errorf("got %q, want it marked stale", got.Message)
		}
		s.Expect(t, unreleased, answer.Unreachable)
		s.Expect(t, "version="+pushed, answer.Unreachable)

		registry.Start(t)
		s.Await(t, released, service.Fresh(answer.Found))
		s.Await(t, unreleased, service.Fresh(answer.VersionNotFound))
		s.Await(t, "version="+pushed, service.Fresh(answer.Found))
	}
	if answered.Load() < 100 {
		t.Errorf("only %d requests were answered", answered.Load())
	}
}

func TestReadyWhileTheRegistryIsDown(t *testing.T) {
	t.Parallel()
	registry := harness.StartRegistry(t, harness.RegistryOptions{})
	registry.PushRelease(t, "", "v1.25.16")
	registry.Stop()
	s := serve(t, registry, "")
	s.Expect(t, released, answer.Unreachable)
	wantDiagnosis(t, s, 1, "failed   connect", "--registry", registry.URL)
	registry.Start(t)
	s.Await(t, released, service.Fresh(answer.Found))
}

// wantDiagnosis runs the doctor on a service's configuration.
func wantDiagnosis(t *testing.T, s *service.Service, status int, text string, args ...string) {
	t.Helper()
	got := service.Run(t, service.Options{Args: append([]string{"doctor", "--config", s.ConfigFile}, args...)})
	if got.Status != status || !strings.Contains(got.Stdout, text) {
		t.Errorf("doctor: got %+v, want the status %d and %q", got, status, text)
	}
}
