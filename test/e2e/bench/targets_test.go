//go:build bench

package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
)

// hold runs some contests together and prints their rows.
func hold(t *testing.T, rounds int, contests ...contest) {
	t.Helper()
	results := compare(t, rounds, loadsOf(contests)...)
	for _, c := range contests {
		c.print(results)
	}
}

func (s *site) hits(to server) *load {
	return &load{name: "cached check", server: to, calls: each(s.releases, hit), outcome: exists}
}

func misses(to server) *load {
	return &load{name: "cached miss with suggestions", server: to, calls: each(typos, miss), outcome: missing}
}

func (s *site) upgrades(to server) *load {
	calls := each(s.releases, upgrade)
	return &load{name: fmt.Sprintf("%.1f KB update, allowed", float64(len(calls[0].body))/1000), server: to, calls: calls, outcome: allowed}
}

func TestCheck(t *testing.T) {
	s := newSite(t)
	tagprobe := startTagprobe(t, s.config)
	hits := s.hits(tagprobe)
	bare := &load{name: "bare net/http", server: startBaseline(t, "bare"), calls: terse(hits.calls)}
	head := &load{name: "one HEAD per request", calls: bare.calls,
		server: startBaseline(t, "head", "-repository", s.registry.Host+"/"+harness.KamajiImages[0])}

	contestHeading("GET /v1/check of four images")
	// These ratios are closer to their targets than one round is to the next.
	hold(t, 5**rounds, contest{hits, bare, 0.8}, contest{hits, head, 30}, contest{misses(tagprobe), bare, 0.7})
}

func TestAdmission(t *testing.T) {
	s := newSite(t)
	tagprobe, webhook := startTagprobe(t, s.config), startBaseline(t, "webhook", s.releases...)
	upgrades := s.upgrades(tagprobe)
	refusals := &load{name: "the same, refused", server: tagprobe, calls: each(typos, upgrade), outcome: denied}

	contestHeading("Admission of a TenantControlPlane with six images")
	hold(t, *rounds,
		contest{upgrades, &load{name: "controller-runtime", server: webhook, calls: upgrades.calls}, 6},
		contest{upgrades, &load{name: "bare net/http, reading the body", server: startBaseline(t, "bare"), calls: terse(upgrades.calls)}, 0},
		contest{refusals, &load{name: "controller-runtime", server: webhook, calls: refusals.calls}, 0})
}

func TestTLS(t *testing.T) {
	s := newSite(t)
	tagprobe := s.tagprobeTLS(t)
	hits, upgrades := s.hits(tagprobe), s.upgrades(tagprobe)

	contestHeading("Over TLS, on kept connections")
	hold(t, *rounds,
		contest{hits, &load{name: "bare net/http", server: s.baselineTLS(t, "bare"), calls: terse(hits.calls)}, 0},
		contest{upgrades, &load{name: "controller-runtime", server: s.baselineTLS(t, "webhook", s.releases...), calls: upgrades.calls}, 0})
}

func TestFootprint(t *testing.T) {
	const restLimit, peakLimit, readyLimit = 24 << 20, 48 << 20, 100 * time.Millisecond
	s := newSite(t)
	var (
		tagprobe server
		starts   []time.Duration
	)
	for range *rounds {
		began := time.Now()
		tagprobe = startTagprobe(t, s.config)
		starts = append(starts, time.Since(began))
	}
	must(t, tagprobe.send(resolve(s.releases[0]))) // Only loaded lists can answer this.
	tagprobe.tagprobe.Metrics(t)
	time.Sleep(*duration)
	rest, _, err := tagprobe.tagprobe.Memory()
	must(t, err)
	compare(t, *rounds, s.hits(tagprobe), misses(tagprobe), s.upgrades(tagprobe))
	time.Sleep(10 * time.Second)
	restAgain, peak, err := tagprobe.tagprobe.Memory()
	must(t, err)

	heading("Footprint", "Figure", "Measured", "Target")
	row("start to ready, polled every 5 ms", millis(median(starts)), target("100 ms", median(starts) < readyLimit))
	row("resident at rest, lists loaded", mebibytes(rest), target("24 MiB", rest <= restLimit))
	row("resident at peak, under checks, misses and updates", mebibytes(peak), target("48 MiB", peak <= peakLimit))
	row("resident at rest, 10 s after that load", mebibytes(restAgain), target("24 MiB", restAgain <= restLimit))
}
