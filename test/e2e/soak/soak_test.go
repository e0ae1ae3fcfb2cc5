// Package soak_test keeps tagprobe under a mixed load while its registry fails and
// recovers. It runs for 30 seconds, or for as long as TAGPROBE_SOAK says:
//
//	TAGPROBE_SOAK=10m go test -v -count=1 -timeout 30m
package soak_test

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

const (
	// deadline is tagprobe's default timeout.
	deadline = 2 * time.Second
	// longCycle is the length of a cycle in a long run. A short run has two shorter ones.
	longCycle = time.Minute
	// settings make evidence expire within each fault. The feature's name shows
	// which configuration is in force.
	settings = "cache: {ttl: 2s, missTTL: 1s}\ndistributions: {kubernetes: {features: {generation-%d: '>=1.0'}}}\n"
)

func TestMain(m *testing.M) { service.Main(m) }

// soak is one run.
type soak struct {
	t        *testing.T
	registry *flakyRegistry
	tagprobe *service.Service
	// webhook is tagprobe's TLS listener.
	webhook  *service.Service
	releases []string
	cycle    time.Duration
	// grace is what a caller may wait past the deadline, since the callers, the
	// registry and tagprobe take turns on the same cores.
	grace      time.Duration
	generation int
	tally      tally
}

func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("TAGPROBE_SOAK"), "30s"))
	if err != nil || length < 30*time.Second {
		t.Fatal("set TAGPROBE_SOAK to a duration of 30s or more, such as 10m")
	}
	cycles, limit := max(2, int(length/longCycle)), chartMemoryLimit(t)
	s := start(t, length/time.Duration(cycles), limit)

	idle := s.rest(unlimited)
	var marks []footprint
	for cycle := range cycles {
		s.runCycle()
		s.settle()
		marks = append(marks, s.rest(idle.goroutines+spareGoroutines))
		t.Logf("after cycle %d of %d: %s", cycle+1, cycles, marks[cycle])
		if t.Failed() {
			break
		}
	}
	t.Logf("outcomes:\n%s", &s.tally)
	marks[len(marks)-1].mustNotOutgrow(t, marks[(len(marks)-1)/4]) // By then the bounded caches have filled.

	_, peak, err := s.tagprobe.Memory()
	must(t, err)
	if t.Logf("peak resident memory: %.1f MiB, under a limit of %d MiB", float64(peak)/(1<<20), limit>>20); peak > limit {
		t.Error("tagprobe went over the chart's memory limit")
	}
	// Without these, the faults and the load have missed their mark.
	for _, outcome := range []string{
		"release: exists", "release: stale", "made-up version: missing", "made-up version: unknown",
		"review: allowed", "review: denied", "review: unchecked", "large review: allowed",
	} {
		if s.tally.count(outcome) == 0 {
			t.Errorf("%q never happened", outcome)
		}
	}
}

func chartMemoryLimit(t *testing.T) int64 {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(service.Root(t), "deploy", "chart", "values.yaml"))
	must(t, err)
	var values struct {
		Resources struct {
			Limits struct{ Memory resource.Quantity }
		}
	}
	must(t, yaml.Unmarshal(text, &values))
	if values.Resources.Limits.Memory.IsZero() {
		t.Fatal("the chart sets no resources.limits.memory")
	}
	return values.Resources.Limits.Memory.Value()
}

func start(t *testing.T, cycle time.Duration, memoryLimit int64) *soak {
	t.Helper()
	s := &soak{t: t, registry: startFlakyRegistry(t), releases: harness.RecentReleases(t), cycle: cycle, grace: 2 * time.Second}
	if cycle >= longCycle { // A long run has the machine to itself.
		s.grace = 500 * time.Millisecond
	}
	ca := pki.NewCA(t)
	serving := ca.Issue(t)
	s.tagprobe = service.Start(t, service.Options{
		Config: s.config(),
		Args:   []string{"--tls-listen=127.0.0.1:0", "--tls-cert-file", serving.CertFile, "--tls-key-file", serving.KeyFile},
		Env:    []string{fmt.Sprint("GOMEMLIMIT=", memoryLimit*8/10)}, // as the chart sets it
	})
	s.webhook = &service.Service{URL: "https://" + s.tagprobe.Address(t, "tls"), Client: &http.Client{
		Timeout:   time.Minute,
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: ca.Pool()}, MaxIdleConnsPerHost: 100},
	}}
	s.settle()
	return s
}

func (s *soak) config() string {
	return harness.MirrorConfig(s.registry.host()) + fmt.Sprintf(settings, s.generation)
}

// runCycle keeps every kind of caller busy while the registry goes through its states.
func (s *soak) runCycle() {
	var callers sync.WaitGroup
	defer callers.Wait()
	for _, caller := range []func(){s.askReleases, s.askMadeUp, s.askNonsense, s.sendReviews, s.sendLargeReviews, s.dawdle} {
		callers.Go(caller)
	}

	states := []state{healthy, slowed, throttled, stopped, healthy}
	for _, state := range states {
		s.registry.become(s.t, state)
		for range 3 {
			s.reload()
			time.Sleep(s.cycle / time.Duration(3*len(states)))
		}
	}
}

// reload changes the configuration. Every fourth file is broken, and must be passed over.
func (s *soak) reload() {
	s.generation++
	config := s.config()
	if s.generation%4 == 0 {
		config = strings.Replace(config, "cache:", "cash:", 1)
	}
	service.Replace(s.t, s.tagprobe.ConfigFile, config)
	must(s.t, s.tagprobe.Signal(syscall.SIGHUP))
}

// settle waits until tagprobe has the newest configuration and fresh evidence.
func (s *soak) settle() {
	service.Replace(s.t, s.tagprobe.ConfigFile, s.config())
	must(s.t, s.tagprobe.WaitUntil(func() bool {
		a, err := service.Fetch[answer.Answer](s.tagprobe, fmt.Sprintf("/v1/check?version=%s&feature=generation-%d", s.releases[0], s.generation))
		return err == nil && a.Allowed
	}))
	s.tagprobe.Await(s.t, "version="+s.releases[0], service.Fresh(answer.Found))
	s.tagprobe.Await(s.t, "version=v1.33.90", func(a answer.Answer) bool { return a.Verdict == answer.Missing && len(a.Suggestions) > 0 })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
