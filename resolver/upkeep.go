package resolver

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
)

// Pin is a version on a distribution's watch list.
type Pin struct{ Distribution, Version string }

type watchList struct {
	mu        sync.Mutex
	available map[Pin]bool
}

// Watched returns whether each watched version was there when that was last
// known. A version has no entry until it first is.
func (r *Resolver) Watched() map[Pin]bool {
	r.watched.mu.Lock()
	defer r.watched.mu.Unlock()
	return maps.Clone(r.watched.available)
}

// Inherit takes over what the resolver of an earlier configuration knew of the
// versions that are still watched, or a reload in an outage would end their alerts.
func (r *Resolver) Inherit(earlier *Resolver) {
	for pin, available := range earlier.Watched() {
		if d := r.distributions.Get(pin.Distribution); d != nil && slices.Contains(d.Watch, pin.Version) {
			r.watched.set(pin, available)
		}
	}
}

// Warm waits until the configured distributions are listed or cannot be, or ctx ends.
func (r *Resolver) Warm(ctx context.Context) {
	r.refresh(ctx)
	in := r.inquire(ctx, registry.Refresh)
	for d, t := range r.defaults {
		if d.Configured {
			r.browse(ctx, &in, t, evidence.Hint)
		}
	}
}

// Maintain keeps the lists of the configured distributions fresh, and rechecks
// the watched versions, until ctx ends.
func (r *Resolver) Maintain(ctx context.Context) {
	var watching sync.WaitGroup
	watching.Go(func() { r.repeat(ctx, r.watch) })
	r.repeat(ctx, r.refresh)
	watching.Wait()
}

func (r *Resolver) repeat(ctx context.Context, round func(context.Context)) {
	ticker := time.NewTicker(min(max(r.terms.TTL/10, 10*time.Millisecond), time.Second))
	defer ticker.Stop()
	for {
		round(ctx)
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (r *Resolver) refresh(ctx context.Context) {
	in := r.inquire(ctx, registry.Refresh)
	for _, source := range r.maintained() {
		in.Refresh(source)
	}
}

// maintained returns the sources of the configured distributions.
func (r *Resolver) maintained() (sources []*evidence.Source) {
	for _, d := range r.distributions.All {
		for i := range r.defaults[d].images {
			image := &r.defaults[d].images[i]
			for _, source := range []*evidence.Source{image.source, image.upstream} {
				if d.Configured && source != nil {
					sources = append(sources, source)
				}
			}
		}
	}
	return sources
}

// watch first starts every load that it lacks, and then waits for them.
func (r *Resolver) watch(ctx context.Context) {
	patient := r.inquire(ctx, registry.Refresh)
	for _, in := range [...]evidence.Inquiry{patient.Hurried(), patient} {
		for _, d := range r.distributions.All {
			for _, text := range d.Watch {
				q := query{d: d, target: r.defaults[d], platforms: d.Platforms, allowMinor: d.AllowMinor}
				q.move.To = d.Read(text)
				if verdict := r.check(ctx, &in, q).Verdict; verdict != answer.Unknown {
					r.watched.set(Pin{d.Name, text}, verdict == answer.Exists)
				}
			}
		}
	}
}

func (w *watchList) set(pin Pin, available bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.available == nil {
		w.available = map[Pin]bool{}
	}
	w.available[pin] = available
}
