package registry

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// After failuresToPause failures in a row, requests pause for a time that
	// doubles from minPause to maxPause. The cap bounds how late recovery is seen.
	failuresToPause = 3
	minPause        = 250 * time.Millisecond
	maxPause        = 2 * time.Second
	// maxRetryAfter caps the pause that a registry can ask for.
	maxRetryAfter = 30 * time.Second
	// silenceMemory is how long an unanswered request counts against a host
	// that is asked nothing more.
	silenceMemory = 10 * time.Second
)

// Health is the recent record of one host.
type Health struct {
	Host string
	// LastAnswer is when a request last got a usable reply. It is zero if none has.
	LastAnswer time.Time
	// Failure is the last failure, if no usable reply has come since.
	Failure *Error
}

// health tracks one host, so that callers need not each find out that it is
// down. It is safe for concurrent use.
type health struct {
	mu          sync.Mutex
	record      Health
	failures    int
	pausedUntil time.Time
	pauseCause  *Error
	// silentSince is when the oldest request since the last reply was sent, and
	// lastSent when the newest was.
	silentSince, lastSent time.Time
	// took is how long the last usable reply took.
	took time.Duration
}

// paused returns why no request may be sent now, or nil.
func (h *health) paused() *Error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Now().Before(h.pausedUntil) {
		return h.pauseCause
	}
	return nil
}

// silence returns for how long requests have gone without any reply.
func (h *health) silence() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.silentSince.IsZero() || time.Since(h.lastSent) > silenceMemory {
		return 0
	}
	return time.Since(h.silentSince)
}

func (h *health) latency() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.record.LastAnswer) > silenceMemory {
		return 0
	}
	return h.took
}

func (h *health) sent() {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	if h.silentSince.IsZero() || now.Sub(h.lastSent) > silenceMemory {
		h.silentSince = now
	}
	h.lastSent = now
}

// replied notes a reply of any status, and honours its Retry-After.
func (h *health) replied(response *http.Response) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.silentSince = time.Time{}
	status := response.StatusCode
	if status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable {
		return
	}
	if wait := retryAfter(response.Header.Get("Retry-After")); wait > 0 {
		h.pause(min(wait, maxRetryAfter), statusFailure(h.record.Host, status))
	}
}

// succeeded notes a usable reply, and reports whether it ended a run of failures.
func (h *health) succeeded(took time.Duration) (recovered bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	recovered, h.took = h.record.Failure != nil, took
	h.failures, h.record.Failure, h.record.LastAnswer = 0, nil, time.Now()
	return recovered
}

// failed notes a failure, and reports whether it began a run of them. Only a
// failure that is telling about the whole host can lead to a pause.
func (h *health) failed(err *Error, telling bool) (first bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	first = h.record.Failure == nil
	h.record.Failure = err
	if !telling {
		return first
	}
	h.failures++
	if h.failures >= failuresToPause || err.Status == http.StatusTooManyRequests {
		doublings := min(max(h.failures-failuresToPause, 0), 8)
		h.pause(jitter(min(minPause<<doublings, maxPause)), err)
	}
	return first
}

func (h *health) pause(wait time.Duration, cause *Error) {
	if until := time.Now().Add(wait); until.After(h.pausedUntil) {
		h.pausedUntil, h.pauseCause = until, cause
	}
}

func (h *health) snapshot() Health {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.record
}

// retryAfter reads seconds or a date. It returns zero for anything else.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

// jitter returns between half of wait and all of it, so that replicas spread out.
func jitter(wait time.Duration) time.Duration {
	return wait/2 + rand.N(wait/2) //nolint:gosec // timing, not a secret
}
