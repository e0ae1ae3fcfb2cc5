package resolver

import (
	"slices"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/evidence"
)

// access decides which repositories may be asked about. Callers can name any
// registry, and without this list they could aim tagprobe at any address.
type access struct {
	client *registry.Client
	// own holds the distributions' repositories, at all their homes.
	own map[registry.Name]bool
	// offLimits holds the public hosts when air-gapped.
	offLimits map[string]bool
}

func newAccess(set *distribution.Set, options *Options, airGapped bool) *access {
	a := &access{client: options.Client, own: map[registry.Name]bool{}, offLimits: map[string]bool{}}
	for _, d := range slices.Concat(set.All, set.Homes) {
		for _, c := range d.Components {
			for _, prefix := range []string{d.Registry, d.Upstream} {
				if name, err := c.At(prefix); err == nil {
					a.own[name] = true
					if airGapped && slices.Contains(set.Homes, d) {
						a.offLimits[name.Host()] = true
					}
				}
			}
		}
	}
	for _, image := range options.PublicImages {
		if name, err := registry.ParseRepository(image); err == nil {
			a.own[name] = true
		}
	}
	return a
}

func (a *access) allows(name registry.Name) bool { return a.own[name] || a.client.Covers(name) }

// source returns the source for an allowed repository, or nil if only a public
// host could serve it and those are off limits.
func (a *access) source(name registry.Name) *evidence.Source {
	endpoints := slices.DeleteFunc(a.client.Endpoints(name), func(e *registry.Endpoint) bool {
		return a.offLimits[e.Name().Host()]
	})
	if len(endpoints) == 0 {
		return nil
	}
	return &evidence.Source{Name: name, Endpoints: endpoints, Configured: a.own[name]}
}
