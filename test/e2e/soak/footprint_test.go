package soak_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
)

// What a run may add without leaking. A leak of one goroutine or series for each
// reload or dawdler, or of 60 bytes for each made-up version of a long run, is more.
const (
	spareGoroutines = 10
	spareSeries     = 12 // for reasons and statuses that happen to come late
	spareHeap       = 4 << 20

	unlimited = math.MaxInt
)

// footprint is what tagprobe holds when no one is calling.
type footprint struct {
	goroutines, series int
	// heap is the bytes that outlive garbage collection.
	heap float64
}

func (f footprint) String() string {
	return fmt.Sprintf("%d goroutines, %d series, %.1f MiB of live heap", f.goroutines, f.series, f.heap/(1<<20))
}

// rest closes every connection, and measures once tagprobe is down to some goroutines.
func (s *soak) rest(goroutines int) (f footprint) {
	s.tagprobe.Client.CloseIdleConnections()
	s.webhook.Client.CloseIdleConnections()
	for until := time.Now().Add(30 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		s.registry.front.CloseClientConnections() // How many tagprobe keeps is a matter of chance.
		if f.goroutines = int(s.tagprobe.Metrics(s.t)["go_goroutines"]); f.goroutines <= goroutines {
			break
		}
		if time.Now().After(until) {
			s.t.Fatalf("tagprobe still has %d goroutines, want at most %d", f.goroutines, goroutines)
		}
	}

	// Scrapes make garbage, and so bring on collections. Pools empty after two.
	const collections = "go_gc_duration_seconds_count"
	metrics := s.tagprobe.Metrics(s.t)
	f.heap = math.Inf(1)
	for enough := metrics[collections] + 4; metrics[collections] < enough; metrics = s.tagprobe.Metrics(s.t) {
		f.heap = min(f.heap, metrics["go_memstats_heap_alloc_bytes"])
	}
	for series := range metrics {
		if !strings.Contains(series, "_bucket{") && !strings.Contains(series, "_sum{") { // A histogram counts once.
			f.series++
		}
	}
	return f
}

func (f footprint) mustNotOutgrow(t *testing.T, earlier footprint) {
	t.Helper()
	if f.series > earlier.series+spareSeries || f.heap > earlier.heap+spareHeap {
		t.Errorf("tagprobe grew from %s to %s", earlier, f)
	}
}
