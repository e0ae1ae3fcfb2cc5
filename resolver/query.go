package resolver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/apis"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// MaxRepeats is how often one parameter may repeat.
const MaxRepeats = 256

// query is a validated request.
type query struct {
	// d spells versions. For a lone image it has no other say.
	d      *distribution.Distribution
	target *target
	// move.To is the version in question. The others are unreadable if not given.
	move      distribution.Move
	platforms []registry.Platform
	apis      []apis.Setting
	features  []string

	exact, workerless, allowMinor, bare bool
	registryField                       string
}

var noPolicy distribution.Policy

func (t *target) lone() bool { return t.key.distribution == nil }

func (t *target) policy() *distribution.Policy {
	if t.lone() {
		return &noPolicy
	}
	return &t.key.distribution.Policy
}

// spell writes a version as the asker must type it.
func (q *query) spell(v version.Version) string {
	switch {
	case q.target.lone():
		return q.d.Tag.Write(v)
	case q.bare:
		return strings.TrimPrefix(q.d.Version.Write(v), "v")
	default:
		return q.d.Version.Write(v)
	}
}

// spellLine writes a version's minor as the asker would.
func (q *query) spellLine(v version.Version) string {
	if q.d.Version.HasV() && !q.bare {
		return "v" + v.LineName()
	}
	return v.LineName()
}

// parse fills an empty query from a request that names a version or an image.
// Typed says that a person wrote it, and not a controller.
func (r *Resolver) parse(q *query, request *Request, typed bool) error {
	if strings.TrimSpace(request.Image) != "" {
		return r.parseImage(q, &request.Question)
	}
	if typed && strings.TrimSpace(request.Version) == "" {
		return errors.New("version is missing; give one, as in version=v1.33.4, or a whole reference as image")
	}
	if err := r.parseScope(q, request, typed); err != nil {
		return err
	}
	if q.exact {
		q.move.To = q.d.ReadExact(request.Version)
	} else {
		q.move.To = q.d.Read(request.Version)
	}
	return nil
}

// parseScope is parse for all of a request but its version.
func (r *Resolver) parseScope(q *query, request *Request, typed bool) error {
	d := r.distributions.Get(request.Distribution)
	if d == nil {
		return fmt.Errorf("unknown distribution %.64q; there are %s", request.Distribution, enumerate(r.distributions.Names(), "and"))
	}
	if max(len(request.Component), len(request.API), len(request.Feature)) > MaxRepeats {
		return fmt.Errorf("component, api and feature may each be given at most %d times", MaxRepeats)
	}
	q.d, q.exact, q.workerless, q.bare = d, request.Exact, request.Workerless, request.Bare
	q.allowMinor, q.registryField = d.AllowMinor || request.AllowMinor, request.RegistryField
	var errs [6]error
	q.target, errs[0] = r.target(d, request, typed)
	q.platforms, errs[1] = parsePlatforms(request.Platform, d.Platforms)
	errs[2] = parseOther(&q.move.From, d, "from", request.From)
	errs[3] = parseOther(&q.move.Kubernetes, d, "kubernetes", request.Kubernetes)
	q.apis, errs[4] = parseAPIs(request.API)
	q.features, errs[5] = parseFeatures(d, request.Feature)
	return cmp.Or(errs[:]...)
}

func (r *Resolver) parseImage(q *query, question *answer.Question) (err error) {
	rest := *question
	rest.Image, rest.Platform, rest.Exact = "", nil, false
	if others := rest.Params().Encode(); others != "" {
		name, _, _ := strings.Cut(others, "=")
		return fmt.Errorf("image names a whole reference, so %s does not go with it; only platform does", name)
	}
	repository, tag := registry.SplitReference(strings.TrimSpace(question.Image))
	if q.target, err = r.loneTarget(repository); err != nil {
		return err
	}
	q.d, q.exact = cmp.Or(q.target.kin, r.distributions.Get("")), true
	q.move.To = q.d.ReadExact(tag)
	q.move.To.Tag = tag
	q.platforms, err = parsePlatforms(question.Platform, nil)
	return err
}

func parsePlatforms(texts []string, otherwise []registry.Platform) ([]registry.Platform, error) {
	if len(texts) == 0 {
		return otherwise, nil
	}
	if len(texts) > MaxRepeats {
		return nil, fmt.Errorf("platform may be given at most %d times", MaxRepeats)
	}
	var platforms []registry.Platform
	for _, list := range texts {
		for text := range strings.SplitSeq(list, ",") {
			platform, err := registry.ParsePlatform(text)
			if err == nil && len(platforms) == MaxRepeats {
				err = fmt.Errorf("give at most %d", MaxRepeats)
			}
			if err != nil {
				return nil, fmt.Errorf("platform: %w", err)
			}
			if !slices.Contains(platforms, platform) {
				platforms = append(platforms, platform)
			}
		}
	}
	return platforms, nil
}

// parseOther reads a version that is not the one in question.
func parseOther(s *distribution.Spelling, d *distribution.Distribution, name, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if *s = d.Read(text); !s.Comparable() {
		return fmt.Errorf("%s: %.64q is not a version; write one such as v1.33.4", name, text)
	}
	return nil
}

func parseAPIs(texts []string) ([]apis.Setting, error) {
	var settings []apis.Setting
	for _, list := range texts {
		for text := range strings.SplitSeq(list, ",") {
			if strings.TrimSpace(text) == "" {
				continue
			}
			setting, err := apis.ParseSetting(text)
			if err == nil && len(settings) == MaxRepeats {
				err = fmt.Errorf("give at most %d entries", MaxRepeats)
			}
			if err != nil {
				return nil, fmt.Errorf("api: %w", err)
			}
			settings = append(settings, setting)
		}
	}
	return settings, nil
}

func parseFeatures(d *distribution.Distribution, texts []string) ([]string, error) {
	var features []string
	for _, text := range texts {
		name := strings.TrimSpace(text)
		if d.Features[name] == nil {
			known := slices.Sorted(maps.Keys(d.Features))
			i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) })
			if i < 0 {
				return nil, fmt.Errorf("unknown feature %.64q; %s has %s", text, d.Name, cmp.Or(enumerate(known, "and"), "none configured"))
			}
			name = known[i]
		}
		if !slices.Contains(features, name) {
			features = append(features, name)
		}
	}
	return features, nil
}
