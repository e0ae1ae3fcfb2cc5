package resolver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// Versions lists the versions that a registry has, newest first.
func (r *Resolver) Versions(ctx context.Context, question *answer.VersionsQuestion) (*answer.Versions, error) {
	var q query
	err := r.parseScope(&q, &Request{Question: answer.Question{
		Distribution: question.Distribution, Registry: question.Registry, Component: question.Component,
	}}, true)
	if err != nil {
		return nil, err
	}
	var constraint *version.Range
	if strings.TrimSpace(question.Constraint) != "" {
		if constraint, err = r.parseRange(question.Constraint); err != nil {
			return nil, fmt.Errorf("constraint: %w", err)
		}
	}
	in := r.inquire(ctx, registry.Lookup)
	lists := r.browse(ctx, &in, q.target, evidence.Presence)
	listing := &answer.Versions{
		Verdict: answer.Exists, Reason: answer.Found, Distribution: q.d.Name, Stale: lists.stale != "", Partial: cmp.Or(lists.partial, lists.empty) != "",
		Warnings: append(r.warnings(), lists.caveats()...), Versions: []answer.Release{},
	}
	if lists.unavailable != "" {
		listing.Verdict = answer.Unknown
		listing.Reason, listing.Message = q.sayUnlistable(lists.unavailable)
		return listing, nil
	}
	releases := lists.stable
	if question.Prerelease {
		releases = lists.listed
	}
	for found := range releases.within(constraint) {
		listing.Versions = append(listing.Versions, q.describe(found))
	}
	listing.Message = fmt.Sprintf("matching %s versions listed in %s: %d", q.d.Name, q.target.images[0].place, len(listing.Versions))
	return listing, nil
}

func (q *query) describe(found *release) answer.Release {
	described := answer.Release{Version: q.spell(found.Version), Complete: found.unlisted == 0, Allowed: found.allowed}
	for i := range q.target.images {
		if imageSet(found.unlisted).has(i) {
			described.Unlisted = append(described.Unlisted, q.target.images[i].Component)
		}
	}
	return described
}

// caveats returns the warnings that go with an answer taken from the lists.
func (v *view) caveats() (warnings []string) {
	if cause := cmp.Or(v.partial, v.empty); cause != "" {
		warnings = append(warnings, "the list is partial, so newer versions may exist: "+cause)
	}
	if v.stale != "" {
		warnings = append(warnings, "the list is stale: "+v.stale)
	}
	return warnings
}

func (q *query) sayUnlistable(cause string) (answer.Reason, string) {
	reason, blamed := answer.ListUnavailable, 0
	if i := slices.IndexFunc(q.target.images, func(i image) bool { return i.source == nil }); i >= 0 {
		reason, blamed = answer.RegistryNotAllowed, i
	}
	return reason, "cannot list the versions of " + q.d.Name + " in " + q.target.images[blamed].place + ": " + cause
}
