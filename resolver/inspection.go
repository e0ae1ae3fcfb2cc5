package resolver

import (
	"context"
	"slices"
	"sync"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// inspection is a query with the evidence about it. It is pooled, so an answer
// must not refer to its lists.
type inspection struct {
	query
	// probes and findings are in the order of the target's images.
	probes   []evidence.Probe
	findings []evidence.Finding
	// objections holds what policy has against the version, and problems holds
	// them after what is wrong with the images.
	objections, problems []Problem
	view                 view
	suggestions          []version.Version
	// blind says why a minor's patches could not all be seen, if so.
	blind string
	text  slab
}

var inspections = sync.Pool{New: func() any { return new(inspection) }}

func (c *inspection) release() { inspections.Put(c) }

// inspect gathers the evidence for a query and overwrites a with the decision.
// The caller releases the inspection.
func (r *Resolver) inspect(ctx context.Context, in *evidence.Inquiry, q *query, a *answer.Answer) *inspection {
	c := inspections.Get().(*inspection)
	c.query = *q
	c.problems, c.suggestions, c.view, c.blind = c.problems[:0], c.suggestions[:0], view{}, ""
	if q.move.To.Precision == version.MinorOnly && q.allowMinor {
		r.completeMinor(ctx, in, c)
	}
	c.probe(ctx, in)
	c.objections = c.judge()
	if c.refused() {
		c.view = r.browse(ctx, in, q.target, evidence.Hint)
		c.suggestions = c.suggest(c.view.catalog, c.suggestions)
	}
	c.report(a, r.warnings(), r.denyUnknown)
	return c
}

// completeMinor puts a minor's newest complete patch in its place, or else its
// newest. With none listed, it has X.Y.0 asked for, because a list alone cannot
// prove absence.
func (r *Resolver) completeMinor(ctx context.Context, in *evidence.Inquiry, c *inspection) {
	asked := &c.move.To
	asked.Tag = c.d.Tag.Write(asked.Version)
	for _, need := range []evidence.Need{evidence.Presence, evidence.Absence} {
		lists := r.browse(ctx, in, c.target, need)
		patches := lists.stable.line(asked.Version)
		for _, found := range slices.Backward(patches) {
			if found.unlisted == 0 {
				*asked, c.blind = c.d.Spell(found.Version), ""
				return
			}
		}
		if c.blind = lists.blind(); len(patches) > 0 {
			*asked = c.d.Spell(patches.newest().Version)
		}
	}
}

func (c *inspection) probe(ctx context.Context, in *evidence.Inquiry) {
	images, asked := c.target.images, &c.move.To
	c.probes = append(c.probes[:0], make([]evidence.Probe, len(images))...)
	c.findings = append(c.findings[:0], make([]evidence.Finding, len(images))...)
	bareMinor := asked.Precision == version.MinorOnly && !c.allowMinor && !c.exact
	for i := range images {
		image, probe := &images[i], &c.probes[i]
		probe.Tag = image.tag(asked)
		byDigest := (c.target.lone() || image.Tag != "") && registry.ValidTagOrDigest(probe.Tag)
		switch {
		case bareMinor || !byDigest && !registry.ValidTag(probe.Tag):
			c.findings[i] = evidence.Finding{Verdict: answer.Missing, Reason: answer.InvalidVersion}
		case image.source == nil:
			c.findings[i] = image.foregone
		default:
			probe.Source, probe.Platforms = image.source, c.platforms
			probe.Upstream, probe.Proxied = image.upstream, image.proxied
		}
	}
	in.Find(ctx, c.probes, c.findings)
	if c.blind == "" {
		return
	}
	for i := range c.findings {
		if c.findings[i].Verdict == answer.Missing && c.findings[i].Reason != answer.RepositoryNotFound {
			c.findings[i] = evidence.Finding{Verdict: answer.Unknown, Reason: answer.ListUnavailable, Detail: "its patches cannot all be listed, since " + c.blind}
		}
	}
}

// refused reports whether the asker needs another version.
func (c *inspection) refused() bool {
	return slices.ContainsFunc(c.objections, Problem.versionMatters) ||
		slices.ContainsFunc(c.findings, func(f evidence.Finding) bool { return f.Verdict == answer.Missing })
}
