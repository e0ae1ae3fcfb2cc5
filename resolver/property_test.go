package resolver_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and wins.
	must(m, flag.Set("rapid.seed", "1"))
	must(m, os.Setenv("DOCKER_CONFIG", os.DevNull)) // the user's own logins play no part
	m.Run()
}

var (
	habits = map[string]fake.Trait{
		"plain": fake.Compose(), "redirecting": fake.RegistryK8sIO(""), "paged": fake.Compose(fake.GHCR(), fake.PageSize(2)),
		"no lists": fake.ForbiddenList(), "short lists": fake.Unlisted("v1.30.0"),
	}
	faults = map[string]fake.Trait{
		"none": fake.Compose(), "down": fake.Down(), "hang": fake.Hang(), "503": fake.Unavailable(), "429": fake.Throttle("7"),
		"slow": fake.Slow(time.Second), "slower": fake.Slow(20 * time.Second), "late": late(20 * time.Second),
		"ingress": fake.DefaultBackend(), "login": fake.LoginPage(), "truncated": fake.Truncated(),
		"empty lists": fake.EmptyList(), "late lists": fake.On(fake.List, late(20*time.Second)), "later pages": fake.LaterPages(fake.Down()),
		"manifests down": fake.On(fake.Manifest, fake.Down()), "token 404": fake.On(fake.Token, fake.Fail(http.StatusNotFound, "NAME_UNKNOWN")),
	}
	steps = []time.Duration{time.Millisecond, time.Second, missTTL - time.Second, missTTL, time.Minute, ttl - time.Second, ttl}
)

// late looks at the registry first and waits afterwards, so its reply is outdated.
func late(delay time.Duration) fake.Trait {
	return func(reg *fake.Registry, next fake.Handler) fake.Handler {
		wait := fake.Slow(delay)(reg, func(http.ResponseWriter, *fake.Request) {})
		return func(w http.ResponseWriter, r *fake.Request) {
			next(w, r)
			wait(w, r)
		}
	}
}

func pick[V any](t *rapid.T, label string, choices map[string]V) V {
	return choices[rapid.SampledFrom(slices.Sorted(maps.Keys(choices))).Draw(t, label)]
}

// A mirror and its origin change and fail at random, and no verdict may outlive
// its evidence. A healthy pair must also give a verdict, and the right one.
func TestVerdictsHoldUnderRandomHistories(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			hosts := network{public: release(fake.New(pick(t, "origin", habits))), mirror: release(fake.New(pick(t, "mirror", habits)))}
			config := rapid.SampledFrom([]string{"", "registries: {registry.k8s.io: {mirrors: [mirror.test]}}"}).Draw(t, "config")
			if config == "" {
				delete(hosts, mirror)
			}
			w := newWorld(t, config, hosts)
			if rapid.Bool().Draw(t, "maintained") {
				go w.Maintain(t.Context())
			}
			h := history{w: w, hosts: hosts, changed: map[place]time.Time{}}
			tag := rapid.SampledFrom([]string{"v1.30.0", "v1.30.1", "v1.31.0"})
			check := func(t *rapid.T) {
				got := h.check(t, tag.Draw(t, "tag"), rapid.SampledFrom([]string{"", "&platform=linux/arm64"}).Draw(t, "platform"))
				seen[fmt.Sprint(got.Verdict, " ", got.Stale)]++
			}
			t.Repeat(map[string]func(*rapid.T){
				"toggle": func(t *rapid.T) { h.toggle(pick(t, "host", hosts), tag.Draw(t, "tag")) },
				"fault":  func(t *rapid.T) { pick(t, "host", hosts).SetFault(pick(t, "fault", faults)) },
				"heal":   func(t *rapid.T) { pick(t, "host", hosts).Recover() },
				"sleep":  func(t *rapid.T) { time.Sleep(rapid.SampledFrom(steps).Draw(t, "step")) },
				"check":  check, "check again": check,
			})
			for _, reg := range hosts {
				reg.Recover()
			}
			time.Sleep(ttl + time.Minute)
			if got := h.check(t, tag.Draw(t, "tag"), ""); got.Verdict == answer.Unknown || got.Stale {
				t.Fatalf("got %s from healthy registries: %s", brief(got), got.Message)
			}
		})
	})
	equal(t, "the kinds of answer that came up", slices.Sorted(maps.Keys(seen)), "[exists false exists true missing false unknown false]")
}

// history knows when each tag last came or went at each registry.
type history struct {
	w       world
	hosts   network
	changed map[place]time.Time
}

type place struct {
	reg *fake.Registry
	tag string
}

func (h history) toggle(reg *fake.Registry, tag string) {
	if h.changed[place{reg, tag}] = time.Now(); reg.Has(components[0], tag) {
		withdraw(reg, tag)
	} else {
		release(reg, tag)
	}
}

func (h history) check(t *rapid.T, tag, more string) *answer.Answer {
	began := time.Now()
	got := h.w.check("version=" + tag + more)
	longPresent, longAbsent := false, true
	for _, reg := range h.hosts {
		has, age := reg.Has(components[0], tag), began.Sub(h.changed[place{reg, tag}])
		longPresent = longPresent || has && age >= missTTL
		longAbsent = longAbsent && !has && age >= ttl
	}
	if longPresent && got.Verdict == answer.Missing || longAbsent && got.Verdict == answer.Exists && !got.Stale || time.Since(began) > h.w.Timeout() {
		t.Fatalf("%s: got %s after %s: %s", tag, brief(got), time.Since(began), got.Message)
	}
	return got
}
