package resolver

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/apis"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// judge returns what policy has against the version in question. A minor that
// stands for an unknown patch is refused only if its first and its last would be.
func (q *query) judge() []Problem {
	if !q.move.To.Comparable() {
		return q.judgeUnreadable()
	}
	problems := q.judgeMove(&q.move)
	if q.move.To.Precision == version.MinorOnly && slices.ContainsFunc(problems, isBreach) {
		last := q.move
		last.To.Version.Patch = math.MaxInt32
		if others := q.judgeMove(&last); !slices.ContainsFunc(others, isBreach) {
			return others
		}
	}
	return problems
}

func isBreach(p Problem) bool { return p.Weight == Breach }

// judgeUnreadable keeps a tag such as "latest" from slipping past a policy.
func (q *query) judgeUnreadable() []Problem {
	supported := q.target.policy().Supported
	if supported == nil || !registry.ValidTag(q.move.To.Tag) {
		return nil
	}
	return []Problem{breach(AboutVersion, answer.Unsupported, "%s %s is not supported; use %s", q.d.Name, q.move.To.Text, supported)}
}

func breach(topic Topic, reason answer.Reason, format string, args ...any) Problem {
	return Problem{Topic: topic, Weight: Breach, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (q *query) judgeMove(move *distribution.Move) []Problem {
	problems := q.judgeVersion(&move.To)
	if upgrades := q.target.policy().Upgrades; move.From.Precision != version.Unreadable && !upgrades.Allows(move) {
		problems = append(problems, breach(AboutUpgrade, answer.UpgradeNotAllowed, "%s may not go from %s to %s; %s",
			q.d.Name, move.From.Text, move.To.Text, q.allowedMoves(upgrades, move)))
	}
	for _, finding := range q.apiFindings(move.To.Version) {
		problem := Problem{Topic: AboutAPI, Subject: finding.Setting.String(), Reason: finding.Violation, Message: finding.Message}
		if finding.Violation != "" {
			problem.Weight = Breach
		}
		problems = append(problems, problem)
	}
	for _, name := range q.features {
		if versions := q.d.Features[name]; !versions.Contains(move.To.Version) {
			problem := breach(AboutFeature, answer.FeatureUnavailable, "%s %s does not have %s, which needs %s", q.d.Name, move.To.Text, name, versions)
			problem.Subject = name
			problems = append(problems, problem)
		}
	}
	return problems
}

func (q *query) judgeVersion(s *distribution.Spelling) (problems []Problem) {
	policy := q.target.policy()
	if !policy.Supports(s.Version) {
		problems = append(problems, breach(AboutVersion, answer.Unsupported, "%s %s is not supported; use %s", q.d.Name, s.Text, policy.Supported))
	}
	for _, block := range policy.Blocked {
		if block.Versions.Contains(s.Version) {
			problems = append(problems, breach(AboutVersion, answer.Blocked, "%s %s is blocked (%s); use a version outside %s",
				q.d.Name, s.Text, cmp.Or(block.Reason, "by policy"), block.Versions))
		}
	}
	if policy.Deprecated.Contains(s.Version) {
		message := q.d.Name + " " + s.Text + " is deprecated"
		if policy.Supported != nil {
			message += "; move to " + policy.Supported.String()
		}
		problems = append(problems, Problem{Topic: AboutVersion, Message: message})
	}
	return problems
}

// allowedMoves says where the rules let a cluster go from its version.
func (q *query) allowedMoves(upgrades *distribution.Upgrades, move *distribution.Move) string {
	from := move.From.Version
	lowest, highest := move.From.Text, from
	if upgrades.AllowDowngrade {
		lowest = q.spellLine(version.Version{Major: from.Major, Minor: from.Minor - min(from.Minor, upgrades.MaxMinorStep)})
	}
	highest.Minor += min(upgrades.MaxMinorStep, math.MaxInt32)
	var text strings.Builder
	fmt.Fprintf(&text, "it may go to versions from %s through %s", lowest, q.spellLine(highest))
	for _, exception := range upgrades.Exceptions {
		if exception.From.Contains(from) {
			fmt.Fprintf(&text, ", or to %s", exception.To)
			if exception.Kubernetes != nil {
				fmt.Fprintf(&text, " when Kubernetes is %s", exception.Kubernetes)
			}
		}
	}
	return text.String()
}

// apiFindings judges the query's APIs for the cluster's version, which is v
// unless it was given apart.
func (q *query) apiFindings(v version.Version) []apis.Finding {
	if len(q.apis) == 0 {
		return nil
	}
	if q.move.Kubernetes.Precision != version.Unreadable {
		v = q.move.Kubernetes.Version
	}
	required := q.d.Policy.RequiredAPIs
	if q.workerless && q.d.Policy.RequiredAPIsWorkerless != nil {
		required = q.d.Policy.RequiredAPIsWorkerless
	}
	return apis.Check(int(v.Major), int(v.Minor), q.apis, required)
}

// startsWith reports whether the API server of v's minor knows the query's APIs.
func (q *query) startsWith(v version.Version) bool {
	return !slices.ContainsFunc(q.apiFindings(v), func(f apis.Finding) bool { return f.Violation == answer.APIUnknown })
}

// admits reports whether v meets the rules that the query itself brings. Those
// that hold for every query are already applied in the catalog.
func (q *query) admits(v version.Version) bool {
	for _, name := range q.features {
		if !q.d.Features[name].Contains(v) {
			return false
		}
	}
	move := q.move
	move.To = distribution.Spelling{Version: v, Precision: version.Full}
	return (move.From.Precision == version.Unreadable || q.target.policy().Upgrades.Allows(&move)) && q.startsWith(v)
}
