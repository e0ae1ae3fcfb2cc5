package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is the garbage that may pile up between collections. The runtime
	// allows as much as is live, which for our 3 MiB is a collection every 12 ms
	// under load, and a sixth of the time.
	headroom = 12 << 20
	// maxGCPercent gives that headroom to the smallest heap.
	maxGCPercent = 400
	// After restInterval with no collection, the service counts as at rest.
	restInterval = 2 * time.Second
)

// paceMemory trades memory for speed while the service is busy, and gives it back
// at rest. It leaves the runtime alone if GOGC is set.
func paceMemory(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	keepHeadroom(100)
	ticker := time.NewTicker(restInterval)
	defer ticker.Stop()
	var seen, freedAt uint64
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		cycles := readMetric("/gc/cycles/automatic:gc-cycles")
		if cycles == seen && cycles != freedAt {
			runtime.GC() // pools let go only at the second collection
			debug.FreeOSMemory()
			freedAt = cycles
		}
		seen = cycles
	}
}

// keepHeadroom sets the collector's percentage after each collection, so that a
// large heap is not multiplied as a small one is.
func keepHeadroom(percent int) {
	runtime.AddCleanup(new([32]byte), func(current int) {
		wanted := gcPercent(readMetric("/gc/heap/live:bytes"))
		if wanted != current {
			debug.SetGCPercent(wanted)
		}
		keepHeadroom(wanted)
	}, percent)
}

// gcPercent moves in steps of 100, since each change stops the world.
func gcPercent(live uint64) int {
	return int(min(max(100*(headroom/max(live, 1)), 100), maxGCPercent)) //nolint:gosec // at most maxGCPercent
}

func readMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
