package soak_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// tally counts outcomes, such as "review: denied". The zero value works, and is
// safe for concurrent use.
type tally struct {
	mu      sync.Mutex
	entries map[string]entry
}

type entry struct {
	count   int
	slowest time.Duration
}

func (t *tally) add(outcome string, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[string]entry{}
	}
	t.entries[outcome] = entry{t.entries[outcome].count + 1, max(t.entries[outcome].slowest, took)}
}

func (t *tally) count(outcome string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.entries[outcome].count
}

// String returns a Markdown table.
func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var table strings.Builder
	table.WriteString("| Outcome | Count | Slowest |\n|---|---|---|\n")
	for _, outcome := range slices.Sorted(maps.Keys(t.entries)) {
		fmt.Fprintf(&table, "| %s | %d | %s |\n", outcome, t.entries[outcome].count, t.entries[outcome].slowest.Round(time.Millisecond))
	}
	return table.String()
}
