package resolver

import (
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
func (q *query) suggest(c *catalog) []version.Version {
	s := suggester{query: q, shelf: c.advised, found: make([]version.Version, 0, maxSuggestions)}
	if len(s.shelf) == 0 {
		return nil
	}
	wanted := s.shelf.newest().Version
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
		s.offerLine(lines[0])
		s.offerLine(lines[1])
		return s.found
	}
	s.offerLine(wanted)
	s.offerNearest(wanted)
	return s.found
}

type suggester struct {
	query *query
	shelf shelf
	found []version.Version
}

// offerSameCore offers the version itself if it is listed, else its newest build.
func (s *suggester) offerSameCore(wanted version.Version) {
	if from := &s.query.move.From; from.Precision != version.Unreadable && wanted.Line() != from.Version.Line() && wanted.Line() != from.Version.NextLine() {
		return
	}
	builds := s.shelf.builds(wanted)
	if len(builds) > 1 {
		typed := s.query.d.Read(s.query.move.To.Text)
		listed := slices.ContainsFunc(builds, func(found *release) bool { return found.Version == typed.Version })
		if typed.Precision == version.Full && listed && s.offer(typed.Version) {
			return
		}
	}
	s.offerNewest(builds)
}

func (s *suggester) offerLine(line version.Version) {
	// A release beyond the API table is never refused, but neither is it a cure.
	untested := !apis.Covers(int(line.Major), int(line.Minor)) && !s.query.startsWith(s.query.move.To.Version)
	if !untested && s.query.startsWith(line) {
		s.offerNewest(s.shelf.line(line))
	}
}

func (s *suggester) offerNewest(releases shelf) {
	for _, found := range slices.Backward(releases[max(0, len(releases)-maxPatchesTried):]) {
		if len(s.found) == maxSuggestions || s.offer(found.Version) {
			return
		}
	}
}

// offerNearest works outwards from a minor, and prefers the newer of two.
func (s *suggester) offerNearest(wanted version.Version) {
	older, newer := s.shelf.below(wanted.Line())-1, s.shelf.below(wanted.NextLine())
	for range maxMinorsTried {
		hasOlder, hasNewer := older >= 0, newer < len(s.shelf)
		switch {
		case len(s.found) == maxSuggestions || !hasOlder && !hasNewer:
			return
		case hasNewer && (!hasOlder || minorRank(s.shelf[newer].Version)-minorRank(wanted) <= minorRank(wanted)-minorRank(s.shelf[older].Version)):
			s.offerLine(s.shelf[newer].Version)
			newer = s.shelf.below(s.shelf[newer].NextLine())
		default:
			s.offerLine(s.shelf[older].Version)
			older = s.shelf.below(s.shelf[older].Line()) - 1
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
