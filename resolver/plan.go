package resolver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// maxPlanMinors is the most listed minors that a plan can cross.
const maxPlanMinors = 128

// oneMinorUp is how clusters move when policy does not say.
var oneMinorUp = &distribution.Upgrades{MaxMinorStep: 1}

// Plan finds the upgrade path with the fewest steps, through the newest complete,
// allowed patch of each minor on the way.
func (r *Resolver) Plan(ctx context.Context, question *answer.PlanQuestion) (*answer.Plan, error) {
	var q query
	err := r.parseScope(&q, &Request{Question: answer.Question{
		Distribution: question.Distribution, Registry: question.Registry, Component: question.Component,
		Platform: question.Platform, From: question.From, Kubernetes: question.Kubernetes,
	}}, true)
	if err != nil {
		return nil, err
	}
	if q.move.From.Precision == version.Unreadable {
		return nil, errors.New("from is missing; give the version that runs now, as in from=v1.30.4")
	}
	w, err := r.parseWish(q.d, "to", question.To)
	if err != nil {
		return nil, err
	}
	in := r.inquire(ctx, registry.Lookup)
	p := planner{
		resolver: r, in: &in, query: q, from: q.move.From, upgrades: cmp.Or(q.d.Policy.Upgrades, oneMinorUp),
		plan: &answer.Plan{Distribution: q.d.Name, From: q.move.From.Text, Steps: []string{}, Warnings: r.warnings(), Violations: []answer.Violation{}},
	}
	p.query.move.From = distribution.Spelling{} // each version is judged alone, and the moves apart
	return p.plan, p.run(ctx, &w)
}

type planner struct {
	resolver *Resolver
	in       *evidence.Inquiry
	query    query
	upgrades *distribution.Upgrades
	from, to distribution.Spelling
	plan     *answer.Plan
	// unfit holds the listed versions that a check has ruled out.
	unfit []version.Version
}

func (p *planner) run(ctx context.Context, w *wish) error {
	goal := p.resolver.resolve(ctx, p.in, p.query, w)
	if p.plan.To = goal.Version; !p.take(goal) {
		p.fail(goal.Version, goal)
		return nil
	}
	if p.to = p.query.d.Read(goal.Version); p.to.Text == p.from.Text {
		p.succeed(nil)
		return nil
	}
	for need := evidence.Presence; ; {
		lists := p.resolver.browse(ctx, p.in, p.query.target, need)
		stops, err := p.stops(lists.usable)
		if err != nil {
			return err
		}
		path, reached := p.shortestPath(stops)
		if path == nil && need == evidence.Presence {
			need = evidence.Absence // a gap counts only in a recent list
			continue
		}
		if path == nil {
			p.explainGap(ctx, reached, stops)
			return nil
		}
		failed := p.verify(ctx, path[:len(path)-1])
		if failed == nil {
			p.warn(lists.caveats())
			p.succeed(path)
			return nil
		}
		if failed.Verdict != answer.Missing || len(p.unfit) > maxChecked {
			p.fail(failed.Version, failed)
			return nil
		}
	}
}

// stops returns the start, the best version of each minor between, and the goal.
func (p *planner) stops(usable shelf) ([]distribution.Spelling, error) {
	low, high := p.from.Version, p.to.Version
	down := version.CompareCore(high, low) < 0
	if down {
		low, high = high, low
	}
	var between []distribution.Spelling
	for i, end := usable.below(low.NextLine()), usable.below(high.Line()); i < end; {
		patches := usable.line(usable[i].Version)
		i += len(patches)
		for _, found := range slices.Backward(patches) {
			if !slices.Contains(p.unfit, found.Version) {
				between = append(between, p.query.d.Spell(found.Version))
				break
			}
		}
		if len(between) > maxPlanMinors {
			return nil, fmt.Errorf("from and to are more than %d minors apart; plan a part of the way", maxPlanMinors)
		}
	}
	if down {
		slices.Reverse(between)
	}
	return slices.Concat([]distribution.Spelling{p.from}, between, []distribution.Spelling{p.to}), nil
}

func (p *planner) allows(from, to distribution.Spelling) bool {
	return p.upgrades.Allows(&distribution.Move{From: from, To: to, Kubernetes: p.query.move.Kubernetes})
}

