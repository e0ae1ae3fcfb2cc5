package resolver

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// MaxBatch is the most questions in one batch.
const MaxBatch = 1000

// Check answers one question.
func (r *Resolver) Check(ctx context.Context, question *answer.Question) (*answer.Answer, error) {
	report, err := r.answer(ctx, &Request{Question: *question}, registry.Lookup)
	if err != nil {
		return nil, err
	}
	return &report.Answer, nil
}

// Inspect answers a controller's request, from admission's share of the limits.
func (r *Resolver) Inspect(ctx context.Context, request *Request) (*Report, error) {
	return r.answer(ctx, request, registry.Admission)
}

func (r *Resolver) answer(ctx context.Context, request *Request, lane registry.Lane) (*Report, error) {
	q, err := r.parse(request, lane == registry.Lookup)
	if err != nil {
		return nil, err
	}
	in := r.inquire(ctx, lane)
	report := r.check(ctx, &in, q)
	r.observe(&report.Answer, &in)
	return report, nil
}

// CheckAll answers several questions in order, under one deadline.
func (r *Resolver) CheckAll(ctx context.Context, questions []answer.Question) ([]answer.Answer, error) {
	if len(questions) > MaxBatch {
		return nil, fmt.Errorf("there are %d checks; send at most %d at once", len(questions), MaxBatch)
	}
	queries := make([]query, len(questions))
	for i := range questions {
		var err error
		if queries[i], err = r.parse(&Request{Question: questions[i]}, true); err != nil {
			return nil, fmt.Errorf("checks[%d]: %w", i, err)
		}
	}
	answers, patient := make([]answer.Answer, len(queries)), r.inquire(ctx, registry.Lookup)
	var waiting sync.WaitGroup
	for i := range queries {
		// Only a question that the cache cannot answer costs a goroutine.
		in := patient.Hurried()
		if answers[i] = r.check(ctx, &in, queries[i]).Answer; !in.Waited() {
			r.observe(&answers[i], &in)
			continue
		}
		waiting.Go(func() {
			own := patient
			answers[i] = r.check(ctx, &own, queries[i]).Answer
			r.observe(&answers[i], &in)
		})
	}
	waiting.Wait()
	return answers, nil
}

// Validate reports whether a question is well formed, without answering it.
func (r *Resolver) Validate(question *answer.Question) error {
	_, err := r.parse(&Request{Question: *question}, true)
	return err
}

// check gathers the evidence for a query and decides it.
func (r *Resolver) check(ctx context.Context, in *evidence.Inquiry, q query) *Report {
	c := inspections.Get().(*inspection)
	defer inspections.Put(c)
	*c = inspection{query: q, probes: c.probes, findings: c.findings}
	if q.move.To.Precision == version.MinorOnly && q.allowMinor {
		r.completeMinor(ctx, in, c)
	}
	c.probe(ctx, in)
	c.problems = c.judge()
	if c.refused() {
		c.view = r.browse(ctx, in, q.target, evidence.Hint)
		c.suggestions = c.suggest(c.view.catalog)
	}
	return c.report(r.warnings(), r.denyUnknown)
}

// inspection is a query with the evidence about it.
type inspection struct {
	query
	// probes and findings are in the order of the target's images.
	probes   []evidence.Probe
	findings []evidence.Finding
	// problems holds what policy has against the version.
	problems    []Problem
	view        view
	suggestions []version.Version
	// blind says why a minor's patches could not all be seen, if so.
	blind string
}

// inspections saves half of what a check would allocate. No report refers to one.
var inspections = sync.Pool{New: func() any { return new(inspection) }}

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
	return slices.ContainsFunc(c.problems, Problem.versionMatters) ||
		slices.ContainsFunc(c.findings, func(f evidence.Finding) bool { return f.Verdict == answer.Missing })
}
