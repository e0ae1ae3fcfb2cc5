//go:build bench

package bench_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// heading starts a Markdown table on standard output.
func heading(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func figures(rounds []round, figure func(round) float64) (values []float64) {
	for _, r := range rounds {
		values = append(values, figure(r))
	}
	return values
}

func rate(rounds []round) string { return fmt.Sprintf("%.0f", median(figures(rounds, round.rate))) }

func p99(rounds []round) string {
	return millis(time.Duration(median(figures(rounds, func(r round) float64 { return r.P99 }))) * time.Microsecond)
}

// ratio divides round by round, and returns the median with a cell that also
// gives the lowest and the highest.
func ratio(subject, base []round) (middle float64, cell string) {
	ratios := figures(subject, round.rate)
	for i := range ratios {
		ratios[i] /= base[i].rate()
	}
	return median(ratios), fmt.Sprintf("%.2fx (%.2f to %.2f)", median(ratios), slices.Min(ratios), slices.Max(ratios))
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func mebibytes(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }

func target(text string, met bool) string {
	if met {
		return text + ": met"
	}
	return text + ": **missed**"
}

// contest is a load, its baseline, and the least ratio wanted, or 0 for no target.
type contest struct {
	subject, base *load
	least         float64
}

// loadsOf returns each load of some contests once.
func loadsOf(contests []contest) (loads []*load) {
	for _, c := range contests {
		for _, l := range []*load{c.base, c.subject} {
			if !slices.Contains(loads, l) {
				loads = append(loads, l)
			}
		}
	}
	return loads
}

func contestHeading(title string) {
	heading(title, "Load", "Requests/s", "p99", "Baseline", "Requests/s", "Ratio", "Target")
}

func (c contest) print(results map[*load][]round) {
	subject, base := results[c.subject], results[c.base]
	middle, cell := ratio(subject, base)
	goal := ""
	if c.least > 0 {
		goal = target(fmt.Sprintf("%gx", c.least), middle >= c.least)
	}
	row(c.subject.name, rate(subject), p99(subject), c.base.name, rate(base), cell, goal)
}
