package resolver

import (
	"iter"
	"slices"
	"sort"

	"github.com/tagprobe/tagprobe/resolver/version"
)

// shelf is some of a catalog's releases, oldest first.
type shelf []*release

// keep returns the releases that test accepts, and s itself if it accepts all.
func (s shelf) keep(test func(*release) bool) shelf {
	kept := slices.DeleteFunc(slices.Clone(s), func(found *release) bool { return !test(found) })
	if len(kept) == len(s) {
		return s
	}
	return kept
}

// below returns how many releases have a core that is lower than bound's.
func (s shelf) below(bound version.Version) int {
	return sort.Search(len(s), func(i int) bool { return version.CompareCore(s[i].Version, bound) >= 0 })
}

// line returns the releases of v's minor.
func (s shelf) line(v version.Version) shelf {
	return s[s.below(v.Line()):s.below(v.NextLine())]
}

// minors cuts the shelf into one for each minor.
func (s shelf) minors() (minors []shelf) {
	for len(s) > 0 {
		end := s.below(s[0].NextLine())
		minors, s = append(minors, s[:end]), s[end:]
	}
	return minors
}

// builds returns the releases that have v's core.
func (s shelf) builds(v version.Version) shelf {
	return s[s.below(v):s.below(v.NextPatch())]
}

// newest returns the last release, or nil.
func (s shelf) newest() *release {
	if len(s) == 0 {
		return nil
	}
	return s[len(s)-1]
}

// within yields the releases in a range, newest first. It skips each stretch that
// lies outside with one search. A nil range holds everything.
func (s shelf) within(r *version.Range) iter.Seq[*release] {
	return func(yield func(*release) bool) {
		for i := len(s) - 1; i >= 0; i-- {
			if r == nil || r.Contains(s[i].Version) {
				if !yield(s[i]) {
					return
				}
			} else if s[i].Stable() {
				// A pre-release of the floor itself can still be in the range.
				i = min(i, s.below(r.Floor(s[i].Version).NextPatch()))
			}
		}
	}
}
