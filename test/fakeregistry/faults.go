package fakeregistry

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"time"
)

// Down drops the connection without a reply.
func Down() Trait {
	return Answer(func(http.ResponseWriter, *Request) { panic(http.ErrAbortHandler) })
}

// Hang sends nothing until the client leaves.
func Hang() Trait {
	return Answer(func(_ http.ResponseWriter, r *Request) { <-r.Context().Done() })
}

// Slow waits before each reply.
func Slow(delay time.Duration) Trait {
	return before(func(_ http.ResponseWriter, r *Request) {
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
	})
}

// Fail answers with a registry's error document.
func Fail(status int, code string) Trait {
	return Answer(func(w http.ResponseWriter, _ *Request) { writeError(w, status, code) })
}

// Unavailable answers 503.
func Unavailable() Trait { return Fail(http.StatusServiceUnavailable, "UNAVAILABLE") }

// Throttle answers 429. retryAfter is the header's text: seconds, a date, or
// empty for no header.
func Throttle(retryAfter string) Trait {
	return Answer(func(w http.ResponseWriter, _ *Request) {
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		writeError(w, http.StatusTooManyRequests, "TOOMANYREQUESTS")
	})
}

// CutOff sends the headers and half of the body, then drops the connection.
func CutOff() Trait { return halfThen(func(*Request) { panic(http.ErrAbortHandler) }) }

// Stall sends the headers and half of the body, then nothing more.
func Stall() Trait { return halfThen(func(r *Request) { <-r.Context().Done() }) }

// Truncated sends half of the body as if it were all of it, as a proxy may when
// its backend dies.
func Truncated() Trait { return halfThen(func(*Request) {}) }

// halfThen declares no length, so only end tells a client that more was to come.
func halfThen(end func(*Request)) Trait {
	return func(_ *Registry, next Handler) Handler {
		return func(w http.ResponseWriter, r *Request) {
			whole := httptest.NewRecorder()
			next(whole, r)
			maps.Copy(w.Header(), whole.Header())
			w.Header().Del("Content-Length")
			w.WriteHeader(whole.Code)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
			_ = http.NewResponseController(w).Flush()
			end(r)
		}
	}
}
