package resolver

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// Examination says what [Resolver.Diagnose] looks at. The zero value means the
// configured distributions and every key of the registries section.
type Examination struct {
	Distributions []string
	Repositories  []string
}

// Diagnose tries each registry step by step, and then requires an invented
// version to be missing, since a set-up that can only say unknown protects
// nothing. The registries' sections come first.
func (r *Resolver) Diagnose(ctx context.Context, examination Examination) (*answer.Diagnosis, error) {
	queries, err := r.examined(examination)
	if err != nil {
		return nil, err
	}
	// A new number each time gets past the caches that remember a miss for hours.
	invented := version.Version{Major: 1, Minor: 999, Patch: rand.Uint32N(1e6)} //nolint:gosec // no secret
	var sites []*site
	for i := range queries {
		queries[i].move.To = queries[i].d.Spell(invented)
		sites = queries[i].addSites(sites)
	}
	if len(examination.Distributions)+len(examination.Repositories) == 0 {
		sites = r.addBareSites(sites)
	}
	sections := make([]answer.Section, len(sites)+len(queries))
	var running sync.WaitGroup
	for i, s := range sites {
		running.Go(func() { sections[i] = s.examine(ctx) })
	}
	for i, q := range queries {
		running.Go(func() { sections[len(sites)+i] = r.examineVerdicts(ctx, q) })
	}
	running.Wait()
	return &answer.Diagnosis{Healthy: !slices.ContainsFunc(sections, answer.Section.Failed), Sections: sections, Warnings: r.warnings()}, nil
}

func (r *Resolver) examined(examination Examination) (queries []query, err error) {
	var questions []answer.Question
	for _, name := range examination.Distributions {
		questions = append(questions, answer.Question{Distribution: name})
	}
	for _, repository := range examination.Repositories {
		questions = append(questions, answer.Question{Image: repository})
	}
	for _, d := range r.distributions.All {
		if d.Configured && len(examination.Distributions)+len(examination.Repositories) == 0 {
			questions = append(questions, answer.Question{Distribution: d.Name})
		}
	}
	queries = make([]query, len(questions))
	for i, question := range questions {
		if err := r.parse(&queries[i], &Request{Question: question}, false); err != nil {
			return nil, err
		}
	}
	return queries, nil
}

// examineVerdicts asks what a user would: for a version that cannot exist, and
// for one that does.
func (r *Resolver) examineVerdicts(ctx context.Context, q query) answer.Section {
	section := answer.Section{Subject: "distribution " + q.d.Name}
	if q.target.lone() {
		section.Subject = "repository " + q.target.images[0].name
	}
	in := r.inquire(ctx, registry.Refresh)
	section.Steps = append(section.Steps, timed("miss", func() answer.Step { return q.examineMiss(ctx, &in) }))
	if !section.Failed() && (!q.target.lone() || q.target.kin != nil) {
		in = r.inquire(ctx, registry.Refresh)
		section.Steps = append(section.Steps, timed("release", func() answer.Step { return r.examineRelease(ctx, &in, q) }))
	}
	return section
}

func timed(name string, run func() answer.Step) answer.Step {
	began := time.Now()
	step := run()
	step.Name, step.Seconds = name, time.Since(began).Seconds()
	return step
}

// examineMiss requires each image to be missing, or one that cannot be checked
// would hide behind the others.
func (q query) examineMiss(ctx context.Context, in *evidence.Inquiry) answer.Step {
	c := inspection{query: q}
	c.probe(ctx, in)
	unknown, present := c.withVerdict(c.all(), answer.Unknown), c.withVerdict(c.all(), answer.Exists)
	public := c.those(unknown, func(i int) bool { return q.target.images[i].airGapped })
	switch absent := c.withReason(c.all(), answer.RepositoryNotFound); {
	case public != 0:
		return failed(c.sayAirGapped(public), "if you do not use it, name those that you do with --distribution")
	case unknown != 0:
		return failed(c.sayUnknown(unknown), cmp.Or(fixes[c.findings[unknown.first()].Reason], "fix the failed steps above"))
	case present == c.all():
		return failed("the invented "+q.move.To.Text+" exists", "something answers in the registry's place; check the host and the path")
	case absent != 0:
		return failed(c.sayMissing(absent), "every version would be refused; check the path, and that the images were pushed there")
	}
	return answer.Step{Result: answer.Passed, Detail: "the invented " + q.move.To.Text + " is missing"}
}

var fixes = map[answer.Reason]string{
	answer.Unconfirmed:        "for a pull-through cache, set the distribution's upstream to what it fetches from; else check the path and the login's rights",
	answer.RegistryNotAllowed: "add the prefix under registries",
}

func failed(detail, fix string) answer.Step {
	return answer.Step{Result: answer.Failed, Detail: detail, Fix: fix}
}

func (r *Resolver) examineRelease(ctx context.Context, in *evidence.Inquiry, q query) answer.Step {
	lists := r.browse(ctx, in, q.target, evidence.Presence)
	if blind := cmp.Or(lists.unavailable, lists.partial); blind != "" && len(lists.usable) == 0 {
		return answer.Step{Result: answer.Warned, Detail: "no release is known, since " + blind, Fix: "try one that you use with tagprobe check"}
	}
	a := r.resolve(ctx, in, q, &wish{text: "latest"})
	if a.Outcome() != answer.OK {
		return failed(a.Message, "every version would be refused; check the path, the policy, and that each image was pushed")
	}
	return answer.Step{Result: answer.Passed, Detail: fmt.Sprintf("%s is the newest usable version, and exists", a.Version)}
}
