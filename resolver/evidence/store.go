// Package evidence remembers what registries have said, asks them when that is
// not enough, and weighs it into a verdict for each image.
//
// No goroutine works on a caller's behalf. An [Inquiry] looks at the caches,
// starts the loads that it lacks, sleeps until any load ends, and looks again,
// until nothing is pending or its time is up. So a cached answer and a fresh
// one come from the same code, and a load outlives the caller that started it.
package evidence

import (
	"context"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.uber.org/zap"

	"github.com/tagprobe/tagprobe/cache"
	"github.com/tagprobe/tagprobe/registry"
)

const (
	// A list of 100,000 tags takes 1.2 to 3.4 MiB, and the real ones 25 KiB.
	configuredListBytes = 32 << 20
	otherListBytes      = 4 << 20
	listOverheadBytes   = 1 << 10
	maxListLoads        = 256

	// Tags that were found are kept apart from misses, which anyone can make up.
	maxFoundTags     = 4096
	maxMissedTags    = 4096
	maxManifestLoads = 1024

	maxAnswered = 2048

	// A load may queue behind our own limits, so it gets longer than a request.
	manifestLoadTimeout = time.Minute
	listLoadTimeout     = 10 * time.Minute
)

// Source is a repository as nodes name it, with the endpoints that they try.
type Source struct {
	Name      registry.Name
	Endpoints []*registry.Endpoint
	// Configured keeps its lists out of the reach of made-up repositories.
	Configured bool
}

type tagKey struct {
	endpoint registry.EndpointID
	tag      string
}

// Store holds the evidence. It outlives reloads of the configuration, and is
// safe for concurrent use.
type Store struct {
	// life ends all loads. They belong to the store and not to any one caller.
	life      context.Context //nolint:containedctx // see above
	log       *zap.Logger
	loaded    cache.Signal
	lists     *cache.Cache[registry.EndpointID, *registry.List]
	manifests *cache.Cache[tagKey, *registry.Manifest]
	// answered holds when each repository, and any under each prefix, last showed a tag.
	answered *lru.Cache[registry.Name, time.Time]
}

// NewStore returns an empty store whose loads end when life does.
func NewStore(life context.Context, log *zap.Logger) *Store {
	s := &Store{life: life, log: log}
	s.lists = cache.New[registry.EndpointID, *registry.List](cache.Limits{
		Protected: configuredListBytes, Ordinary: otherListBytes, Loads: maxListLoads, FailureSize: listOverheadBytes,
	}, &s.loaded)
	s.manifests = cache.New[tagKey, *registry.Manifest](cache.Limits{
		Protected: maxFoundTags, Ordinary: maxMissedTags, Loads: maxManifestLoads, FailureSize: 1,
	}, &s.loaded)
	s.answered, _ = lru.New[registry.Name, time.Time](maxAnswered) // fails only for a size below one
	return s
}

// ListedAt returns when the list of an endpoint was last fetched, or zero.
func (s *Store) ListedAt(e *registry.Endpoint) time.Time { return s.lists.Get(e.ID()).At }

type (
	listEntry     = cache.Entry[*registry.List]
	manifestEntry = cache.Entry[*registry.Manifest]
)

// loadList starts a fetch of a list. Keep says that the list in seen is still
// good, so that a fetch which breaks off should not replace it.
func (s *Store) loadList(source *Source, e *registry.Endpoint, lane registry.Lane, seen *listEntry, keep bool) *registry.Error {
	if err := e.Refusal(lane); err != nil {
		return err
	}
	failedBefore := seen.Err != nil
	return busy(e, s.lists.Load(e.ID(), *seen, lane != registry.Lookup, func() (cache.Item[*registry.List], error) {
		ctx, cancel := context.WithTimeout(s.life, listLoadTimeout)
		defer cancel()
		list, err := e.List(ctx, lane)
		if list == nil || err != nil && keep {
			if (err.OverLimit || source.Configured && !failedBefore) && !err.Local && ctx.Err() == nil {
				s.log.Warn("tag list is unavailable; checks go by manifest", zap.Stringer("repository", e.Name()), zap.Error(err))
			}
			return cache.Item[*registry.List]{}, err
		}
		if list.Tags.Len() > 0 {
			s.noteTag(e.Name())
		}
		return cache.Item[*registry.List]{Value: list, Size: list.Tags.Bytes() + listOverheadBytes, Protected: source.Configured}, nil
	}))
}

func (s *Store) loadManifest(e *registry.Endpoint, request registry.ManifestRequest, seen *manifestEntry) *registry.Error {
	if err := e.Refusal(request.Lane); err != nil {
		return err
	}
	request.Tag = strings.Clone(request.Tag) // as a key, it must not keep its whole request alive
	urgent := request.Lane != registry.Lookup
	return busy(e, s.manifests.Load(tagKey{e.ID(), request.Tag}, *seen, urgent, func() (cache.Item[*registry.Manifest], error) {
		ctx, cancel := context.WithTimeout(s.life, manifestLoadTimeout)
		defer cancel()
		manifest, err := e.Manifest(ctx, request)
		if err != nil {
			return cache.Item[*registry.Manifest]{}, err
		}
		found := manifest.Presence == registry.Present
		if found {
			s.noteTag(e.Name())
		}
		return cache.Item[*registry.Manifest]{Value: &manifest, Size: 1, Protected: found}, nil
	}))
}

// busy words a cache's refusal to start another load.
func busy(e *registry.Endpoint, err error) *registry.Error {
	if err == nil {
		return nil
	}
	return e.Busy()
}

func (s *Store) noteTag(repository registry.Name) {
	s.answered.Add(repository, time.Now())
	s.answered.Add(repository.Parent(), time.Now())
}

// showedTag reports whether a repository, or one right under a prefix, has shown
// a tag since t.
func (s *Store) showedTag(name registry.Name, t time.Time) bool {
	at, ok := s.answered.Get(name)
	return ok && at.After(t)
}
