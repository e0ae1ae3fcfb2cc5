package cache

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

type slot[V any] struct {
	entry Entry[V]
	size  int
}

// tier is an LRU that is bounded by the sum of its slots' sizes.
type tier[K comparable, V any] struct {
	lru          *simplelru.LRU[K, *slot[V]]
	used, budget int
}

func newTier[K comparable, V any](budget int) *tier[K, V] {
	t := &tier[K, V]{budget: budget}
	// NewLRU fails only for a size below one.
	t.lru, _ = simplelru.NewLRU(math.MaxInt, func(_ K, evicted *slot[V]) { t.used -= evicted.size })
	return t
}

// add stores a slot under a key that the tier does not hold. The newest slot
// stays even if it alone is over budget, since its callers have yet to read it.
func (t *tier[K, V]) add(key K, held *slot[V]) {
	t.lru.Add(key, held)
	t.used += held.size
	for t.used > t.budget && t.lru.Len() > 1 {
		t.lru.RemoveOldest()
	}
}
