package resolver

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/evidence"
)

// targetKey is the part of a question that decides which images it is about.
type targetKey struct {
	// distribution is nil for a lone image, which no policy covers.
	distribution *distribution.Distribution
	// registry is as it was typed, and images names the components or images.
	registry, images string
}

// target is a set of images whose names are parsed and whose endpoints are
// found. It serves every version, and is never changed once made.
type target struct {
	key    targetKey
	images []image
	// listed holds the source of each image whose tag follows the version.
	listed []*evidence.Source
	// kin is the distribution that a lone image belongs to, if any.
	kin *distribution.Distribution
}

// target returns the images of a distribution that a request is about.
func (r *Resolver) target(d *distribution.Distribution, request *Request, typed bool) (*target, error) {
	if request.Registry == "" && len(request.Component) == 0 && request.Images == nil {
		return r.defaults[d], nil
	}
	if len(request.Images) > distribution.MaxComponents {
		return nil, fmt.Errorf("there are %d images; a release has at most %d", len(request.Images), distribution.MaxComponents)
	}
	components, err := selectComponents(d, request.Component)
	if err != nil {
		return nil, err
	}
	key := targetKey{d, request.Registry, describe(components, request.Images)}
	if t, ok := r.targets.Get(key); ok {
		return t, nil
	}
	key.registry = strings.Clone(key.registry) // or it would keep its whole request alive
	prefix := key.registry
	_, malformed := registry.ParsePrefix(prefix)
	if typed && prefix != "" {
		prefix = registry.CleanPrefix(prefix)
		if _, err := registry.ParsePrefix(prefix); err != nil {
			return nil, fmt.Errorf("registry: %w", err)
		}
	}
	images := request.Images
	if images == nil {
		images = componentImages(d, prefix, components)
	}
	t := r.newTarget(key, images)
	if request.Registry == "" || malformed == nil { // else it means one thing typed and another untyped
		r.remember(t)
	}
	return t, nil
}

// remember keeps a target, unless no registry may be asked about it.
func (r *Resolver) remember(t *target) {
	if slices.ContainsFunc(t.images, func(i image) bool { return i.source != nil }) {
		r.targets.Add(t.key, t)
	}
}

// loneTarget returns the target for one repository. If that belongs to a
// distribution, its tags are read by that one's template.
func (r *Resolver) loneTarget(repository string) (*target, error) {
	key := targetKey{images: repository}
	if t, ok := r.targets.Get(key); ok {
		return t, nil
	}
	key.images = strings.Clone(repository) // or it would keep its whole request alive
	name, err := registry.ParseRepository(key.images)
	if err != nil {
		return nil, fmt.Errorf("image: %w", err)
	}
	spec, kin := r.kinOf(name)
	t := &target{key: key, kin: kin, images: []image{r.newImage(cmp.Or(kin, r.distributions.Get("")), spec)}}
	t.listed = []*evidence.Source{t.images[0].source}
	r.remember(t)
	return t, nil
}

// kinOf finds the distribution that has a repository at its own registry, or
// else one that has a component of that path.
func (r *Resolver) kinOf(name registry.Name) (Image, *distribution.Distribution) {
	whole := name.String()
	spec, kin := Image{Component: whole[strings.LastIndexByte(whole, '/')+1:], Repository: whole}, (*distribution.Distribution)(nil)
	for _, d := range r.distributions.All {
		for _, c := range d.Components {
			prefix, ok := strings.CutSuffix(whole, "/"+c.Repository)
			if exact := prefix == cmp.Or(c.Registry, d.Registry); ok && c.Tag == nil && (kin == nil || exact) {
				if spec, kin = (Image{Component: c.Name, Registry: prefix, Repository: c.Repository}), d; exact {
					return spec, kin
				}
			}
		}
	}
	return spec, kin
}

func selectComponents(d *distribution.Distribution, names []string) ([]distribution.Component, error) {
	var chosen uint64
	for _, name := range names {
		i := slices.IndexFunc(d.Components, func(c distribution.Component) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fmt.Errorf("unknown component %.64q; %s has %s", name, d.Name, enumerate(d.ComponentNames(), "and"))
		}
		chosen |= 1 << i
	}
	if chosen == 0 {
		return d.Components, nil
	}
	var components []distribution.Component
	for i, c := range d.Components {
		if chosen&(1<<i) != 0 {
			components = append(components, c)
		}
	}
	return components, nil
}

// describe returns text that is equal only for equal sets of images.
func describe(components []distribution.Component, images []Image) string {
	text := make([]byte, 0, 1024)
	for _, c := range components {
		text = append(append(text, c.Name...), ' ')
	}
	for i := range images {
		spec := &images[i]
		for _, field := range [...]string{spec.Component, spec.Registry, spec.Repository, spec.Tag, spec.Template, spec.Suffix, spec.Part, spec.RegistryField} {
			text = append(binary.AppendUvarint(text, uint64(len(field))), field...)
		}
		text = strconv.AppendBool(text, spec.Verbatim)
	}
	return string(text)
}

// componentImages returns a distribution's images, at prefix if that is set.
func componentImages(d *distribution.Distribution, prefix string, components []distribution.Component) []Image {
	images := make([]Image, len(components))
	for i, c := range components {
		images[i] = Image{Component: c.Name, Registry: cmp.Or(c.Registry, prefix, d.Registry), Repository: c.Repository}
		if c.Registry != "" {
			images[i].RegistryField = "distributions." + d.Name + ".components"
		}
		if c.Tag != nil {
			images[i].Template = c.Tag.String()
		}
	}
	return images
}

func (r *Resolver) newTarget(key targetKey, specs []Image) *target {
	t := &target{key: key, listed: make([]*evidence.Source, len(specs))}
	for i, spec := range specs {
		t.images = append(t.images, r.newImage(key.distribution, spec))
		if spec.Tag == "" {
			t.listed[i] = t.images[i].source
		}
	}
	return t
}
