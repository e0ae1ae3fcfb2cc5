package registry

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"
	"unique"

	"go.uber.org/zap"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// Operation names a kind of request, for metrics.
type Operation string

// The operations.
const (
	OpList     Operation = "list"
	OpManifest Operation = "manifest"
	OpConfig   Operation = "config"
	OpPing     Operation = "ping"
)

const (
	maxErrorBytes = 64 << 10
	retryPause    = 100 * time.Millisecond
)

// Endpoint is one repository at one host that a node would try. It is safe for
// concurrent use.
type Endpoint struct {
	name Name
	// namespace is the host that the node believes it pulls from, if another.
	namespace string
	id        EndpointID
	host      *host
	connector *connector
	session   session
}

// Name returns the repository's name at this host.
func (e *Endpoint) Name() Name { return e.name }

// EndpointID is equal for endpoints that are asked the same questions, also across
// configurations. As a map's key it costs no more than a pointer.
type EndpointID unique.Handle[string]

// ID returns the endpoint's identity.
func (e *Endpoint) ID() EndpointID { return e.id }

// PullThrough reports whether the endpoint is a proxy cache.
func (e *Endpoint) PullThrough() bool { return e.connector.settings.PullThrough }

// SharesSettings reports whether two endpoints are reached and entered alike.
func (e *Endpoint) SharesSettings(other *Endpoint) bool {
	return e.name.host == other.name.host && e.connector == other.connector
}

// Refusal returns the error that a request in lane would get at once, or nil.
func (e *Endpoint) Refusal(lane Lane) *Error {
	if err := e.host.health.paused(); err != nil {
		return err
	}
	if limiter := e.host.limiter.Load(); limiter.bucket(lane) == nil {
		return limiter.refusal
	}
	return nil
}

// Busy returns the error for a request that our own limits keep from being sent.
func (e *Endpoint) Busy() *Error { return e.host.limiter.Load().refusal }

// Late returns the error for a request that its caller can wait for no longer.
func (e *Endpoint) Late() *Error { return Classify(e.name.host, context.DeadlineExceeded) }

// Outage returns the host's last failure, if no answer has come since and the
// host as a whole seems to be out.
func (e *Endpoint) Outage() *Error {
	if err := e.host.health.snapshot().Failure; err != nil && err.Transient() {
		return err
	}
	return nil
}

// Latency returns how long the host took over its last answer, if that is recent.
func (e *Endpoint) Latency() time.Duration { return e.host.health.latency() }

// Silence returns for how long the host has left manifest requests unanswered.
func (e *Endpoint) Silence() time.Duration { return e.host.health.silence() }

func (e *Endpoint) url(suffix string, query url.Values) *url.URL {
	u := &url.URL{Scheme: "https", Host: e.name.apiHost(), Path: "/v2/" + e.name.path + suffix}
	if e.connector.settings.PlainHTTP {
		u.Scheme = "http"
	}
	if e.namespace != "" {
		if query == nil {
			query = url.Values{}
		}
		query.Set("ns", e.namespace)
	}
	u.RawQuery = query.Encode()
	return u
}

// call is one request.
type call struct {
	operation Operation
	lane      Lane
	method    string
	url       *url.URL
	accept    string
	// limit caps the body of a 200 reply, together with the bytes already spent.
	limit, spent int64
	// read interprets a whole reply. It returns nil if that was an answer.
	read func(*reply) *Error
}

// reply is a response whose body has been read.
type reply struct {
	status int
	header http.Header
	body   []byte
	// url is where the reply came from, after redirects.
	url *url.URL
}

// do sends a call, and a second time if it met a passing fault.
func (e *Endpoint) do(ctx context.Context, c *call) *Error {
	err := e.attempt(ctx, c)
	if err == nil || !err.Transient() || err.Reason == answer.Timeout || err.Reason == answer.RateLimited || e.host.health.paused() != nil {
		return err
	}
	select {
	case <-time.After(jitter(retryPause)):
		return e.attempt(ctx, c)
	case <-ctx.Done():
		return err
	}
}

func (e *Endpoint) attempt(ctx context.Context, c *call) *Error {
	if err := e.host.health.paused(); err != nil {
		return err
	}
	release, err := e.host.limiter.Load().acquire(ctx, c.lane)
	if err != nil {
		return err
	}
	defer release()
	if err := e.host.health.paused(); err != nil {
		return err // the host went down while this call was queued
	}
	began := time.Now()
	received, err := e.send(ctx, c)
	if err == nil {
		err = c.read(received)
	}
	if ctx.Err() != context.Canceled {
		e.record(c.operation, err, time.Since(began))
	}
	return err
}

func (e *Endpoint) send(ctx context.Context, c *call) (*reply, *Error) {
	// Each hop has its own timeout for headers. This one ends a body that drips.
	ctx, cancel := context.WithTimeout(ctx, 3*e.connector.options.ReplyTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, c.method, c.url.String(), nil)
	if err != nil {
		return nil, Classify(e.name.host, err)
	}
	request.Header.Set("Accept", c.accept)
	if c.operation == OpManifest {
		e.host.health.sent()
	}
	response, err := (&http.Client{Transport: &e.session}).Do(request)
	if err != nil {
		return nil, Classify(e.name.host, err)
	}
	e.host.health.replied(response)
	limit := c.limit - c.spent
	if response.StatusCode != http.StatusOK {
		limit = maxErrorBytes
	}
	body, cut, err := readBody(response, limit)
	switch {
	case cut && response.StatusCode == http.StatusOK:
		return nil, overLimit("the %s of %s takes more than %d MiB", c.operation, e.name, c.limit>>20)
	case err != nil:
		return nil, Classify(e.name.host, err)
	}
	return &reply{response.StatusCode, response.Header, body, response.Request.URL}, nil
}

// record reports the outcome of a request. Listing is optional, so a host that
// fails at it is not paused, nor marked as failing unless it is out altogether.
func (e *Endpoint) record(operation Operation, err *Error, took time.Duration) {
	options, health := e.connector.options, &e.host.health
	options.Observe(e.name.host, operation, err, took)
	switch {
	case err == nil:
		if health.succeeded(took) {
			options.Log.Info("registry answers again", zap.String("registry", e.name.host))
		}
	case operation != OpList || err.Transient() || err.Reason == answer.TLSError:
		telling := err.Transient() && (operation == OpManifest || err.Reason == answer.RateLimited)
		if health.failed(err, telling) {
			options.Log.Warn("registry is failing", zap.String("registry", e.name.host), zap.String("reason", string(err.Reason)), zap.Error(err))
		}
	}
}

// readBody reads and closes a body, and reports whether it was cut at limit.
func readBody(response *http.Response, limit int64) (body []byte, cut bool, err error) {
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, limit+1))
	return body, int64(len(body)) > limit, err
}
