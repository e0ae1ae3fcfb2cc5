package evidence

import (
	"context"
	"slices"
	"time"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

// maxHeadStart is the longest that an endpoint is waited for before the next
// one is asked too.
const maxHeadStart = time.Second

// Probe asks whether one image could be pulled.
type Probe struct {
	Source *Source
	// Tag is a tag, or "@" and a digest.
	Tag       string
	Platforms []registry.Platform
	// Upstream, if set, is asked about a tag that Source seems to lack.
	Upstream *Source
	// Proxied says that Upstream is what a pull-through Source fetches from.
	Proxied bool
}

// Finding is the verdict on one [Probe].
type Finding struct {
	Verdict answer.Verdict
	Reason  answer.Reason
	// Detail says why the verdict is unknown, or why it is stale.
	Detail string
	Stale  bool
	// At is when the oldest request that the verdict rests on was sent.
	At     time.Time
	Digest string
	// Endpoint is the index of the endpoint that has the image, if one does.
	Endpoint int
	// Lacking holds the platforms of a PlatformMissing.
	Lacking []registry.Platform
}

// Find fills findings with the verdict on each probe. It leaves alone the
// finding of a probe that has no source.
func (in *Inquiry) Find(ctx context.Context, probes []Probe, findings []Finding) {
	look := func() {
		for i := range probes {
			if probes[i].Source != nil {
				in.find(&probes[i], &findings[i])
			}
		}
	}
	in.settle(ctx, look)
	if in.waited && slices.ContainsFunc(findings, func(f Finding) bool { return f.Reason == answer.Unconfirmed }) {
		in.settle(ctx, look) // a sibling may have answered in the course of the last look
	}
}

// find overwrites verdict with the finding on a probe.
func (in *Inquiry) find(probe *Probe, verdict *Finding) {
	wake, t := in.wake, tally{verdict: verdict}
	if in.try(&t, probe.Source, probe); verdict.Verdict == answer.Exists && !verdict.Stale {
		in.wake = wake // the other endpoints no longer matter
		return
	}
	upstream := tally{verdict: new(Finding)}
	missed := verdict.Verdict == answer.Missing && verdict.Reason != answer.PlatformMissing
	if probe.Upstream != nil && (missed || t.likelyMiss) {
		in.try(&upstream, probe.Upstream, &Probe{Tag: probe.Tag})
	}
	upstreamAgrees := probe.Proxied && upstream.verdict.Verdict == answer.Missing && upstream.proxy == nil && upstream.hidden == nil
	switch {
	case !missed:
	case t.proxy != nil && !upstreamAgrees:
		*verdict = unconfirmed(t.proxy, " is a pull-through cache, whose not-found can hide a failure, and no upstream confirms it")
	case t.hidden != nil:
		*verdict = unconfirmed(t.hidden, " denies having the repository, which can also mean that the credentials may not see it")
	case t.proxy != nil: // a cache has no repository until the first pull
		verdict.Reason = upstream.verdict.Reason
	case upstream.verdict.Verdict == answer.Exists:
		verdict.Reason = answer.NotMirrored
	}
}

func unconfirmed(e *registry.Endpoint, doubt string) Finding {
	return Finding{Verdict: answer.Unknown, Reason: answer.Unconfirmed, Detail: e.Name().Host() + doubt}
}

// tally sums up the endpoints of a source.
type tally struct {
	verdict *Finding
	// likelyMiss says that a request is pending for a tag that a list lacks.
	likelyMiss bool
	// proxy and hidden are endpoints whose not-found could hide a failure: a
	// pull-through cache, and one that denies a repository to credentials.
	proxy, hidden *registry.Endpoint
}

// try goes through the endpoints as a node would. It moves on from one that
// fails or lacks the tag, and does not wait long for one that is slow.
func (in *Inquiry) try(t *tally, source *Source, probe *Probe) {
	*t.verdict = Finding{Verdict: answer.Missing, Reason: answer.RepositoryNotFound}
	mayAsk := true
	for i, e := range source.Endpoints {
		s := in.sight(source, e, probe, mayAsk)
		switch s.state {
		case present:
			// The first endpoint that has the tag decides its platforms.
			if mayAsk || len(probe.Platforms) == 0 {
				t.notePresent(&s, i)
				return
			}
		case unfit:
			if t.verdict.Verdict == answer.Missing {
				*t.verdict = Finding{Verdict: answer.Missing, Reason: answer.PlatformMissing, At: s.at, Digest: s.manifest.Digest, Lacking: probe.lacking(s.manifest)}
			}
			return
		case absent:
			in.noteAbsent(t, source, e, &s)
		case failed:
			t.noteFailure(&s, i)
		case pending:
			t.noteFailure(&sighting{failure: errPending}, i)
			t.likelyMiss = t.likelyMiss || s.unlisted
			if !s.unlisted && i+1 < len(source.Endpoints) {
				mayAsk = !in.waitUntil(s.at.Add(in.headStart(source)))
			}
		case unasked:
		}
	}
}

// errPending stands in for a verdict that a later look will replace.
var errPending = &registry.Error{Reason: answer.Timeout}

// headStart leaves half of the inquiry's time to the last endpoint.
func (in *Inquiry) headStart(source *Source) time.Duration {
	return min(maxHeadStart, in.deadline.Sub(in.began)/time.Duration(2*len(source.Endpoints)))
}

func (in *Inquiry) noteAbsent(t *tally, source *Source, e *registry.Endpoint, s *sighting) {
	if e.PullThrough() {
		t.proxy = e
	} else if e.Name() == source.Name {
		t.proxy = nil // the caches before it stand in for this very repository
	}
	if s.noRepository && s.credentialed && !in.store.showedTag(e.Name().Parent(), in.began.Add(-in.terms.TTL)) {
		t.hidden = e
	}
	if t.verdict.Verdict != answer.Missing {
		return
	}
	if !s.noRepository {
		t.verdict.Reason = answer.VersionNotFound
	}
	if t.verdict.At.IsZero() || s.at.Before(t.verdict.At) {
		t.verdict.At = s.at
	}
}

// noteFailure keeps the first stale presence, or else the first failure.
func (t *tally) noteFailure(s *sighting, endpoint int) {
	switch {
	case s.remembered && !t.verdict.Stale:
		t.notePresent(s, endpoint)
		t.verdict.Stale, t.verdict.Detail = true, s.failure.Detail
	case t.verdict.Verdict == answer.Missing:
		*t.verdict = Finding{Verdict: answer.Unknown, Reason: s.failure.Reason, Detail: s.failure.Detail}
	}
}

func (t *tally) notePresent(s *sighting, endpoint int) {
	*t.verdict = Finding{Verdict: answer.Exists, Reason: answer.Found}
	if t.verdict.At, t.verdict.Endpoint = s.at, endpoint; s.manifest != nil {
		t.verdict.Digest = s.manifest.Digest
	}
}

// lacking returns the wanted platforms that a manifest has no image for.
func (p *Probe) lacking(manifest *registry.Manifest) []registry.Platform {
	var lacking []registry.Platform
	for _, wanted := range p.Platforms {
		if !slices.ContainsFunc(manifest.Platforms, wanted.Runs) {
			lacking = append(lacking, wanted)
		}
	}
	return lacking
}
