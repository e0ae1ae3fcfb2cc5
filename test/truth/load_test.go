package truth_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

const unlimited = "requestsPerSecond: 100000"

func TestConcurrentFirstRequestsShareOneFetch(t *testing.T) {
	t.Parallel()
	for query, want := range map[string]answer.Reason{askPresent: answer.Found, askAbsent: answer.VersionNotFound} {
		t.Run(query, func(t *testing.T) {
			cost := func(callers int) int {
				// Without lists every answer needs manifests, and the delay makes callers overlap.
				h := newHost(t, fake.ForbiddenList(), fake.Slow(200*time.Millisecond))
				s := start(t, "timeout: 30s\ncache: {missTTL: 1m}\n"+config(h.plain(), h.prefix()))
				if got := s.Burst(t, callers, query); got[want] != callers {
					t.Errorf("got %v, want %d times %s", got, callers, want)
				}
				return h.Count(fake.Manifest)
			}
			if many, one := cost(1000), cost(1); many > one || one == 0 {
				t.Errorf("1,000 callers cost %d manifest requests, and one costs %d", many, one)
			}
		})
	}
}

func TestListedVersionsCostNoRequests(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	release(h.Registry, versions(100)...)
	s := serve(t, h)
	s.Versions(t, "")
	h.ResetLog()
	for _, version := range versions(100) {
		s.Expect(t, "version="+version, answer.Found)
	}
	wantNoRequests(t, h)
}

func TestHundredThousandTags(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.Push(repositories[0], versions(99_999)...)
	s := serve(t, h, unlimited)
	if got := s.Versions(t, "component=kube-apiserver"); len(got.Versions) != 100_000 || got.Partial || got.Versions[0].Version != present {
		t.Errorf("got %d releases and partial %t (%s), want 100,000", len(got.Versions), got.Partial, got.Message)
	}
	s.Expect(t, "component=kube-apiserver&version=v1.29.4000", answer.Found)
	wantNoRequests(t, h, fake.Manifest)
	wantIn(t, s.Expect(t, "component=kube-apiserver&version=v1.10.9000", answer.VersionNotFound).Message, "v1.10.4999")
}

func TestListPastALimitIsDropped(t *testing.T) {
	t.Parallel()
	isAPIServer := func(_ *fake.Registry, r *fake.Request) bool { return r.Repository == repositories[0] }
	for limit, trait := range map[string]fake.Trait{
		"tags":  fake.EndlessList(10_000),
		"pages": fake.EndlessList(1),
		"MiB":   fake.PaddedList(33),
	} {
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			s := serve(t, newHost(t, fake.When(isAPIServer, trait)), unlimited)
			if got := s.Versions(t, "component=kube-apiserver"); got.Verdict != answer.Unknown || got.Reason == answer.Timeout {
				t.Errorf("versions: got %s %s (%s), want the list refused", got.Verdict, got.Reason, got.Message)
			}
			s.Expect(t, askPresent, answer.Found)
			s.Expect(t, askAbsent, answer.VersionNotFound)
			if !slices.ContainsFunc(strings.Split(s.Log(), "\n"), func(line string) bool {
				return strings.Contains(line, repositories[0]) && strings.Contains(line, " "+limit)
			}) {
				t.Errorf("no log line names the repository and its limit in %s", limit)
			}
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	const wait = 3 * time.Second
	for form, header := range map[string]func() string{
		"seconds": func() string { return "3" },
		// A date has no fractions of a second.
		"date": func() string { return time.Now().Add(wait + time.Second).UTC().Format(http.TimeFormat) },
	} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			s := serve(t, h)
			s.Versions(t, "")
			const query = askAbsent + "&component=kube-apiserver"
			began := time.Now()
			h.SetFault(fake.Throttle(header()))
			s.Expect(t, query, answer.RateLimited)
			h.Recover()
			h.ResetLog()

			s.Expect(t, askPresent, answer.Found)
			s.Await(t, query, service.Fresh(answer.VersionNotFound))
			if waited := h.Requests()[0].Time.Sub(began); waited < wait {
				t.Errorf("the next request came after %s, want at least %s", waited, wait)
			}
		})
	}
}

func TestFloodCostsAtMostTheRate(t *testing.T) {
	t.Parallel()
	const rate = 20
	h := newHost(t)
	began := time.Now()
	s := start(t, "timeout: 1s\n"+config(h.plain(fmt.Sprint("requestsPerSecond: ", rate)), h.prefix()))
	s.Await(t, askPresent, service.Fresh(answer.Found))

	var flood sync.WaitGroup
	for i := range 200 {
		flood.Go(func() {
			got, err := service.Fetch[answer.Answer](s, fmt.Sprint("/v1/check?version=v1.33.", 100+i))
			if err != nil || !slices.Contains(reasons{answer.VersionNotFound, answer.RateLimited, answer.Timeout}, got.Reason) {
				t.Errorf("got %s (%s), %v", got.Reason, got.Message, err)
			}
		})
	}
	flood.Wait()
	if got := s.Expect(t, askPresent, answer.Found); got.Stale {
		t.Error("the flood made a cached answer stale")
	}
	const burstSeconds = 10
	if got, most := h.Count(), int(rate*(time.Since(began).Seconds()+burstSeconds)); got > most {
		t.Errorf("the registry got %d requests, want at most %d", got, most)
	}
	wantIn(t, h.Requests()[0].Header.Get("User-Agent"), "tagprobe")
}
