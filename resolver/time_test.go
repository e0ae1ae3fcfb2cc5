package resolver_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

// The defaults.
const (
	ttl      = 5 * time.Minute
	missTTL  = 15 * time.Second
	maxStale = 24 * time.Hour
)

const (
	released   = "version=v1.25.16"
	unreleased = "version=v1.25.90"
	notFound   = "missing VersionNotFound -> v1.25.16 v1.26.15 v1.27.3"
)

func (w world) reason(query string, want answer.Reason) {
	w.t.Helper()
	if got := w.check(query); got.Reason != want || got.Stale {
		w.t.Errorf("%s: got %s: %s, want %s", query, brief(got), got.Message, want)
	}
}

// timed returns how long a check takes on the fake clock.
func (w world) timed(query string, want answer.Reason) time.Duration {
	w.t.Helper()
	began := time.Now()
	w.reason(query, want)
	return time.Since(began)
}

func (w world) maintain() {
	go w.Maintain(w.t.Context())
	w.Warm(w.t.Context())
}

func TestChangesAreSeenWithinTheirLifetimes(t *testing.T) {
	for name, trait := range map[string]fake.Trait{"lists": fake.Compose(), "no lists": fake.ForbiddenList()} {
		t.Run(name, func(t *testing.T) {
			reg := sample(trait)
			bubble(t, "", network{public: reg}, func(w world) {
				w.reason(unreleased, answer.VersionNotFound)
				release(reg, "v1.25.90")
				time.Sleep(missTTL)
				w.reason(unreleased, answer.Found)
				for _, idle := range []time.Duration{ttl, 10 * maxStale} {
					w.reason(released, answer.Found)
					synctest.Wait()
					reg.Delete("kube-proxy", "v1.25.16")
					time.Sleep(idle)
					w.reason(released, answer.IncompleteRelease)
					reg.Push("kube-proxy", "v1.25.16")
					time.Sleep(missTTL)
				}
			})
		})
	}
}

func TestEvidenceAgesFromWhenItWasAskedFor(t *testing.T) {
	reg := sample()
	reg.SetFault(late(missTTL + time.Second))
	bubble(t, "", network{public: reg}, func(w world) {
		w.reason(unreleased, answer.Timeout)
		release(reg, "v1.25.90")
		reg.Recover()
		time.Sleep(missTTL)
		w.reason(unreleased, answer.Found)
	})
}

func TestOutage(t *testing.T) {
	for reason, fault := range map[answer.Reason]fake.Trait{
		answer.Unreachable: fake.Down(), answer.Timeout: fake.Hang(), answer.RegistryError: fake.Unavailable(),
		answer.RateLimited: fake.Throttle("86400"), answer.NotARegistry: fake.DefaultBackend(), answer.Unauthorized: fake.BasicAuth(),
	} {
		t.Run(string(reason), func(t *testing.T) {
			reg := sample()
			bubble(t, "onUnknown: Deny", network{public: reg}, func(w world) {
				w.expect(row{unreleased, notFound, ""})
				reg.SetFault(fault)
				time.Sleep(ttl)
				w.expect(
					row{released, "exists Found stale", "kube-apiserver v1.25.16 was last seen in registry.k8s.io" + asOthers},
					row{unreleased, "unknown " + string(reason), ""},
				)
				w.hold(w.resolve("version=1.25"), row{"resolve", "exists Found stale", ""})
				equal(w.t, "versions are stale", w.versions("").Stale, "true")
				time.Sleep(maxStale)
				w.expect(row{released, "unknown " + string(reason), ""})
				w.hold(w.resolve("version=1.25"), row{"resolve", "unknown ListUnavailable", ""})

				reg.Recover()
				time.Sleep(31 * time.Second) // the cap on Retry-After, and on a request that hangs
				w.expect(row{released, "exists Found", ""})
				synctest.Wait() // a miss does not wait for a list that failed before
				w.expect(row{unreleased, notFound, ""})
			})
		})
	}
}

