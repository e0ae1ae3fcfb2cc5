//go:build bench

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

// timed returns the median time of an action, which it gives the round's number.
func timed(action func(round int)) time.Duration {
	var times []time.Duration
	for round := range *rounds {
		began := time.Now()
		action(round)
		times = append(times, time.Since(began))
	}
	return median(times)
}

// command runs tagprobe to its end, and requires a status and some output.
func command(t *testing.T, config string, status int, output string, args ...string) {
	t.Helper()
	got := service.Run(t, service.Options{Config: config, Args: args})
	if got.Status != status || !strings.Contains(got.Stdout+got.Stderr, output) {
		t.Fatalf("%v: got status %d, want %d and %q in\n%.2000s%.2000s", args, got.Status, status, output, got.Stdout, got.Stderr)
	}
}

func TestCommands(t *testing.T) {
	s := newSite(t)
	running := startTagprobe(t, s.config)
	heading("Commands, each a new process with nothing cached", "Command", "Time")
	for _, c := range []struct {
		name, config string
		status       int
		output       string
		args         []string
	}{
		{"version", "", 0, "tagprobe", []string{"version"}},
		{"check", s.config, 0, "v1.33.4", []string{"check", "v1.33.4"}},
		{"check, missing", s.config, 1, "v1.25.16", []string{"check", "v1.25.90"}},
		{"check --server", "", 0, "v1.33.4", []string{"check", "v1.33.4", "--server", running.url}},
		{"versions", s.config, 0, "v1.25.16", []string{"versions"}},
		{"resolve", s.config, 0, "v1.25.16", []string{"resolve", "1.25"}},
		{"plan", s.config, 0, "v1.25.16", []string{"plan", "--from", "v1.24.0", "--to", "1.33"}},
		{"lint, 10 manifests", s.config, 1, typos[0], []string{"lint", s.manifests(t, 10)}},
		{"lint, 10,000 manifests", s.config, 1, typos[0], []string{"lint", s.manifests(t, 10_000)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			row(c.name, millis(timed(func(int) { command(t, c.config, c.status, c.output, c.args...) })))
		})
	}
}

// manifests fills a folder with tenants, one to a file. The last has a typo.
func (s *site) manifests(t *testing.T, count int) string {
	t.Helper()
	dir := t.TempDir()
	for i := range count {
		name, version := fmt.Sprintf("tenant-%05d", i), s.releases[i%len(s.releases)]
		if i == count-1 {
			version = typos[0]
		}
		must(t, os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(review.TenantManifest(name, version)), 0o600))
	}
	return dir
}

// TestRoundTrips counts the requests in sequence behind a first answer. The
// registry delays every reply, so the time taken is that many delays.
func TestRoundTrips(t *testing.T) {
	const delay = 200 * time.Millisecond
	useRelease(t)
	registry, config := startFake(t, fakeregistry.Slow(delay), fakeregistry.AnonymousToken(), fakeregistry.PageSize(100))
	place := func(round int) string { return fmt.Sprintf("registry.k8s.io/site-%d", round) }
	for _, component := range harness.Components {
		tags := harness.RealTags(t, "registry.k8s.io/"+component)
		registry.Push("registry.k8s.io/"+component, tags...)
		for round := range *rounds {
			registry.Push(place(round)+"/"+component, tags...)
		}
	}
	report := func(name string, most int, took time.Duration) {
		trips := int(took / delay)
		row(name, millis(took), fmt.Sprint(trips), target(fmt.Sprint(most), trips <= most))
	}

	heading("First answers, with a token service, 12 pages to a list and 200 ms to a reply", "Check", "Time", "Round trips", "Target")
	report("command, exists", 3, timed(func(int) { command(t, config, 0, "v1.33.4", "check", "v1.33.4") }))
	tagprobe := startTagprobe(t, config)
	tagprobe.tagprobe.Await(t, "version="+typos[0], hasSuggestions)
	report("warm service, a new miss", 1, timed(func(round int) { must(t, tagprobe.send(miss(fmt.Sprintf("v1.33.%d", 100+round)))) }))
	report("service, exists in repositories new to it", 3, timed(func(round int) {
		first := hit("v1.33.4")
		first.path += "&registry=" + place(round)
		must(t, tagprobe.send(first))
	}))
}

func hasSuggestions(a answer.Answer) bool { return len(a.Suggestions) > 0 }
