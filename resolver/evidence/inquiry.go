package evidence

import (
	"context"
	"time"

	"github.com/tagprobe/tagprobe/cache"
	"github.com/tagprobe/tagprobe/registry"
)

// glance is how long a caller waits on a host that has long been silent.
const glance = 100 * time.Millisecond

// Terms says how long evidence is trusted and how long callers wait for it.
type Terms struct {
	cache.Config
	Timeout time.Duration
}

// Inquiry is one caller's search for evidence, under one deadline. It is not
// safe for concurrent use, but a copy is independent.
type Inquiry struct {
	store *Store
	terms *Terms
	lane  registry.Lane
	// Ages are taken at began, so that evidence cannot expire while it is awaited.
	began, deadline time.Time

	// The fields below describe the current look at the caches.
	now time.Time
	// wake is when to look again if no load ends first. It is zero if nothing is pending.
	wake time.Time
	// waited says that some look so far was not enough.
	waited bool
}

// Inquire starts an inquiry that ends by the timeout or by the deadline of ctx,
// less a margin in which to send the answer.
func (s *Store) Inquire(ctx context.Context, terms *Terms, lane registry.Lane) Inquiry {
	now := time.Now()
	budget := terms.Timeout
	if deadline, ok := ctx.Deadline(); ok {
		budget = min(budget, deadline.Sub(now))
	}
	budget -= min(budget/10, 100*time.Millisecond)
	return Inquiry{store: s, terms: terms, lane: lane, began: now, now: now, deadline: now.Add(budget)}
}

// Hurried returns a copy that starts the loads it lacks and waits for none.
func (in *Inquiry) Hurried() Inquiry {
	hurried := *in
	hurried.deadline = in.began
	return hurried
}

// Waited reports whether the inquiry waited for a registry, or would have with
// more time.
func (in *Inquiry) Waited() bool { return in.waited }

// settle calls look until it leaves nothing pending.
func (in *Inquiry) settle(ctx context.Context, look func()) {
	in.wake = time.Time{}
	if look(); in.wake.IsZero() {
		return
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		loaded := in.store.loaded.Next()
		in.now, in.wake = time.Now(), time.Time{}
		if look(); in.wake.IsZero() {
			return
		}
		timer.Reset(time.Until(in.wake))
		select {
		case <-loaded:
		case <-timer.C:
		case <-ctx.Done():
			in.deadline = in.now
		}
	}
}

// waitUntil reports whether there is time to wait for t, and if so arranges to
// look again by then.
func (in *Inquiry) waitUntil(t time.Time) bool {
	in.waited = in.waited || in.now.Before(t)
	if in.deadline.Before(t) {
		t = in.deadline
	}
	if !in.now.Before(t) {
		return false
	}
	if in.wake.IsZero() || t.Before(in.wake) {
		in.wake = t
	}
	return true
}

// awaits reports whether a load that began at since is worth waiting for. One
// that has outlasted two callers is not, nor is a host that has, so that an
// outage does not cost every caller a timeout.
func (in *Inquiry) awaits(e *registry.Endpoint, since time.Time) bool {
	patience := 2 * in.terms.Timeout
	if e.Silence() >= patience {
		patience = glance
	}
	return in.waitUntil(since.Add(patience))
}

// blame returns the cause behind a failure. A host that is out or slow soon has
// requests piling up against our own limits, and that refusal is then its doing.
func (in *Inquiry) blame(e *registry.Endpoint, list *listEntry, err *registry.Error) *registry.Error {
	if !err.Local {
		return err
	}
	if outage := e.Outage(); outage != nil {
		return outage
	}
	if slow := in.terms.Timeout / 2; max(e.Silence(), e.Latency()) >= slow || list.Loading() && in.now.Sub(list.LoadingSince) >= slow {
		return e.Late()
	}
	return err
}

// heldFailure returns the failure of an entry's last load if it is too recent
// to try again. A refusal by our own limits binds only those who waited for it.
func heldFailure[V any](in *Inquiry, e *registry.Endpoint, entry *cache.Entry[V], hold func(*registry.Error) time.Duration) *registry.Error {
	if entry.Err == nil {
		return nil
	}
	err, since := registry.Classify(e.Name().Host(), entry.Err), in.began
	if !err.Local {
		since = since.Add(-hold(err))
	}
	if !entry.FailedSince(since) {
		return nil
	}
	return err
}
