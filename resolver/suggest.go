package resolver

import (
	"cmp"
	"slices"

	"github.com/tagprobe/tagprobe/resolver/apis"
	"github.com/tagprobe/tagprobe/resolver/version"
)

const (
	maxSuggestions = 3
	// A query's own rules can reject any number of candidates. These bound the
	// search, well above the patches and the minors that a real project has.
	maxPatchesTried = 128
	maxMinorsTried  = 64
)

// suggest returns the versions to use in place of the one in question: the same
// one spelled right, the newest patch of its minor, then the nearest minors.
// It puts them in spare, which must be empty.
func (q *query) suggest(c *catalog, spare []version.Version) []version.Version {
	if len(c.advised) == 0 {
		return spare
	}
	s := suggester{query: q, minors: c.advised, found: spare}
	wanted := s.minors[len(s.minors)-1].newest().Version
	if asked := &q.move.To; asked.Precision != version.Unreadable {
		if wanted = asked.Version; asked.Precision != version.MinorOnly {
			s.offerSameCore(wanted)
		}
	}
	if from := &q.move.From; from.Precision != version.Unreadable {
		lines := []version.Version{from.Version, from.Version.NextLine()}
		if version.CompareCore(wanted, lines[1]) >= 0 {
			slices.Reverse(lines)
		}
		s.offerMinor(s.minor(lines[0]))
		s.offerMinor(s.minor(lines[1]))
		return s.found
	}
	s.offerNearest(wanted)
	return s.found
}

type suggester struct {
	query  *query
	minors []shelf
	found  []version.Version
}

// search returns where v's minor is or would be, and whether it is there.
func (s *suggester) search(v version.Version) (int, bool) {
	return slices.BinarySearchFunc(s.minors, minorRank(v), func(minor shelf, rank uint64) int { return cmp.Compare(minorRank(minor[0].Version), rank) })
}

func (s *suggester) minor(v version.Version) shelf {
	if i, found := s.search(v); found {
		return s.minors[i]
	}
	return nil
}

// offerSameCore offers the version itself if it is listed, else its newest build.
func (s *suggester) offerSameCore(wanted version.Version) {
	if from := &s.query.move.From; from.Precision != version.Unreadable && wanted.Line() != from.Version.Line() && wanted.Line() != from.Version.NextLine() {
		return
	}
	builds := s.minor(wanted).builds(wanted)
	if len(builds) > 1 {
		typed := s.query.d.Read(s.query.move.To.Text)
		listed := slices.ContainsFunc(builds, func(found *release) bool { return found.Version == typed.Version })
		if typed.Precision == version.Full && listed && s.offer(typed.Version) {
			return
		}
	}
	s.offerNewest(builds)
}

func (s *suggester) offerMinor(minor shelf) {
	if len(minor) > 0 && (len(s.query.apis) == 0 || s.query.curedBy(minor[0].Version)) {
		s.offerNewest(minor)
	}
}

// curedBy reports whether the query's APIs are better off with v's minor. One
// beyond the API table is never refused, but neither is it a cure.
func (q *query) curedBy(v version.Version) bool {
	return q.startsWith(v) && (apis.Covers(int(v.Major), int(v.Minor)) || q.startsWith(q.move.To.Version))
}

func (s *suggester) offerNewest(releases shelf) {
	for _, found := range slices.Backward(releases[max(0, len(releases)-maxPatchesTried):]) {
		if len(s.found) == maxSuggestions || s.offer(found.Version) {
			return
		}
	}
}

// offerNearest starts at a minor, works outwards, and prefers the newer of two.
func (s *suggester) offerNearest(wanted version.Version) {
	newer, _ := s.search(wanted)
	older, rank := newer-1, minorRank(wanted)
	for range maxMinorsTried {
		hasOlder, hasNewer := older >= 0, newer < len(s.minors)
		switch {
		case len(s.found) == maxSuggestions || !hasOlder && !hasNewer:
			return
		case hasNewer && (!hasOlder || minorRank(s.minors[newer][0].Version)-rank <= rank-minorRank(s.minors[older][0].Version)):
			s.offerMinor(s.minors[newer])
			newer++
		default:
			s.offerMinor(s.minors[older])
			older--
		}
	}
}

func minorRank(v version.Version) uint64 { return uint64(v.Major)<<32 | uint64(v.Minor) }

// offer adds v if it suits the query, and reports whether it is now suggested.
func (s *suggester) offer(v version.Version) bool {
	if slices.Contains(s.found, v) {
		return true
	}
	asked := &s.query.move.To
	refused := asked.Precision == version.Full && v == asked.Version && s.query.spelledRight()
	if refused || !s.query.admits(v) {
		return false
	}
	s.found = append(s.found, v)
	return true
}

// spelledRight reports whether the version in question is spelled right, so that
// suggesting it would only repeat it.
func (q *query) spelledRight() bool {
	asked := &q.move.To
	return asked.Text == q.d.Version.Write(asked.Version) && !q.target.lone() || asked.Text == q.d.Tag.Write(asked.Version)
}