// Requests that hang use up our own limits, which must not end the stale answers.
func TestBusyOutageStillServesPastHits(t *testing.T) {
	for name, fault := range map[string]fake.Trait{"hang": fake.Hang(), "slow": fake.Slow(5 * time.Second)} {
		reg, questions := fake.New(), make([]answer.Question, 500)
		for i := range questions {
			questions[i].Version = fmt.Sprint("v1.25.", i)
			release(reg, questions[i].Version)
		}
		bubble(t, "cache: {ttl: 4s}", network{public: reg}, func(w world) {
			w.maintain()
			reg.SetFault(fault)
			for range 30 {
				time.Sleep(time.Second)
				for _, got := range append(must(w.CheckAll(w.t.Context(), questions)), *w.resolve("version=latest")) {
					if got.Verdict != answer.Exists {
						w.t.Fatalf("%s: got %s", name, got.Message)
					}
				}
			}
		})
	}
}

func TestOwnLimitsGiveNoStaleAnswers(t *testing.T) {
	bubble(t, "registries: {registry.k8s.io: {requestsPerSecond: 0.0001}}", network{public: sample()}, func(w world) {
		w.versions(oneImage)
		w.check(unreleased + oneImage) // the lanes are now empty for hours
		w.reason(released+oneImage, answer.Found)
		time.Sleep(ttl)
		w.reason(released+oneImage, answer.RateLimited)
	})
}

func TestRecoveryIsNoticedWithinSeconds(t *testing.T) {
	reg := sample()
	reg.SetFault(fake.Down())
	bubble(t, "", network{public: reg}, func(w world) {
		w.maintain()
		for range 600 {
			w.reason(released, answer.Unreachable)
			time.Sleep(100 * time.Millisecond)
		}
		if reg.Count() > 600 {
			w.t.Errorf("600 checks of four images cost %d requests in an outage", reg.Count())
		}
		reg.Recover()
		time.Sleep(2 * time.Second)
		w.reason(released, answer.Found)
		w.reason(unreleased, answer.VersionNotFound)
	})
}

func TestCallersDoNotEachWaitForAHangingRegistry(t *testing.T) {
	bubble(t, "", network{public: sample(fake.Hang())}, func(w world) {
		equal(w.t, "first caller", w.timed(released, answer.Timeout), "1.9s")
		time.Sleep(3 * time.Second)
		equal(w.t, "later caller", w.timed(released, answer.Timeout), "0s")
		equal(w.t, "caller with a new version", w.timed(unreleased, answer.Timeout), "100ms")
	})
}

func TestFetchOutlivesItsCaller(t *testing.T) {
	reg := sample(fake.Slow(time.Second))
	bubble(t, "", network{public: reg}, func(w world) {
		ctx, cancel := context.WithTimeout(w.t.Context(), 500*time.Millisecond)
		defer cancel()
		w.hold(must(w.Check(ctx, &answer.Question{Version: "v1.25.90"})), row{"hurried", "unknown Timeout", ""})
		equal(w.t, "the margin left", ctx.Err(), "<nil>")
		equal(w.t, "the next caller's wait", w.timed(unreleased, answer.VersionNotFound), "550ms")
		equal(w.t, "manifest requests", reg.Count(fake.Manifest), "4")
	})
}

func TestConcurrentCallersShareOneFetch(t *testing.T) {
	reg := sample(fake.Slow(100 * time.Millisecond))
	bubble(t, "", network{public: reg}, func(w world) {
		var callers sync.WaitGroup
		for range 1000 {
			callers.Go(func() { w.reason(unreleased, answer.VersionNotFound) })
		}
		callers.Wait()
		w.reason(released, answer.Found)
		equal(w.t, "lists and manifests", []int{reg.Count(fake.List), reg.Count(fake.Manifest)}, "[4 4]")
	})
}

