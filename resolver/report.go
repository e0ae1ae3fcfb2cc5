package resolver

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
)

// report overwrites a with the decision, which is a pure function of the inspection.
func (c *inspection) report(a *answer.Answer, warnings []string, denyUnknown bool) {
	*a = answer.Answer{
		Version: clip(c.move.To.Text), Warnings: warnings, Violations: []answer.Violation{},
		Suggestions: resized(a.Suggestions, len(c.suggestions)), Images: resized(a.Images, len(c.findings)),
	}
	if d := cmp.Or(c.target.key.distribution, c.target.kin); d != nil {
		a.Distribution = d.Name
	}
	for i := range a.Images {
		c.describe(i, &a.Images[i])
	}
	for i, v := range c.suggestions {
		a.Suggestions[i] = c.spell(v)
	}
	a.Verdict, a.Reason = c.verdict(c.all())
	a.Stale = a.Verdict == answer.Exists && slices.ContainsFunc(c.findings, func(f evidence.Finding) bool { return f.Stale })
	if a.Verdict != answer.Exists || a.Stale {
		c.addImageProblems()
	}
	c.problems = append(c.problems, c.objections...)
	c.addHint(a)
	c.conclude(a, denyUnknown)
}

// resized returns a list of n items to overwrite, in spare if that has room. It
// is never nil, which JSON would show as null.
func resized[T any](spare []T, n int) []T {
	if spare == nil || cap(spare) < n {
		return make([]T, n)
	}
	return spare[:n]
}

// conclude sorts the problems by weight, and words the message from the gravest.
func (c *inspection) conclude(a *answer.Answer, denyUnknown bool) {
	refusals, doubts := make([]string, 0, usualImages), []string(nil)
	for _, p := range c.problems {
		switch p.Weight {
		case Breach:
			a.Violations = append(a.Violations, answer.Violation{Reason: p.Reason, Message: p.Message})
			refusals = append(refusals, p.Message)
		case Absence:
			refusals = append(refusals, p.Message)
		case Doubt:
			doubts = append(doubts, p.Message)
			fallthrough
		default:
			a.Warnings = append(a.Warnings, p.Message)
		}
	}
	a.Allowed = len(refusals) == 0 && (a.Verdict == answer.Exists || !denyUnknown)
	switch {
	case len(refusals) > 0:
		a.Message = strings.Join(refusals, "; ")
	case doubts != nil:
		a.Message = strings.Join(doubts, "; ")
	default:
		a.Message = c.sayPresent(a.Stale)
	}
}

// describe overwrites out with the evidence about one image.
func (c *inspection) describe(i int, out *answer.Image) {
	image, finding, tag := &c.target.images[i], &c.findings[i], clip(c.probes[i].Tag)
	*out = answer.Image{} // a whole literal would be built aside and then copied
	out.Component, out.Reference = image.Component, c.text.join(image.name, beforeTag(tag), tag)
	out.Verdict, out.Reason, out.Digest = finding.Verdict, finding.Reason, finding.Digest
	out.CheckedAt = time.Unix(finding.At.Unix(), 0).UTC()
	if finding.Reason == answer.NotMirrored {
		out.Upstream = c.upstreamReference(i)
	}
}

// addImageProblems adds what is wrong with each part's images.
func (c *inspection) addImageProblems() {
	images := c.target.images
	for rest := c.all(); rest != 0; {
		name := images[rest.first()].Part
		part := c.those(rest, func(i int) bool { return images[i].Part == name })
		rest &^= part
		add := func(set imageSet, weight Weight, say func(imageSet) string) {
			if set == 0 {
				return
			}
			p := Problem{Topic: AboutImages, Subject: name, Weight: weight, Reason: answer.AirGapped, Message: say(set), images: set}
			if weight != Breach {
				_, p.Reason = c.verdict(part)
			}
			c.problems = append(c.problems, p)
		}
		missing, unknown := c.withVerdict(part, answer.Missing), c.withVerdict(part, answer.Unknown)
		public := c.those(unknown, func(i int) bool { return images[i].airGapped })
		add(missing, Absence, c.sayMissing)
		add(public, Breach, c.sayAirGapped)
		if missing == 0 {
			add(unknown&^public, Doubt, c.sayUnknown)
		}
		if missing|unknown == 0 {
			add(c.those(part, func(i int) bool { return c.findings[i].Stale }), Remark, c.sayStale)
		}
	}
}

// addHint puts the best suggestion on the first problem that it would solve.
func (c *inspection) addHint(a *answer.Answer) {
	if c.view.partial != "" {
		a.Warnings = append(a.Warnings, "suggestions come from a partial list: "+c.view.partial)
	}
	i := slices.IndexFunc(c.problems, Problem.versionMatters)
	if i >= 0 && len(c.suggestions) > 0 {
		c.problems[i].Message = c.withHint(&c.problems[i], a.Suggestions[0])
	}
}

// itemize returns a copy of the problems, with their references among images.
func (c *inspection) itemize(images []answer.Image) []Problem {
	problems := slices.Clone(c.problems)
	for i := range problems {
		for j := range images {
			if p := &problems[i]; p.images.has(j) {
				p.References = append(p.References, images[j].Reference)
			}
		}
	}
	return problems
}
