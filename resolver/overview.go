package resolver

import (
	"context"
	"slices"
	"time"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// An overview shows the newest minors, and of each the newest patches.
const (
	overviewMinors  = 16
	overviewPatches = 128
)

// Overview is what is listed for one configured distribution.
type Overview struct {
	Distribution, Registry, Upstream string
	Components                       []string
	// Unavailable says why nothing is listed, if so.
	Unavailable string
	Warnings    []string
	// Minors is ordered newest first, and Older says that some were left out.
	Minors []MinorOverview
	Older  bool
}

// MinorOverview is what is listed for one minor.
type MinorOverview struct {
	Name string
	// Images is in the order of [Overview.Components].
	Images []ImageOverview
	// Upstream is the newest complete version upstream, and Behind counts the
	// versions there that are newer than any complete one here.
	Upstream string
	Behind   int
}

// ImageOverview is what one image lists of one minor.
type ImageOverview struct {
	// Newest is empty if it lists nothing.
	Newest string
	// Gaps holds the versions that it lacks and another image has, newest first.
	Gaps []string
}

// Overviews returns an overview of each configured distribution.
func (r *Resolver) Overviews(ctx context.Context) []Overview {
	in := r.inquire(ctx, registry.Lookup)
	var overviews []Overview
	for _, d := range r.distributions.All {
		if !d.Configured {
			continue
		}
		q := query{d: d, target: r.defaults[d]}
		own, upstream := r.browse(ctx, &in, q.target, evidence.Presence), view{catalog: &emptyCatalog}
		overview := Overview{
			Distribution: d.Name, Registry: q.target.images[0].place, Components: d.ComponentNames(),
			Unavailable: own.unavailable, Warnings: append(r.warnings(), own.caveats()...),
		}
		if t, err := r.target(d, &Request{Question: answer.Question{Registry: d.Upstream}}, true); err == nil && q.target.images[0].upstream != nil {
			overview.Upstream = d.Upstream
			if upstream = r.browse(ctx, &in, t, evidence.Presence); upstream.unavailable != "" {
				overview.Warnings = append(overview.Warnings, "upstream cannot be listed: "+upstream.unavailable)
			}
		}
		overview.Minors, overview.Older = q.minorOverviews(own.stable, upstream.stable)
		overviews = append(overviews, overview)
	}
	return overviews
}

// minorOverviews covers the registry's own minors, and upstream's newer ones.
func (q *query) minorOverviews(own, upstream shelf) (minors []MinorOverview, older bool) {
	for len(own) > 0 && len(minors) < overviewMinors {
		line := own.newest().Version
		if len(upstream) > 0 && version.CompareCore(upstream.newest().Version, line) > 0 {
			line = upstream.newest().Version
		}
		minors = append(minors, q.minorOverview(line, own.line(line), upstream.line(line)))
		own, upstream = own[:own.below(line.Line())], upstream[:upstream.below(line.Line())]
	}
	return minors, len(own) > 0
}

func (q *query) minorOverview(line version.Version, own, upstream shelf) MinorOverview {
	minor := MinorOverview{Name: q.spellLine(line), Images: make([]ImageOverview, len(q.target.images))}
	var newestComplete *release
	for _, found := range slices.Backward(own[max(0, len(own)-overviewPatches):]) {
		if newestComplete == nil && found.unlisted == 0 {
			newestComplete = found
		}
		for i := range minor.Images {
			if image := &minor.Images[i]; imageSet(found.unlisted).has(i) {
				image.Gaps = append(image.Gaps, q.spell(found.Version))
			} else if image.Newest == "" {
				image.Newest = q.spell(found.Version)
			}
		}
	}
	for _, found := range slices.Backward(upstream[max(0, len(upstream)-overviewPatches):]) {
		if found.unlisted == 0 && minor.Upstream == "" {
			minor.Upstream = q.spell(found.Version)
		}
		if found.unlisted == 0 && (newestComplete == nil || version.Compare(found.Version, newestComplete.Version) > 0) {
			minor.Behind++
		}
	}
	return minor
}

// ListAge is when the list of one maintained endpoint was last fetched.
type ListAge struct {
	Repository registry.Name
	// At is zero if it never was.
	At time.Time
}

// ListAges returns the age of each list that [Resolver.Maintain] keeps fresh.
func (r *Resolver) ListAges() []ListAge {
	var ages []ListAge
	for _, source := range r.maintained() {
		for _, e := range source.Endpoints {
			if !slices.ContainsFunc(ages, func(age ListAge) bool { return age.Repository == e.Name() }) {
				ages = append(ages, ListAge{e.Name(), r.options.Store.ListedAt(e)})
			}
		}
	}
	return ages
}

// Health returns the record of each registry host that has been asked anything.
func (r *Resolver) Health() []registry.Health {
	return slices.DeleteFunc(r.options.Client.Health(), func(h registry.Health) bool { return h.LastAnswer.IsZero() && h.Failure == nil })
}
