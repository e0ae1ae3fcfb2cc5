package resolver

import "strings"

const (
	slabBytes = 4 << 10
	// slabReserve holds a usual message. A longer one makes the slab grow.
	slabReserve = 512
)

// slab cuts many short strings from one allocation. It only ever appends, so
// they stay valid for good, and each keeps its few kilobytes alive.
type slab struct {
	text  strings.Builder
	start int
}

// begin starts a string, and drops one that was begun and not ended.
func (s *slab) begin() {
	if s.text.Cap() == 0 || s.text.Len() > slabBytes-slabReserve {
		s.text.Reset()
		s.text.Grow(slabBytes)
	}
	s.start = s.text.Len()
}

func (s *slab) write(words ...string) {
	for _, word := range words {
		s.text.WriteString(word)
	}
}

// end returns what was written since begin.
func (s *slab) end() string { return s.text.String()[s.start:] }

// join returns words as one string.
func (s *slab) join(words ...string) string {
	s.begin()
	s.write(words...)
	return s.end()
}
