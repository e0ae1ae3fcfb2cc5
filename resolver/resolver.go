// Package resolver answers questions about versions: whether one exists, whether
// it may be used, and what to use instead. Package evidence gives it a verdict
// on each image, and it makes of those a decision and a message.
//
// Its methods return an error only for a malformed question. A registry that
// fails, or a version that makes no sense, gives an answer.
package resolver

import (
	"context"
	"errors"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tagprobe/tagprobe/cache"
	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

const (
	maxTargets = 256
	maxRanges  = 64
	// A catalog of 100,000 versions takes under 5 MiB.
	maxCatalogBytes = 16 << 20
)

// Options is what a [Resolver] needs besides its configuration.
type Options struct {
	Client *registry.Client
	Store  *evidence.Store
	// PublicImages are repositories to allow beside those of the distributions.
	PublicImages []string
	// Notice, if set, is added to the warnings of every answer.
	Notice string
	// Observe, if set, is told of each answer and whether it came from the cache.
	Observe func(a *answer.Answer, cached bool)
}

// Resolver answers under one configuration. It is safe for concurrent use.
type Resolver struct {
	options       Options
	terms         evidence.Terms
	denyUnknown   bool
	distributions *distribution.Set
	access        *access

	// defaults holds each distribution's own target, and targets the others.
	defaults map[*distribution.Distribution]*target
	targets  *lru.Cache[targetKey, *target]

	// ranges holds the ranges that callers sent last, compiled.
	ranges *lru.Cache[string, *version.Range]

	catalogs *cache.Cache[targetKey, *catalog]
	building sync.Mutex // held while a catalog is built, so that it is built once

	watched watchList
}

// New validates a configuration. It contacts no registry.
func New(config Config, options Options) (*Resolver, error) {
	set, err := distribution.NewSet(config.Distributions)
	if err = errors.Join(config.validate(), err); err != nil {
		return nil, err
	}
	r := &Resolver{
		options:       options,
		terms:         evidence.Terms{Config: config.Cache, Timeout: config.Timeout},
		denyUnknown:   config.OnUnknown == DenyOnUnknown,
		distributions: set,
		access:        newAccess(set, &options, config.AirGapped),
		defaults:      map[*distribution.Distribution]*target{},
		catalogs:      cache.New[targetKey, *catalog](cache.Limits{Ordinary: maxCatalogBytes, Protected: maxCatalogBytes}, nil),
	}
	for _, d := range set.All {
		r.defaults[d] = r.newTarget(targetKey{distribution: d}, componentImages(d, "", d.Components))
	}
	r.targets, _ = lru.New[targetKey, *target](maxTargets) // each fails only for a size below one
	r.ranges, _ = lru.New[string, *version.Range](maxRanges)
	return r, nil
}

// Distributions returns the built-in and the configured distributions.
func (r *Resolver) Distributions() *distribution.Set { return r.distributions }

// Timeout returns the time within which every question is answered.
func (r *Resolver) Timeout() time.Duration { return r.terms.Timeout }

// DeniesUnknown reports whether an unknown verdict is a refusal.
func (r *Resolver) DeniesUnknown() bool { return r.denyUnknown }

func (r *Resolver) inquire(ctx context.Context, lane registry.Lane) evidence.Inquiry {
	return r.options.Store.Inquire(ctx, &r.terms, lane)
}

func (r *Resolver) observe(a *answer.Answer, in *evidence.Inquiry) {
	if r.options.Observe != nil {
		r.options.Observe(a, !in.Waited())
	}
}

// warnings returns the warnings that every answer starts with.
func (r *Resolver) warnings() []string {
	if r.options.Notice == "" {
		return []string{}
	}
	return []string{r.options.Notice}
}
