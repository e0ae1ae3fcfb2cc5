package main

import "testing"

func TestOnlyASmallHeapIsMultiplied(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 3 << 20: 400, 5 << 20: 200, 7 << 20: 100, 1 << 30: 100} {
		if got := gcPercent(live); got != want {
			t.Errorf("%d bytes live: got %d%%, want %d%%", live, got, want)
		}
	}
}
