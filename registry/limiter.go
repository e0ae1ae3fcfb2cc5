package registry

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// Lane says on whose behalf a request is sent. Each lane has its own share of a
// host's limits, so that none can starve another.
type Lane int

// The lanes.
const (
	// Lookup serves callers of the API, who can make up any version.
	Lookup Lane = iota
	// Admission serves the webhook.
	Admission
	// Refresh renews what is configured or known to exist.
	Refresh
	laneCount
)

const (
	// With bursts, the default stays below the 2,490 requests in 30 s that
	// registry.k8s.io takes from one address.
	defaultRequestsPerSecond = 60
	burstSeconds             = 10
	defaultConcurrency       = 32
	minConcurrency           = 4
)

// shares gives each lane its part of the host's rate and concurrency, and the
// longest queue that it joins. Past that, a refusal now beats a timeout later.
var shares = [laneCount]struct {
	rate, slots float64
	queue       time.Duration
}{
	Lookup:    {4. / 6, 2. / 4, time.Second},
	Admission: {1. / 6, 1. / 4, 5 * time.Second},
	Refresh:   {1. / 6, 1. / 4, 30 * time.Second},
}

type quota struct {
	requestsPerSecond float64
	concurrency       int
}

// limiter keeps the requests to one host within its quota.
type limiter struct {
	quota   quota
	refusal *Error
	buckets [laneCount]*rate.Limiter
	slots   [laneCount]chan struct{}
}

func newLimiter(host string, q quota) *limiter {
	l := &limiter{quota: q, refusal: failure(answer.RateLimited, "tagprobe is at its own limit of requests to %s", host)}
	l.refusal.Local = true
	for lane, share := range shares {
		perSecond := q.requestsPerSecond * share.rate
		l.buckets[lane] = rate.NewLimiter(rate.Limit(perSecond), max(1, int(min(perSecond*burstSeconds, 1e9))))
		l.slots[lane] = make(chan struct{}, int(float64(q.concurrency)*share.slots))
	}
	return l
}

// bucket returns the bucket that lane draws on, or nil if its queue is too
// long. A lane that has used up its share borrows what lookups leave unused.
func (l *limiter) bucket(lane Lane) *rate.Limiter {
	bucket := l.buckets[lane]
	if bucket.Tokens() < 1 && l.buckets[Lookup].Tokens() >= 1 {
		bucket = l.buckets[Lookup]
	}
	if -bucket.Tokens() > float64(bucket.Limit())*shares[lane].queue.Seconds() {
		return nil
	}
	return bucket
}

// acquire waits for the right to send one request. Call release when it ends.
func (l *limiter) acquire(ctx context.Context, lane Lane) (release func(), err *Error) {
	bucket := l.bucket(lane)
	if bucket == nil || bucket.Wait(ctx) != nil {
		return nil, l.refusal
	}
	select {
	case l.slots[lane] <- struct{}{}:
		return func() { <-l.slots[lane] }, nil
	case <-ctx.Done():
		return nil, l.refusal
	}
}
