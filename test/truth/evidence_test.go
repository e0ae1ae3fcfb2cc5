package truth_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestAbsentRepositoryWithCredentialsNeedsASibling(t *testing.T) {
	t.Parallel()
	h := newHost(t, fake.BasicAuth())
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-proxy"} {
		h.Push("some/"+name, present)
	}
	s := start(t, patient+config(h.plain(signIn(t)), h.address+"/none"))
	s.Expect(t, askPresent, answer.Unconfirmed)
	got := s.Expect(t, askPresent+"&registry="+h.address+"/some", answer.IncompleteRelease, answer.RepositoryNotFound)
	wantIn(t, got.Message, "kube-scheduler")
}

func TestOneMissingImageDecides(t *testing.T) {
	t.Parallel()
	isProxy := func(_ *fake.Registry, r *fake.Request) bool { return r.Repository == "k8s/kube-proxy" }
	s := serve(t, newHost(t, fake.When(isProxy, fake.Fail(403, "DENIED"))))
	s.Expect(t, askPresent, answer.Unauthorized)
	s.Expect(t, askAbsent, answer.VersionNotFound, answer.IncompleteRelease)
}

func TestHangingListDoesNotHoldUpChecks(t *testing.T) {
	t.Parallel()
	h := newHost(t, fake.On(fake.List, fake.Hang()))
	s := start(t, "timeout: 3s\n"+config(h.plain(), h.prefix()))
	s.Expect(t, askPresent, answer.Found)
	s.Expect(t, askAbsent, answer.VersionNotFound)
}

func TestTagPushedAfterTheListWasFetched(t *testing.T) {
	t.Parallel()
	h := newHost(t, fake.Quay())
	s := serve(t, h)
	s.Versions(t, "")
	release(h.Registry, "v1.33.5")
	s.Expect(t, "version=v1.33.5", answer.Found)
}

func TestPartialListShowsInResolveAndSuggestions(t *testing.T) {
	t.Parallel()
	h := newHost(t, fake.NoLink(), fake.IgnoresLast())
	release(h.Registry, versions(olderReleases)...)
	s := serve(t, h)
	for _, got := range []answer.Answer{s.Resolve(t, "version=1.10"), s.Expect(t, "version=v1.10.900", answer.VersionNotFound)} {
		if len(got.Warnings) == 0 {
			t.Errorf("got %q with no warning, want one that the list is partial", got.Message)
		}
	}
}

func TestOutageServesPastHitsAndForgetsMisses(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]fake.Trait{
		"down": fake.Down(), "503": fake.Unavailable(), "ingress 404": fake.DefaultBackend(), "login page": fake.LoginPage(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			s := start(t, patient+"cache: {ttl: 1s, missTTL: 1s}\n"+config(h.plain(), h.prefix()))
			s.Expect(t, askPresent, answer.Found)
			s.Expect(t, askAbsent, answer.VersionNotFound)

			h.SetFault(fault)
			s.Await(t, askAbsent, func(got answer.Answer) bool { return got.Verdict == answer.Unknown })
			s.Await(t, askPresent, func(got answer.Answer) bool {
				if got.Verdict != answer.Exists {
					t.Fatalf("got %s (%s) in the outage, want exists", got.Verdict, got.Message)
				}
				return got.Stale
			})

			h.Recover()
			s.Await(t, askPresent, service.Fresh(answer.Found))
			s.Await(t, askAbsent, service.Fresh(answer.VersionNotFound))
		})
	}
}

func TestDownAtStartAndUpLater(t *testing.T) {
	t.Parallel()
	h := newHost(t, fake.TokenAuth())
	h.SetFault(fake.Down())
	s := serve(t, h, signIn(t))
	s.Expect(t, askPresent, answer.Unreachable)
	h.Recover()
	s.Await(t, askPresent, service.Fresh(answer.Found))
}

func TestPlatforms(t *testing.T) {
	t.Parallel()
	h := newHost(t, fake.StrictAccept())
	for tag, image := range map[string]*fake.Image{
		"index":  fake.Index("linux/amd64", "linux/arm64/v8", "linux/arm/v7", "unknown/unknown"),
		"docker": fake.DockerList("linux/amd64", "windows/amd64"),
		"single": fake.Single("linux/arm64"),
	} {
		h.PushImage("app", image, tag)
	}
	s := serve(t, h)
	for query, want := range map[string]answer.Reason{
		"index&platform=linux/amd64&platform=linux/arm64": answer.Found,
		"index&platform=linux/arm64/v8":                   answer.Found,
		"index&platform=linux/arm/v7":                     answer.Found,
		"index&platform=linux/arm/v6":                     answer.PlatformMissing,
		"index&platform=linux/amd64&platform=linux/s390x": answer.PlatformMissing,
		"index&platform=windows/amd64":                    answer.PlatformMissing,
		"docker&platform=windows/amd64":                   answer.Found,
		"docker&platform=linux/arm64":                     answer.PlatformMissing,
		"single&platform=linux/arm64":                     answer.Found,
		"single&platform=linux/arm64/v8":                  answer.Found,
		"single&platform=linux/amd64":                     answer.PlatformMissing,
		"nosuch&platform=linux/amd64":                     answer.VersionNotFound,
	} {
		s.Expect(t, "image="+h.address+"/app:"+query, want)
	}
	gets := slices.DeleteFunc(h.Requests(), func(r fake.Record) bool { return r.Reference != "index" || r.Method != http.MethodGet })
	if len(gets) != 1 {
		t.Errorf("the index was fetched %d times, want once for all its platforms", len(gets))
	}
}

func TestUnreadablePlatformIsNotMissing(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]fake.Trait{
		"503": fake.Unavailable(), "404": fake.Fail(404, "BLOB_UNKNOWN"), "gateway": fake.JSONGateway(), "web page": fake.LoginPage(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t, fake.On(fake.Blob, fault))
			h.PushImage("app", fake.Single("linux/arm64"), "v1")
			serve(t, h).Expect(t, "image="+h.address+"/app:v1&platform=linux/arm64", broken...)
		})
	}
}

func TestConfiguredPlatforms(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	release(h.Registry, "v1.33.5")
	h.PushImage("k8s/kube-proxy", fake.Index("linux/amd64"), "v1.33.5")
	s := start(t, patient+config(h.plain(), h.prefix(), "platforms: [linux/amd64, linux/arm64]"))
	s.Expect(t, askPresent, answer.Found)
	wantIn(t, s.Expect(t, "version=v1.33.5", answer.PlatformMissing).Message, "kube-proxy", "linux/arm64")
}
