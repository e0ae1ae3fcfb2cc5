package registry

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"strings"
)

var tagSeed = maphash.MakeSeed()

// Tags is a set of tags. It keeps them in one buffer, which for real lists takes
// a third of the size of a map and has no pointers for the collector to follow.
// The zero value is empty, and a set that is no longer added to is safe for
// concurrent use.
type Tags struct {
	// text holds each tag after a byte that gives its length.
	text strings.Builder
	// table is a hash table with linear probing.
	table           []family
	count, families int
	sum             uint64
}

// family holds the tags that differ only in their last four bits, as v1.33.0 to
// v1.33.9 do. The releases in use thus share a few slots, which stay in the
// processor's cache.
type family struct {
	// first is the offset in text of one of the tags. It is zero in an empty slot.
	first uint32
	// endings has a bit for each of the tags.
	endings uint16
}

// kinship splits a tag into what its family shares and its own bit.
func kinship(tag string) (stem string, high byte, ending uint16) {
	last := len(tag) - 1
	return tag[:last], tag[last] >> 4, 1 << (tag[last] & 0xF)
}

// Len returns the number of tags.
func (t *Tags) Len() int { return t.count }

// Bytes returns the memory that the set takes.
func (t *Tags) Bytes() int { return t.text.Cap() + 8*len(t.table) }

// Fingerprint is equal, within one process, for sets that hold the same tags.
func (t *Tags) Fingerprint() uint64 { return t.sum }

// Has reports whether the set holds tag.
func (t *Tags) Has(tag string) bool {
	if t.count == 0 || tag == "" {
		return false
	}
	slot, ending := t.find(tag)
	return slot.endings&ending != 0
}

// All yields the tags in the order in which they were added.
func (t *Tags) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for offset := 1; offset < t.text.Len(); {
			tag := t.at(uint32(offset))
			if !yield(tag) {
				return
			}
			offset += len(tag) + 1
		}
	}
}

// add inserts a valid tag, and reports whether it was new.
func (t *Tags) add(tag string) bool {
	if 4*(t.families+1) > 3*len(t.table) {
		t.grow()
	}
	slot, ending := t.find(tag)
	if slot.endings&ending != 0 {
		return false
	}
	t.text.WriteByte(byte(len(tag))) //nolint:gosec // a valid tag has at most 128 bytes
	if slot.first == 0 {
		slot.first = uint32(t.text.Len()) //nolint:gosec // a list is far below 4 GiB
		t.families++
	}
	slot.endings |= ending
	t.text.WriteString(tag)
	t.count++
	t.sum += maphash.String(tagSeed, tag)
	return true
}

func (t *Tags) grow() {
	old := t.table
	t.table = make([]family, 1<<max(4, bits.Len(uint(len(old)))))
	for _, f := range old {
		if f.first != 0 {
			slot, _ := t.find(t.at(f.first))
			*slot = f
		}
	}
}

// find returns the slot of a tag's family, or else the empty one where that
// belongs, and the tag's bit in it.
func (t *Tags) find(tag string) (*family, uint16) {
	stem, high, ending := kinship(tag)
	mask := uint64(len(t.table)) - 1
	for i := maphash.String(tagSeed, stem) + uint64(high); ; i++ {
		slot := &t.table[i&mask]
		if slot.first == 0 {
			return slot, ending
		}
		if otherStem, otherHigh, _ := kinship(t.at(slot.first)); otherHigh == high && otherStem == stem {
			return slot, ending
		}
	}
}

func (t *Tags) at(offset uint32) string {
	text := t.text.String()
	return text[offset : offset+uint32(text[offset-1])]
}
