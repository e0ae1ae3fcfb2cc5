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

// site is the repositories under one prefix, which a diagnosis examines together.
type site struct {
	prefix registry.Name
	// entry stands for the site's connection and login.
	entry *registry.Endpoint
	// specimens is empty if no repository there is known.
	specimens []specimen
}

type specimen struct {
	endpoint *registry.Endpoint
	template *version.Template
	invented string
}

// addSites files each endpoint of the query's images, and of their upstreams.
func (q *query) addSites(sites []*site) []*site {
	for i := range q.target.images {
		image := &q.target.images[i]
		for _, source := range []*evidence.Source{image.source, image.upstream} {
			if source == nil {
				continue
			}
			for _, e := range source.Endpoints {
				at := slices.IndexFunc(sites, func(s *site) bool { return s.prefix == e.Name().Parent() })
				if at < 0 {
					at, sites = len(sites), append(sites, &site{prefix: e.Name().Parent(), entry: e})
				}
				if s := sites[at]; !slices.ContainsFunc(s.specimens, func(known specimen) bool { return known.endpoint.ID() == e.ID() }) {
					s.specimens = append(s.specimens, specimen{e, image.template, image.tag(&q.move.To)})
				}
			}
		}
	}
	return sites
}

// addBareSites adds the keys of the registries section that no site is under.
func (r *Resolver) addBareSites(sites []*site) []*site {
	for _, prefix := range r.options.Client.Prefixes() {
		source := r.access.source(prefix)
		if source == nil {
			continue
		}
		for _, e := range source.Endpoints {
			if !slices.ContainsFunc(sites, func(s *site) bool { return s.entry.SharesSettings(e) }) {
				sites = append(sites, &site{prefix: e.Name(), entry: e})
			}
		}
	}
	return sites
}

func (s *site) examine(ctx context.Context) answer.Section {
	section := answer.Section{Subject: s.prefix.String(), Steps: s.entry.ExamineConnection(ctx)}
	if section.Failed() {
		return section
	}
	if len(s.specimens) == 0 {
		section.Steps = append(section.Steps, s.entry.ExamineLogin(ctx),
			answer.Step{Name: "list", Result: answer.Skipped, Detail: "no repository here is known; name one to have it examined"})
		return section
	}
	if section.Steps = append(section.Steps, s.entry.ExamineAccess(ctx, s.specimens[0].invented)); section.Failed() {
		return section
	}
	steps := make([][]answer.Step, len(s.specimens))
	var running sync.WaitGroup
	for i, one := range s.specimens {
		running.Go(func() { steps[i] = one.endpoint.ExamineRepository(ctx, one.choose, one.invented) })
	}
	running.Wait()
	section.Steps = append(section.Steps, slices.Concat(steps...)...)
	return section
}

// choose returns the newest release among tags, or else the last of them.
func (s specimen) choose(tags *registry.Tags) (chosen string) {
	var newest *version.Version
	for tag := range tags.All() {
		v, ok := s.template.Read(tag)
		if ok && v.Stable() && (newest == nil || version.Compare(v, *newest) > 0) {
			chosen, newest = tag, &v
		} else if newest == nil {
			chosen = tag
		}
	}
	return chosen
}
