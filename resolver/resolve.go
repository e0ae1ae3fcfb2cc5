package resolver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

const (
	// maxChecked bounds the listed versions that are passed over because their
	// manifests, unlike the list, show that they will not do.
	maxChecked = 8
	// maxConsidered bounds those passed over for a query's own rules.
	maxConsidered = 4096
)

// Resolve answers for the newest complete, allowed version that matches
// question.Version: a minor, a range, a version, "latest" or "default".
func (r *Resolver) Resolve(ctx context.Context, question *answer.Question) (*answer.Answer, error) {
	if question.Image != "" || question.Exact {
		return nil, errors.New("image and exact are for checks; resolve takes a version such as 1.33, a range, latest or default")
	}
	var q query
	if err := r.parseScope(&q, &Request{Question: *question}, true); err != nil {
		return nil, err
	}
	w, err := r.parseWish(q.d, "version", question.Version)
	if err != nil {
		return nil, err
	}
	in := r.inquire(ctx, registry.Lookup)
	a := r.resolve(ctx, &in, q, &w)
	r.observe(a, &in)
	return a, nil
}

// wish is a description of the version wanted.
type wish struct {
	text string
	// named is the text as a version, and is unreadable if it is none.
	named distribution.Spelling
	// versions is nil for "latest" and for a version that is named in full.
	versions *version.Range
}

func (r *Resolver) parseWish(d *distribution.Distribution, parameter, text string) (w wish, err error) {
	switch text = strings.TrimSpace(text); strings.ToLower(text) {
	case "":
		return w, fmt.Errorf(`%s is missing; give one such as 1.33, ">=1.32 <1.34", latest or default`, parameter)
	case "default":
		if d.Policy.Default == "" {
			return w, fmt.Errorf("%s has no default; set distributions.%[1]s.policy.default, or ask for latest", d.Name)
		}
		return r.parseWish(d, parameter, d.Policy.Default)
	case "latest":
		return wish{text: "latest"}, nil
	}
	w = wish{text: text, named: d.Read(text)}
	if w.named.Precision == version.Full {
		return w, nil
	}
	w.versions, err = r.parseRange(text)
	switch {
	case err != nil && w.named.Comparable(): // a suffix that no template describes
		return w, nil
	case err != nil:
		return w, fmt.Errorf("%s: %w", parameter, err)
	case strings.ContainsAny(text, " ,|"):
		w.text, w.named = w.versions.String(), distribution.Spelling{}
	}
	return w, nil
}

func (r *Resolver) parseRange(text string) (*version.Range, error) {
	if compiled, ok := r.ranges.Get(text); ok {
		return compiled, nil
	}
	text = strings.Clone(text) // or it would keep its whole request alive
	compiled, err := version.ParseRange(text)
	if err == nil {
		r.ranges.Add(text, compiled)
	}
	return compiled, err
}

func (r *Resolver) resolve(ctx context.Context, in *evidence.Inquiry, q query, w *wish) *answer.Answer {
	if w.versions == nil && w.named.Precision != version.Unreadable {
		q.move.To = w.named
		return r.check(ctx, in, q)
	}
	var lists view
	for _, need := range []evidence.Need{evidence.Presence, evidence.Absence} {
		lists = r.browse(ctx, in, q.target, need)
		a := r.newestUsable(ctx, in, q, w, &lists)
		if a == nil {
			continue
		}
		a.Warnings = append(a.Warnings, lists.caveats()...)
		a.Stale = a.Stale || a.Verdict == answer.Exists && lists.stale != ""
		// A refusal says that nothing better is there, which takes a recent list.
		if outcome := a.Outcome(); need == evidence.Absence || outcome == answer.OK || outcome == answer.Undecided {
			return a
		}
	}
	blind := lists.blind()
	if blind == "" && w.named.Precision != version.Unreadable {
		q.move.To, q.allowMinor = w.named, true
		return r.check(ctx, in, q)
	}
	a := &answer.Answer{
		Verdict: answer.Missing, Reason: answer.VersionNotFound, Distribution: q.d.Name, Version: w.text,
		Message:     fmt.Sprintf("no %s version listed in %s matches %s", q.d.Name, q.target.images[0].place, w.text),
		Suggestions: []string{}, Warnings: r.warnings(), Violations: []answer.Violation{}, Images: []answer.Image{},
	}
	if blind != "" { // with no version to go by, there is nothing to allow
		a.Verdict = answer.Unknown
		a.Reason, a.Message = q.sayUnlistable(blind)
		return a
	}
	for _, v := range q.suggest(lists.catalog, nil) {
		a.Suggestions = append(a.Suggestions, q.spell(v))
	}
	return a
}

// newestUsable returns the answer for the newest match that will do, or else for
// the newest match, which says why it will not. It returns nil if none is listed.
func (r *Resolver) newestUsable(ctx context.Context, in *evidence.Inquiry, q query, w *wish, lists *view) *answer.Answer {
	var first *answer.Answer
	considered, checked := 0, 0
	for found := range lists.usable.within(w.versions) {
		if considered++; considered > maxConsidered || checked == maxChecked {
			break
		}
		if !q.admits(found.Version) {
			continue
		}
		q.move.To, checked = q.d.Spell(found.Version), checked+1
		a := r.check(ctx, in, q)
		if a.Verdict != answer.Missing {
			return a
		}
		first = cmp.Or(first, a)
	}
	if first != nil {
		return first
	}
	for found := range lists.stable.within(w.versions) {
		q.move.To = q.d.Spell(found.Version)
		return r.check(ctx, in, q)
	}
	return nil
}
