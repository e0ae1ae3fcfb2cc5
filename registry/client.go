// Package registry is the only code that talks to image registries. It lists
// tags and fetches manifests, and is strict about one thing above all: only a
// registry's own not-found is absence, and anything else is an [Error].
//
// go-containerregistry provides names, credential formats and the token
// handshake. The requests are sent from here, because its client puts no bound
// on pages, redirects or bodies, and cannot tell whose 404 it was given.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
	"unique"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.uber.org/zap"
)

const (
	// maxEndpoints bounds the repositories whose tokens are kept.
	maxEndpoints        = 1024
	defaultReplyTimeout = 10 * time.Second
)

// Options is what a [Client] needs besides its configuration.
type Options struct {
	UserAgent string
	// ReplyTimeout bounds the wait for a connection and for a reply's headers.
	// Zero means ten seconds.
	ReplyTimeout time.Duration
	// Log is told when a host starts or stops failing. Nil means no log.
	Log *zap.Logger
	// Observe, if set, is told of each request. Err is nil for an answer.
	Observe func(host string, operation Operation, err *Error, took time.Duration)
	// Transport, if set, carries every request in place of the network.
	Transport http.RoundTripper
	// Hosts carries limits and health over from earlier clients. It may be nil.
	Hosts *Hosts
}

// Client finds the endpoints of repositories. It is safe for concurrent use.
type Client struct {
	options    Options
	rules      rules
	connectors map[*rule]*connector // the nil rule has the default settings
	endpoints  *lru.Cache[EndpointID, *Endpoint]
	hosts      sync.Map // the *host of every endpoint so far, by name
}

// New validates a configuration. It contacts nothing and reads no file.
func New(config Config, options Options) (*Client, error) {
	compiled, err := config.compile()
	if err != nil {
		return nil, err
	}
	options.Log = cmp.Or(options.Log, zap.NewNop())
	options.ReplyTimeout = cmp.Or(options.ReplyTimeout, defaultReplyTimeout)
	options.Hosts = cmp.Or(options.Hosts, &Hosts{})
	if options.Observe == nil {
		options.Observe = func(string, Operation, *Error, time.Duration) {}
	}
	c := &Client{options: options, rules: compiled}
	c.connectors = map[*rule]*connector{nil: {settings: &Settings{}, options: &c.options}}
	for _, r := range compiled {
		c.connectors[r] = &connector{key: r.key, settings: &r.Settings, options: &c.options}
	}
	c.endpoints, err = lru.New[EndpointID, *Endpoint](maxEndpoints)
	return c, err
}

// CheckFiles reports the configured certificates and secrets that are unreadable.
func (c *Client) CheckFiles(ctx context.Context) error {
	var errs []error
	for _, r := range c.rules {
		if _, err := c.connectors[r].current(); err != nil {
			errs = append(errs, fmt.Errorf("registries[%q]: %w; fix caFile, certFile or keyFile", r.key, err))
		}
		if err := r.Auth.checkFiles(ctx); err != nil {
			errs = append(errs, fmt.Errorf("registries[%q].auth: %w; mount the secret or fix its path", r.key, err))
		}
	}
	return errors.Join(errs...)
}

// Prefixes returns the keys of the configuration.
func (c *Client) Prefixes() []Name {
	prefixes := make([]Name, len(c.rules))
	for i, r := range c.rules {
		prefixes[i] = r.prefix
	}
	return prefixes
}

// Covers reports whether a key of the configuration allows the repository.
func (c *Client) Covers(repository Name) bool { return c.rules.find(repository) != nil }

// Endpoints returns what a node would try for a repository, in order: its
// mirrors, and then the repository itself unless fallback is off.
func (c *Client) Endpoints(repository Name) []*Endpoint {
	r := c.rules.find(repository)
	if r == nil {
		return []*Endpoint{c.endpoint(repository, repository)}
	}
	var endpoints []*Endpoint
	for _, mirror := range r.mirrors {
		endpoints = append(endpoints, c.endpoint(repository.moved(r.prefix, mirror), repository))
	}
	if r.fallsBack() {
		endpoints = append(endpoints, c.endpoint(repository, repository))
	}
	return endpoints
}

func (c *Client) endpoint(name, original Name) *Endpoint {
	e, id := &Endpoint{name: name, connector: c.connectors[c.rules.find(name)]}, name.String()
	if name.host != original.host {
		e.namespace = original.host
		id += "?ns=" + e.namespace
	}
	e.id = EndpointID(unique.Make(id))
	if known, ok := c.endpoints.Get(e.id); ok {
		return known
	}
	e.host, e.session.endpoint = c.options.Hosts.get(name.host, c.quota(name.host)), e
	c.hosts.Store(name.host, e.host)
	if known, ok, _ := c.endpoints.PeekOrAdd(e.id, e); ok {
		return known
	}
	return e
}

func (c *Client) quota(host string) quota {
	var q quota
	for _, r := range c.rules {
		if r.prefix.host == host {
			q.requestsPerSecond = lowestSet(q.requestsPerSecond, r.RequestsPerSecond)
			q.concurrency = lowestSet(q.concurrency, r.Concurrency)
		}
	}
	return quota{cmp.Or(q.requestsPerSecond, defaultRequestsPerSecond), cmp.Or(q.concurrency, defaultConcurrency)}
}

func lowestSet[N int | float64](a, b N) N { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// Health returns the record of each host that this client's endpoints are at.
func (c *Client) Health() []Health {
	var records []Health
	for _, known := range c.hosts.Range {
		records = append(records, known.(*host).health.snapshot())
	}
	slices.SortFunc(records, func(a, b Health) int { return cmp.Compare(a.Host, b.Host) })
	return records
}

// Close drops idle connections. Requests that are under way go on.
func (c *Client) Close() {
	for _, connector := range c.connectors {
		connector.close()
	}
}
