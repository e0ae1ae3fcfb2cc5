// Package fakeregistry is an in-memory image registry that can misbehave as real
// ones do. It serves the pull and tag listing routes of the OCI distribution API.
//
// [New] alone gives a registry that follows the specification. Each [Trait]
// changes one habit, and personalities such as [Harbor] are sets of traits:
//
//	reg := fakeregistry.New(fakeregistry.Harbor())
//	reg.Push("k8s/kube-apiserver", "v1.33.4")
//	reg.SetFault(fakeregistry.Hang())
//
// The personalities follow vendors' source, documentation and users' reports.
// They are stand-ins, not recordings.
package fakeregistry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
)

// Handler answers one parsed request.
type Handler func(http.ResponseWriter, *Request)

// Trait wraps a registry's handler to change one habit.
type Trait func(reg *Registry, next Handler) Handler

// Registry is an [http.Handler] and, for tests without a socket, an
// [http.RoundTripper]. All its methods are safe for concurrent use.
type Registry struct {
	healthy Handler
	current atomic.Pointer[Handler] // healthy, behind any fault.

	mu           sync.RWMutex // Guards the fields below.
	repositories map[string]*repository
	login        Login
	tokenEpoch   int
	records      []Record
	counts       map[Route]int
}

// New returns an empty registry. The first trait sees a request first.
func New(traits ...Trait) *Registry {
	reg := &Registry{repositories: map[string]*repository{}, counts: map[Route]int{}, login: DefaultLogin}
	reg.healthy = Compose(traits...)(reg, reg.serve)
	reg.Recover()
	return reg
}

// SetFault puts a trait in front of all others, in place of any earlier fault.
// Requests under way are not affected.
func (reg *Registry) SetFault(fault Trait) {
	handler := fault(reg, reg.healthy)
	reg.current.Store(&handler)
}

// Recover ends the fault.
func (reg *Registry) Recover() { reg.current.Store(&reg.healthy) }

// ServeHTTP records and answers a request. Traits that drop the connection panic
// with [http.ErrAbortHandler], as net/http expects.
func (reg *Registry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := parseRequest(r)
	reg.record(req)
	w.Header().Set(versionHeader, "registry/2.0")
	(*reg.current.Load())(w, req)
}

// RoundTrip answers in memory, whatever the host. A dropped connection is
// [syscall.ECONNRESET].
func (reg *Registry) RoundTrip(r *http.Request) (resp *http.Response, err error) {
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // A panic value, never wrapped.
			resp, err = nil, fmt.Errorf("fake registry: %w", syscall.ECONNRESET)
		} else if cause != nil {
			panic(cause)
		}
	}()
	recorder := httptest.NewRecorder()
	reg.ServeHTTP(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	resp = recorder.Result()
	resp.Request = r
	if r.Method == http.MethodHead {
		resp.Body = http.NoBody
	}
	return resp, nil
}

// Compose joins traits into one. The first sees a request first.
func Compose(traits ...Trait) Trait {
	return func(reg *Registry, next Handler) Handler {
		for _, trait := range slices.Backward(traits) {
			next = trait(reg, next)
		}
		return next
	}
}

// When applies a trait to the requests that match.
func When(match func(*Registry, *Request) bool, trait Trait) Trait {
	return func(reg *Registry, next Handler) Handler {
		changed := trait(reg, next)
		return func(w http.ResponseWriter, r *Request) {
			if match(reg, r) {
				changed(w, r)
			} else {
				next(w, r)
			}
		}
	}
}

// On applies a trait to one route.
func On(route Route, trait Trait) Trait {
	return When(func(_ *Registry, r *Request) bool { return r.Route == route }, trait)
}

// Answer is the trait of answering every request with handler.
func Answer(handler Handler) Trait {
	return func(*Registry, Handler) Handler { return handler }
}

// before is the trait of running change ahead of the usual answer.
func before(change func(http.ResponseWriter, *Request)) Trait {
	return func(_ *Registry, next Handler) Handler {
		return func(w http.ResponseWriter, r *Request) {
			change(w, r)
			next(w, r)
		}
	}
}
