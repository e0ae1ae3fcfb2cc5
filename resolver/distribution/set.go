package distribution

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
)

// Set holds the built-in and the configured distributions.
type Set struct {
	// All holds "kubernetes", then the configured distributions, then the rest.
	All []*Distribution
	// Homes holds the built-ins as they are published, whatever is configured.
	Homes []*Distribution
}

// NewSet lays configs over the built-ins. Its error names every faulty key.
func NewSet(configs map[string]Config) (*Set, error) {
	builtin, err := builtins()
	if err != nil {
		return nil, err
	}
	var (
		set    Set
		errs   []error
		merged = maps.Clone(builtin)
	)
	for name, config := range configs {
		merged[name] = config.over(builtin[name])
	}
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		d, err := compile(name, merged[name])
		_, named := configs[name]
		d.Configured = named || name == Kubernetes
		set.All, errs = append(set.All, d), append(errs, err)
		if config, ok := builtin[name]; ok {
			home, err := compile(name, config)
			set.Homes, errs = append(set.Homes, home), append(errs, err)
		}
	}
	slices.SortStableFunc(set.All, func(a, b *Distribution) int { return cmp.Compare(a.rank(), b.rank()) })
	return &set, errors.Join(errs...)
}

func (d *Distribution) rank() int {
	switch {
	case d.Name == Kubernetes:
		return 0
	case d.Configured:
		return 1
	default:
		return 2
	}
}

// Get returns the distribution that people mean by name, or nil. An empty name
// means "kubernetes".
func (s *Set) Get(name string) *Distribution {
	name = cmp.Or(strings.TrimSpace(name), Kubernetes)
	for _, d := range s.All {
		if strings.EqualFold(d.Name, name) {
			return d
		}
	}
	return nil
}

// Names returns the names of all distributions.
func (s *Set) Names() []string {
	names := make([]string, len(s.All))
	for i, d := range s.All {
		names[i] = d.Name
	}
	return names
}

// BySuffix returns the distribution that a version's suffix names, which for no
// suffix is "kubernetes". It returns nil if no template reads the version.
func (s *Set) BySuffix(text string) *Distribution {
	for _, d := range s.All {
		if (d.Name == Kubernetes || d.Version.HasSuffix()) && d.Reads(text) {
			return d
		}
	}
	return nil
}

// At returns where a component is when the distribution is at prefix.
func (c *Component) At(prefix string) (registry.Name, error) {
	return registry.ParseRepository(cmp.Or(c.Registry, prefix) + "/" + c.Repository)
}