// shortestPath returns the steps after the first stop that end at the last. If
// there are none, it returns the index of the furthest stop that can be reached.
func (p *planner) shortestPath(stops []distribution.Spelling) (path []distribution.Spelling, reached int) {
	steps, previous := make([]int, len(stops)), make([]int, len(stops))
	steps[0] = 1 // zero is unreached
	for to := 1; to < len(stops); to++ {
		for from := range to {
			if steps[from] > 0 && (steps[to] == 0 || steps[from] < steps[to]) && p.allows(stops[from], stops[to]) {
				steps[to], previous[to], reached = steps[from]+1, from, to
			}
		}
	}
	for at := reached; reached == len(stops)-1 && at > 0; at = previous[at] {
		path = append(path, stops[at])
	}
	slices.Reverse(path)
	return path, reached
}

// verify checks each step, since a list shows no platforms, and returns the
// answer for the first that will not do.
func (p *planner) verify(ctx context.Context, steps []distribution.Spelling) (failed *answer.Answer) {
	if len(p.query.platforms) > 0 {
		hurried := p.in.Hurried()
		for _, step := range steps {
			p.check(ctx, &hurried, step) // so that all manifests are fetched at once
		}
	}
	for _, step := range steps {
		if a := p.check(ctx, p.in, step); !p.take(a) {
			p.unfit, failed = append(p.unfit, step.Version), cmp.Or(failed, a)
		}
	}
	return failed
}

func (p *planner) check(ctx context.Context, in *evidence.Inquiry, s distribution.Spelling) *answer.Answer {
	q := p.query
	q.move.To, q.allowMinor = s, true
	return p.resolver.check(ctx, in, q)
}

// explainGap says why no path goes on from a stop: the next minor has no version
// that will do, or the rules forbid the move.
func (p *planner) explainGap(ctx context.Context, reached int, stops []distribution.Spelling) {
	last, next := stops[reached], stops[reached+1]
	hop := distribution.Spelling{Version: last.Version.NextLine(), Precision: version.MinorOnly}
	if version.CompareCore(next.Version, last.Version) < 0 {
		hop.Version.Minor = max(1, last.Version.Minor) - 1
	}
	hop.Text = p.query.spellLine(hop.Version)
	hop.Tag = hop.Text
	if line := next.Version.Line(); line != hop.Version && line != last.Version.Line() && line.Major == hop.Version.Major && p.allows(last, hop) {
		a := p.check(ctx, p.in, hop)
		if a.Outcome() == answer.OK {
			a.Verdict, a.Reason, a.Message = answer.Unknown, answer.ListUnavailable, a.Version+" is there, but the registry's lists do not show it"
		}
		p.fail(hop.Text, a)
		return
	}
	move := distribution.Move{From: last, To: next}
	message := fmt.Sprintf("%s may not go from %s to %s; %s", p.query.d.Name, last.Text, next.Text, p.query.allowedMoves(p.upgrades, &move))
	p.fail(next.Text, &answer.Answer{
		Verdict: answer.Exists, Reason: answer.Found, Message: message,
		Violations: []answer.Violation{{Reason: answer.UpgradeNotAllowed, Message: message}},
	})
}

// take reports whether a version will do, and if so keeps its warnings.
func (p *planner) take(a *answer.Answer) bool {
	if a.Outcome() != answer.OK {
		return false
	}
	p.plan.Stale = p.plan.Stale || a.Stale
	p.warn(a.Warnings)
	return true
}

func (p *planner) warn(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(p.plan.Warnings, warning) {
			p.plan.Warnings = append(p.plan.Warnings, warning)
		}
	}
}

func (p *planner) fail(hop string, a *answer.Answer) {
	p.plan.Verdict, p.plan.Reason, p.plan.Violations = a.Verdict, a.Reason, a.Violations
	p.plan.Message = fmt.Sprintf("the path from %s to %s breaks at %s: %s", p.plan.From, p.plan.To, hop, a.Message)
	if a.Outcome() == answer.Undecided {
		p.plan.Message = fmt.Sprintf("cannot plan from %s to %s: %s", p.plan.From, p.plan.To, a.Message)
		return
	}
	p.plan.MissingHop = hop
}

func (p *planner) succeed(path []distribution.Spelling) {
	for _, step := range path {
		p.plan.Steps = append(p.plan.Steps, step.Text)
	}
	p.plan.Verdict, p.plan.Reason, p.plan.Allowed = answer.Exists, answer.Found, true
	p.plan.Message = "go from " + p.plan.From + " to " + strings.Join(p.plan.Steps, ", then ")
	if path == nil {
		p.plan.Message = p.plan.From + " is already the version wanted"
	}
}
