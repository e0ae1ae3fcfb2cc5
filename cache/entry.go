package cache

import "time"

// Entry is a snapshot of what a cache knows about one key. Lifetimes are given
// when it is read, so they can differ by value and change while the cache lives.
type Entry[V any] struct {
	Value V
	// At is when the load of Value began. It is zero if there is no value.
	At time.Time
	// Err is the failure of the last load, which ended at FailedAt. The next
	// success clears both.
	Err      error
	FailedAt time.Time
	// LoadingSince is when the running load began. It is zero if none runs.
	LoadingSince time.Time
}

// Loaded reports whether there is a value, of any age.
func (e *Entry[V]) Loaded() bool { return !e.At.IsZero() }

// Loading reports whether a load is running.
func (e *Entry[V]) Loading() bool { return !e.LoadingSince.IsZero() }

// Within reports whether there is a value that is younger than lifetime.
func (e *Entry[V]) Within(lifetime time.Duration, now time.Time) bool {
	return e.Loaded() && now.Sub(e.At) < lifetime
}

// Due reports whether to load now, so that the value is renewed before it
// expires: it is absent or in the last fifth of its life, and no load runs.
func (e *Entry[V]) Due(lifetime time.Duration, now time.Time) bool {
	return !e.Loading() && !e.Within(lifetime-lifetime/5, now)
}

// FailedSince reports whether the last load failed, at t or later.
func (e *Entry[V]) FailedSince(t time.Time) bool {
	return e.Err != nil && !e.FailedAt.Before(t)
}

func (e *Entry[V]) newerThan(other *Entry[V]) bool {
	return e.At.After(other.At) || e.FailedAt.After(other.FailedAt)
}
