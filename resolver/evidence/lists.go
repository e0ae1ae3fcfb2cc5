package evidence

import (
	"cmp"
	"context"
	"time"

	"github.com/tagprobe/tagprobe/registry"
)

// listRetry is how soon a list is asked for again while its host is out.
const listRetry = 2 * time.Second

// Listing is what the endpoints of one source list.
type Listing struct {
	// Lists holds one list for each endpoint that has a usable one.
	Lists []*registry.List
	// Stale says that one of them has expired and cannot be renewed.
	Stale bool
	// Failure is why some endpoint has no fresh list, or nil.
	Failure *registry.Error
}

// Has reports whether any endpoint lists tag.
func (l *Listing) Has(tag string) bool {
	for _, list := range l.Lists {
		if list.Tags.Has(tag) {
			return true
		}
	}
	return false
}

// Partial says why the source is known to hold more than is listed, if it is.
func (l *Listing) Partial() string {
	for _, list := range l.Lists {
		if list.Partial != "" {
			return list.Partial
		}
	}
	if l.Failure != nil && !l.Stale {
		return l.Failure.Detail
	}
	return ""
}

// Need says what a list is wanted for.
type Need int

// The needs.
const (
	// Hint is for suggestions, which do not wait for a list that failed before.
	Hint Need = iota
	// Presence is for an answer that is taken from the list.
	Presence
	// Absence is for an answer that rests on what the list lacks.
	Absence
)

// List fills listings with what each source lists. A nil source lists nothing.
func (in *Inquiry) List(ctx context.Context, sources []*Source, need Need, listings []Listing) {
	room := make([]*registry.List, len(sources)) // for one endpoint each, which is usual
	in.settle(ctx, func() {
		for i, source := range sources {
			listings[i] = Listing{Lists: room[i : i : i+1]}
			if source == nil {
				continue
			}
			for _, e := range source.Endpoints {
				in.addList(source, e, need, &listings[i])
			}
		}
	})
}

// Refresh starts to renew those lists of a source that are due.
func (in *Inquiry) Refresh(source *Source) {
	for _, e := range source.Endpoints {
		entry := in.store.lists.Get(e.ID())
		_ = in.renewList(source, e, &entry, in.terms.TTL) // the next call tries again
	}
}

func (in *Inquiry) addList(source *Source, e *registry.Endpoint, need Need, listing *Listing) {
	life := in.terms.TTL
	if need == Absence {
		life = min(life, in.terms.MissTTL)
	}
	entry := in.store.lists.Get(e.ID())
	failure := in.renewList(source, e, &entry, life)
	if entry.Loaded() && entry.Value.NoRepository {
		life = min(life, in.terms.MissTTL)
	}
	if !entry.Within(life, in.began) {
		if failure == nil && (need != Hint || entry.Err == nil) && in.awaits(e, entry.LoadingSince) {
			return
		}
		failure = in.blame(e, &entry, cmp.Or(failure, e.Late()))
		listing.Failure = cmp.Or(listing.Failure, failure)
		if need != Presence || failure.Local || failure.OverLimit || !entry.Within(in.terms.MaxStale, in.began) {
			return
		}
		listing.Stale = true
	}
	listing.Lists = append(listing.Lists, entry.Value)
}

// renewList starts a load if the entry is due, and updates it to say so. It
// returns why none could be started.
func (in *Inquiry) renewList(source *Source, e *registry.Endpoint, entry *listEntry, life time.Duration) *registry.Error {
	if entry.Loaded() && (entry.Value.NoRepository || entry.Value.Interrupted) {
		life = min(life, in.terms.MissTTL)
	}
	if !entry.Due(life, in.began) {
		return nil
	}
	if err := heldFailure(in, e, entry, in.listHold); err != nil {
		return err
	}
	lane := in.lane
	if source.Configured {
		lane = registry.Refresh
	}
	keep := entry.Within(in.terms.TTL, in.began) && !entry.Value.Interrupted
	if err := in.store.loadList(source, e, lane, entry, keep); err != nil {
		return err
	}
	entry.LoadingSince = in.now
	return nil
}

func (in *Inquiry) listHold(err *registry.Error) time.Duration {
	switch {
	case err.OverLimit:
		return in.terms.TTL
	case err.Transient():
		return min(listRetry, in.terms.MissTTL)
	default:
		return in.terms.MissTTL
	}
}