// Every reply takes one tick of the fake clock, so ticks count the round trips in sequence.
func TestRoundTrips(t *testing.T) {
	const tick = 100 * time.Millisecond
	for name, tc := range map[string]struct {
		trait  fake.Trait
		signIn bool
		cold   time.Duration
	}{
		"open":            {fake.Compose(), false, 1},
		"anonymous token": {fake.AnonymousToken(), false, 3},
		"paged":           {fake.Compose(fake.GHCR(), fake.PageSize(10)), false, 3},
		"token for login": {fake.TokenAuth(), true, 3},
		"no lists":        {fake.ACR(false), true, 3},
		"basic":           {fake.BasicAuth(), true, 2},
	} {
		t.Run(name, func(t *testing.T) {
			config := ""
			if tc.signIn {
				config = "registries: {registry.k8s.io: {" + signIn(t) + "}}"
			}
			bubble(t, config, network{public: sample(fake.Slow(tick), tc.trait)}, func(w world) {
				equal(w.t, "exists with nothing cached", w.timed(released, answer.Found), (tc.cold * tick).String())
				w.maintain()
				for i := range 40 { // across several lifetimes of lists and tokens
					time.Sleep(23 * time.Second)
					equal(w.t, fmt.Sprint("new miss ", i), w.timed(fmt.Sprint("version=v1.25.", 100+i), answer.VersionNotFound), tick.String())
				}
			})
		})
	}
}

func TestMaintainedListsNeverMakeACallerWait(t *testing.T) {
	reg := sample(fake.Slow(time.Second))
	bubble(t, "", network{public: reg}, func(w world) {
		w.maintain()
		for range 100 {
			equal(w.t, "wait", w.timed(released, answer.Found), "0s")
			time.Sleep(37 * time.Second)
		}
		equal(w.t, "manifest requests", reg.Count(fake.Manifest), "0")
		for _, age := range w.ListAges() {
			if time.Since(age.At) > ttl {
				w.t.Errorf("the list of %s is from %s", age.Repository, age.At)
			}
		}
	})
}

func TestFloodStarvesNothing(t *testing.T) {
	reg := sample(fake.Slow(20 * time.Millisecond))
	bubble(t, "cache: {ttl: 10s}\nregistries: {registry.k8s.io: {requestsPerSecond: 30}}", network{public: reg}, func(w world) {
		w.maintain()
		const seconds = 40
		var flood sync.WaitGroup
		for i := range seconds * 50 {
			flood.Go(func() { w.check(fmt.Sprint("version=v1.25.", 100+i)) })
			flood.Go(func() { w.check(fmt.Sprintf("image=registry.k8s.io/junk%d:v1", i)) })
			time.Sleep(time.Second / 50)
			if i%100 == 99 {
				equal(w.t, "a cached hit's wait", w.timed(released, answer.Found), "0s")
				request := &resolver.Request{Question: answer.Question{Version: fmt.Sprint("v1.25.", 10_000+i)}}
				w.hold(&must(w.Inspect(w.t.Context(), request)).Answer, row{"admission", notFound, ""})
			}
		}
		flood.Wait()
		const burstSeconds, queueSeconds = 10, 3
		if most := 30 * (seconds + burstSeconds + queueSeconds); reg.Count() > most {
			w.t.Errorf("the registry got %d requests, want at most %d", reg.Count(), most)
		}
		equal(w.t, "failure", w.Health()[0].Failure, "<nil>")
	})
}

func TestWatch(t *testing.T) {
	reg := sample()
	bubble(t, "distributions: {kubernetes: {watch: [1.25.16, v1.25.90]}}", network{public: reg}, func(w world) {
		after := func(wait time.Duration, want string) {
			w.t.Helper()
			time.Sleep(wait + 2*time.Second)
			equal(w.t, "watched", w.Watched(), want)
		}
		reg.SetFault(fake.Down())
		w.maintain()
		after(0, "map[]")
		reg.Recover()
		after(2*time.Second, "map[{kubernetes v1.25.16}:true {kubernetes v1.25.90}:false]")
		reg.Delete("kube-proxy", "v1.25.16")
		release(reg, "v1.25.90")
		after(ttl, "map[{kubernetes v1.25.16}:false {kubernetes v1.25.90}:true]")
		reg.SetFault(fake.Down())
		after(2*ttl, "map[{kubernetes v1.25.16}:false {kubernetes v1.25.90}:true]")
	})
}
