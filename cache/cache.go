// Package cache is a bounded cache whose values are loaded in the background,
// once for all callers, and kept past their expiry so that they can be served
// stale. Nothing in it blocks: callers read an [Entry], start a load if they
// need one, and wait on a [Signal] for as long as they care to.
package cache

import (
	"errors"
	"sync"
	"time"
)

// ErrBusy is returned by [Cache.Load] when too many loads are running.
var ErrBusy = errors.New("too many loads are pending")

// Limits bounds a [Cache].
type Limits struct {
	// Ordinary and Protected are the budgets of the two tiers, in the unit of
	// [Item.Size]. An item only ever evicts items of its own tier.
	Ordinary, Protected int
	// Loads caps the running loads. The last quarter is kept for urgent ones.
	Loads int
	// FailureSize is what a failure with no value counts against Ordinary.
	FailureSize int
}

// Item is the result of a load.
type Item[V any] struct {
	Value V
	// Size is what the value counts against its tier's budget.
	Size int
	// Protected puts the value out of the reach of ordinary ones.
	Protected bool
}

// Cache maps keys to entries. It is safe for concurrent use. Values are shared
// among callers, who must not change them.
type Cache[K comparable, V any] struct {
	limits Limits
	loaded *Signal

	mu                  sync.Mutex // guards the fields below
	ordinary, protected *tier[K, V]
	loading             map[K]time.Time
}

// New returns an empty cache that raises loaded whenever a load ends.
func New[K comparable, V any](limits Limits, loaded *Signal) *Cache[K, V] {
	return &Cache[K, V]{
		limits:    limits,
		loaded:    loaded,
		ordinary:  newTier[K, V](limits.Ordinary),
		protected: newTier[K, V](limits.Protected),
		loading:   map[K]time.Time{},
	}
}

// Get returns what is known about key, which is the zero Entry if nothing is.
func (c *Cache[K, V]) Get(key K) (entry Entry[V]) {
	c.mu.Lock()
	if held := c.find(key); held != nil {
		entry = held.entry
	}
	if len(c.loading) > 0 {
		entry.LoadingSince = c.loading[key]
	}
	c.mu.Unlock()
	return entry
}

// Load runs load in the background and stores its result under key. A failure
// is recorded beside the last value and never replaces it.
//
// Seen is the entry that led the caller to load. Nothing is started if a load
// is running or one has ended since: two callers can both read an empty entry,
// and the first one's load can end before the second one gets here.
func (c *Cache[K, V]) Load(key K, seen Entry[V], urgent bool, load func() (Item[V], error)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, running := c.loading[key]; running {
		return nil
	}
	if held := c.find(key); held != nil && held.entry.newerThan(&seen) {
		return nil
	}
	limit := c.limits.Loads
	if !urgent {
		limit -= limit / 4
	}
	if len(c.loading) >= limit {
		return ErrBusy
	}
	began := time.Now()
	c.loading[key] = began
	go func() {
		item, err := load()
		c.finish(key, began, item, err)
		c.loaded.Raise()
	}()
	return nil
}

// Put stores a value that was computed without a load.
func (c *Cache[K, V]) Put(key K, item Item[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store(key, time.Now(), item)
}

func (c *Cache[K, V]) finish(key K, began time.Time, item Item[V], err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.loading, key)
	if err == nil {
		c.store(key, began, item)
		return
	}
	held := c.find(key)
	if held == nil {
		held = &slot[V]{size: c.limits.FailureSize}
		c.ordinary.add(key, held)
	}
	held.entry.Err, held.entry.FailedAt = err, time.Now()
}

func (c *Cache[K, V]) store(key K, at time.Time, item Item[V]) {
	c.ordinary.lru.Remove(key)
	c.protected.lru.Remove(key)
	home := c.ordinary
	if item.Protected {
		home = c.protected
	}
	home.add(key, &slot[V]{entry: Entry[V]{Value: item.Value, At: at}, size: item.Size})
}

func (c *Cache[K, V]) find(key K) *slot[V] {
	if held := c.protected.get(key); held != nil {
		return held
	}
	return c.ordinary.get(key)
}
