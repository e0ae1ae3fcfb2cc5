package cache

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

type slot[V any] struct {
	entry Entry[V]
	size  int
	// usedAt is the tier's count of additions when the slot was last moved up.
	usedAt uint64
}

// tier is an LRU that is bounded by the sum of its slots' sizes.
type tier[K comparable, V any] struct {
	lru          *simplelru.LRU[K, *slot[V]]
	used, budget int
	additions    uint64
}

func newTier[K comparable, V any](budget int) *tier[K, V] {
	t := &tier[K, V]{budget: budget}
	// NewLRU fails only for a size below one.
	t.lru, _ = simplelru.NewLRU(math.MaxInt, func(_ K, evicted *slot[V]) { t.used -= evicted.size })
	return t
}

// get returns a key's slot, or nil. Only an addition evicts, so between two of
// them a slot is moved up once, and the reads that follow write nothing.
func (t *tier[K, V]) get(key K) *slot[V] {
	held, ok := t.lru.Peek(key)
	if ok && held.usedAt != t.additions {
		held.usedAt = t.additions
		t.lru.Get(key)
	}
	return held
}

// add stores a slot under a key that the tier does not hold. The newest slot
// stays even if it alone is over budget, since its callers have yet to read it.
func (t *tier[K, V]) add(key K, held *slot[V]) {
	t.additions++
	t.lru.Add(key, held)
	t.used += held.size
	for t.used > t.budget && t.lru.Len() > 1 {
		t.lru.RemoveOldest()
	}
}
