package soak_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
)

// state is how the registry behaves.
type state string

const (
	healthy   state = "healthy"
	slowed    state = "slowed"
	throttled state = "throttled"
	stopped   state = "stopped"
)

// slowness is so far past the deadline that an answer which waited it out is
// late on any machine.
const slowness = 4 * deadline

// flakyRegistry is a docker-registry behind a proxy that adds the faults.
type flakyRegistry struct {
	registry *harness.Registry
	front    *httptest.Server
	state    atomic.Value
	// failingSince is when the present run of faults began, and nil while healthy.
	failingSince atomic.Pointer[time.Time]
}

func startFlakyRegistry(t *testing.T) *flakyRegistry {
	t.Helper()
	f := &flakyRegistry{registry: harness.StartMirror(t, harness.KamajiImages...)}
	f.state.Store(healthy)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: f.registry.Host})
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	f.front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch f.now() {
		case throttled:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case slowed:
			select {
			case <-r.Context().Done():
			case <-time.After(slowness):
				proxy.ServeHTTP(w, r)
			}
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(f.front.Close)
	return f
}

func (f *flakyRegistry) host() string { return f.front.Listener.Addr().String() }

func (f *flakyRegistry) now() state { return f.state.Load().(state) }

// failingBefore reports whether the registry has been failing since before a time.
func (f *flakyRegistry) failingBefore(t time.Time) bool {
	since := f.failingSince.Load()
	return since != nil && since.Before(t)
}

func (f *flakyRegistry) become(t *testing.T, next state) {
	t.Helper()
	if next == healthy {
		f.failingSince.Store(nil)
	} else {
		f.failingSince.CompareAndSwap(nil, new(time.Now()))
	}
	if f.state.Swap(next) == stopped {
		f.registry.Start(t)
	}
	if next == stopped {
		f.registry.Stop()
		f.front.CloseClientConnections()
	}
}
