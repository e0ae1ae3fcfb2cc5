// Package server serves tagprobe over HTTP: the lookup API, the admission webhook,
// Gatekeeper's external data, the status page, metrics and probes.
package server

import (
	"fmt"
	"sync/atomic"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/server/metrics"
	"github.com/tagprobe/tagprobe/server/reload"
)

// Backend answers requests under one configuration.
type Backend struct {
	Resolver *resolver.Resolver
	Reviewer *admission.Reviewer
}

// Options is what a [Server] is made from.
type Options struct {
	// Backend returns the current backend. Each request uses one throughout.
	Backend func() *Backend
	Metrics *metrics.Metrics
	Log     *zap.Logger
	Version string
	// TokenFile, if set, holds the bearer token that lookups must bring.
	TokenFile string
	TLS       TLSFiles
}

// Server is safe for concurrent use.
type Server struct {
	options Options
	bodies  *bodies
	batches *semaphore.Weighted
	// token and identity are nil if they are not configured.
	token    *reload.Value[tokenHash]
	identity *reload.Value[identity]

	ready, draining atomic.Bool
}

// New reads the token and the certificates. The server is not ready until
// [Server.SetReady] says so.
func New(options Options) (s *Server, err error) {
	s = &Server{options: options, bodies: newBodies(), batches: semaphore.NewWeighted(batchBudget)}
	if options.TokenFile != "" {
		if s.token, err = reload.Load(hashToken, options.TokenFile); err != nil {
			return nil, fmt.Errorf("--token-file: %w", err)
		}
	}
	if options.TLS != (TLSFiles{}) {
		if s.identity, err = options.TLS.load(); err != nil {
			return nil, fmt.Errorf("the TLS files: %w", err)
		}
		options.Metrics.WatchCertificate(s.certificateExpiry)
	}
	options.Metrics.WatchResolver(func() *resolver.Resolver { return options.Backend().Resolver })
	return s, nil
}

// SetReady passes the readiness probe until the server drains. That never depends on a registry:
// all replicas share theirs, and would all leave their Service at once.
func (s *Server) SetReady() { s.ready.Store(true) }

// Files returns what must be refreshed for the token and certificates to rotate.
func (s *Server) Files() map[string]reload.Refresher {
	files := map[string]reload.Refresher{}
	if s.token != nil {
		files["token"] = s.token
	}
	if s.identity != nil {
		files["certificate"] = s.identity
	}
	return files
}
