package registry

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"strings"
)

var tagSeed = maphash.MakeSeed()

// Tags is a set of tags. It keeps them in one buffer, at a third of the size of
// a map and with no pointers for the collector to follow. The zero value is
// empty, and a set that is no longer added to is safe for concurrent use.
type Tags struct {
	// text holds each tag after a byte that gives its length.
	text strings.Builder
	// table is a hash table with linear probing. A slot holds the offset of a
	// tag in text, which is never zero.
	table []uint32
	count int
	sum   uint64
}

// Len returns the number of tags.
func (t *Tags) Len() int { return t.count }

// Bytes returns the memory that the set takes.
func (t *Tags) Bytes() int { return t.text.Cap() + 4*len(t.table) }

// Fingerprint is equal, within one process, for sets that hold the same tags.
func (t *Tags) Fingerprint() uint64 { return t.sum }

// Has reports whether the set holds tag.
func (t *Tags) Has(tag string) bool { return t.count > 0 && *t.slot(tag) != 0 }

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
	if 4*(t.count+1) > 3*len(t.table) {
		t.grow()
	}
	slot := t.slot(tag)
	if *slot != 0 {
		return false
	}
	t.text.WriteByte(byte(len(tag))) //nolint:gosec // a valid tag has at most 128 bytes
	*slot = uint32(t.text.Len())     //nolint:gosec // a list is far below 4 GiB
	t.text.WriteString(tag)
	t.count++
	t.sum += maphash.String(tagSeed, tag)
	return true
}

func (t *Tags) grow() {
	old := t.table
	t.table = make([]uint32, 1<<max(4, bits.Len(uint(len(old)))))
	for _, offset := range old {
		if offset != 0 {
			*t.slot(t.at(offset)) = offset
		}
	}
}

// slot returns the slot that holds tag, or else the empty one where it belongs.
func (t *Tags) slot(tag string) *uint32 {
	mask := uint64(len(t.table)) - 1
	for i := maphash.String(tagSeed, tag); ; i++ {
		if slot := &t.table[i&mask]; *slot == 0 || t.at(*slot) == tag {
			return slot
		}
	}
}

func (t *Tags) at(offset uint32) string {
	text := t.text.String()
	return text[offset : offset+uint32(text[offset-1])]
}
