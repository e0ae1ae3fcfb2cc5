package registry

import (
	"sync"
	"sync/atomic"
)

// Hosts holds what must outlive a reload: each host's limits and health. The
// zero value is ready for concurrent use.
type Hosts struct {
	mu     sync.Mutex
	byName map[string]*host
}

type host struct {
	limiter atomic.Pointer[limiter]
	health  health
}

func (hs *Hosts) get(name string, q quota) *host {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h := hs.byName[name]
	if h == nil {
		h = &host{health: health{record: Health{Host: name}}}
		if hs.byName == nil {
			hs.byName = map[string]*host{}
		}
		hs.byName[name] = h
	}
	if current := h.limiter.Load(); current == nil || current.quota != q {
		h.limiter.Store(newLimiter(name, q))
	}
	return h
}
