package registry

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

// endpointOf returns the repository "app" of a registry in memory.
func endpointOf(reg *fake.Registry, host, settings string) *Endpoint {
	client := must(New(parseConfig(host+": {"+settings+"}"), Options{Transport: reg}))
	return client.Endpoints(must(ParseRepository(host + "/team/app")))[0]
}

func holding(tags int, traits ...fake.Trait) *fake.Registry {
	reg, names := fake.New(traits...), make([]string, tags)
	for i := range names {
		names[i] = fmt.Sprint("v", i)
	}
	reg.Push("team/app", names...)
	return reg
}

const unlimited = "requestsPerSecond: 1e6"

func TestListIsWholeHoweverItIsPaged(t *testing.T) {
	traits := []fake.Trait{fake.Compose(), fake.Unpaged(), fake.NoLink(), fake.OldestFirst(), fake.LinkLosesPrefix(), fake.LinkTo("http://backend")}
	rapid.Check(t, func(t *rapid.T) {
		tags := rapid.IntRange(0, 30).Draw(t, "fifties")*50 + rapid.IntRange(0, 1).Draw(t, "more")
		page := rapid.SampledFrom([]int{50, 100, 500, 1000}).Draw(t, "page")
		reg := holding(tags, fake.PageSize(page), traits[rapid.IntRange(0, len(traits)-1).Draw(t, "trait")])
		if list, err := endpointOf(reg, "m.test", unlimited).List(t.Context(), Refresh); err != nil || list.Tags.Len() != tags || list.Partial != "" {
			t.Fatalf("got %d tags, partial as %q, %v", list.Tags.Len(), list.Partial, err)
		}
	})
}

func TestListLimits(t *testing.T) {
	for want, trait := range map[string]fake.Trait{
		"the tag list of m.test/team/app has more than 250000 tags": fake.EndlessList(50_000),
		"the tag list of m.test/team/app has more than 2500 pages":  fake.EndlessList(1),
		"the list of m.test/team/app takes more than 32 MiB":        fake.PaddedList(32),
	} {
		if list, err := endpointOf(holding(1, trait), "m.test", unlimited).List(t.Context(), Refresh); list != nil || !err.OverLimit || err.Detail != want {
			t.Errorf("got %v, want no list and %q", err, want)
		}
	}
}

func TestListOfNoTags(t *testing.T) {
	list, err := endpointOf(holding(0, fake.ListBody(`{"name":"team/app","tags":null}`)), "m.test", "").List(t.Context(), Refresh)
	if err != nil || list.Tags.Len() != 0 {
		t.Errorf("got %v, want an empty list", err)
	}
}

func TestWhatCountsAsNotFound(t *testing.T) {
	for body, want := range map[string]Presence{
		`{"errors":[{"code":"MANIFEST_UNKNOWN"}]}`:                                     NoTag,
		`{"errors":[{"code":"NAME_UNKNOWN"}]}`:                                         NoRepository,
		`{"errors":[{"code":"NOT_FOUND","message":"artifact team/app:v1 not found"}]}`: NoTag,
		`{"errors":[{"code":"NOT_FOUND","message":"repository team/app not found"}]}`:  NoRepository,
		`{"errors":[{"code":"MANIFEST_UNKNOWN"},{"code":"DENIED"}]}`:                   Present,
		`{"errors":[{"status":404,"message":"Not Found"}]}`:                            Present,
		`{"errors":[]}`: Present,
		``:              Present,
	} {
		e := endpointOf(holding(0, fake.Reply(http.StatusNotFound, "application/json", body)), "m.test", "")
		if got, err := e.Manifest(t.Context(), ManifestRequest{Tag: "v1"}); got.Presence != want || (err != nil) != (want == Present) {
			t.Errorf("%s: got %d, %v; want %d", body, got.Presence, err, want)
		}
	}
}

func TestDockerHubPullsAreSpared(t *testing.T) {
	reg := holding(1)
	e := endpointOf(reg, "docker.io", "")
	ask := func(request ManifestRequest, want string) Manifest {
		t.Helper()
		reg.ResetLog()
		manifest, err := e.Manifest(t.Context(), request)
		var methods []string
		for _, r := range reg.Requests() {
			methods = append(methods, r.Method)
		}
		if got := strings.Join(methods, " "); err != nil || got != want {
			t.Errorf("%+v: got %s, %v; want %s", request, got, err, want)
		}
		return manifest
	}
	ask(ManifestRequest{Tag: "v0"}, "HEAD")
	ask(ManifestRequest{Tag: "v9"}, "HEAD GET")
	ask(ManifestRequest{Tag: "v9", Unlisted: true}, "GET")
	renewal := ManifestRequest{Tag: "v0", Platforms: true}
	renewal.Previous = ask(renewal, "GET")
	ask(renewal, "HEAD")
	reg.PushImage("team/app", fake.Single("linux/s390x"), "v0")
	holds[[]Platform](t, "platforms after a new push", "[linux/s390x]")(ask(renewal, "HEAD GET GET").Platforms, nil)
}

func TestRetryAfterIsHonouredAndCapped(t *testing.T) {
	for header, want := range map[string]time.Duration{"7": 7 * time.Second, "Sat, 01 Jan 2000 00:00:09 GMT": 9 * time.Second, "86400": maxRetryAfter} {
		synctest.Test(t, func(t *testing.T) {
			reg, began := holding(1), time.Now()
			e := endpointOf(reg, "m.test", "")
			reg.SetFault(fake.Throttle(header))
			for {
				if _, err := e.Manifest(t.Context(), ManifestRequest{Tag: "v0"}); err == nil {
					break
				}
				reg.Recover()
				time.Sleep(time.Second)
			}
			if got := time.Since(began); got != want || reg.Count() != 2 {
				t.Errorf("%s: waited %s and sent %d requests, want %s and 2", header, got, reg.Count(), want)
			}
		})
	}
}

func TestLookupsCannotTakeEveryConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reg := holding(1, fake.Slow(time.Second))
		e := endpointOf(reg, "m.test", "concurrency: 8")
		var requests sync.WaitGroup
		for _, lane := range []Lane{Lookup, Admission, Refresh} {
			before := reg.Count()
			for range 20 {
				requests.Go(func() { _, _ = e.Manifest(t.Context(), ManifestRequest{Tag: "v0", Lane: lane}) })
			}
			synctest.Wait()
			if got, want := reg.Count()-before, []int{Lookup: 4, Admission: 2, Refresh: 2}[lane]; got != want {
				t.Errorf("lane %d has %d requests under way, want %d", lane, got, want)
			}
		}
		requests.Wait()
	})
}

// The transport is in memory, so no address below is contacted.
func TestUnsafeRedirectsAreRefused(t *testing.T) {
	for origin, want := range map[string]string{
		"":                  "m.test redirected more than 8 times",
		"http://other.test": "the registry pointed to a plain HTTP address, and plainHTTP is not set",
		"https://localhost": "m.test redirected to a loopback or link-local address",
		"https://[fe80::1]": "m.test redirected to a loopback or link-local address",
	} {
		_, err := endpointOf(holding(1, fake.RedirectTo(origin)), "m.test", "").Manifest(t.Context(), ManifestRequest{Tag: "v0"})
		if err == nil || err.Detail != want {
			t.Errorf("%q: got %v, want %s", origin, err, want)
		}
	}
}
