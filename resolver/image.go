package resolver

import (
	"fmt"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// image is an [Image] that is ready to be asked about.
type image struct {
	Image
	// name is the whole repository, and label its part after the registry.
	name, label string
	// places names each endpoint for messages, and place all of them.
	places []string
	place  string
	// template writes the tag of a parsed version. It is nil for a fixed tag.
	template         *version.Template
	source, upstream *evidence.Source
	proxied          bool
	// foregone is the finding for an image that has no source.
	foregone  evidence.Finding
	airGapped bool
}

// tag returns the image's tag for a version.
func (i *image) tag(s *distribution.Spelling) string {
	switch {
	case i.Tag != "":
		return i.Tag
	case i.Template != "" && s.Precision != version.Unreadable:
		return i.template.Write(s.Version)
	case i.Verbatim:
		return s.Text + i.Suffix
	default:
		return s.Tag + i.Suffix
	}
}

// beforeTag returns what joins a repository to a tag or to "@" and a digest.
func beforeTag(tag string) string {
	if strings.HasPrefix(tag, "@") {
		return ""
	}
	return ":"
}

func (r *Resolver) newImage(d *distribution.Distribution, spec Image) image {
	i := image{Image: spec, name: spec.Repository, label: spec.Repository, place: spec.Registry, template: tagTemplate(d, &spec)}
	if spec.Registry != "" {
		i.name = spec.Registry + "/" + spec.Repository
	}
	name, err := registry.ParseRepository(i.name)
	if err != nil {
		i.name = clip(i.name)
		i.foregone = evidence.Finding{Verdict: answer.Missing, Reason: answer.InvalidVersion, Detail: "no node can pull " + clip(spec.Component) + ": " + err.Error()}
		return i
	}
	if i.name = name.String(); spec.Registry == "" {
		i.place, i.label, _ = strings.Cut(i.name, "/")
	}
	i.foregone = evidence.Finding{Verdict: answer.Unknown, Reason: answer.RegistryNotAllowed}
	if !r.access.allows(name) {
		i.foregone.Detail = fmt.Sprintf("tagprobe may not ask there; add %s under registries in its configuration", name.Parent())
		return i
	}
	if i.source = r.access.source(name); i.source == nil {
		i.airGapped, i.foregone.Detail = true, "this site is air-gapped"
		return i
	}
	for _, e := range i.source.Endpoints {
		i.places = append(i.places, strings.TrimSuffix(e.Name().String(), "/"+i.label))
	}
	i.place = enumerate(i.places, "or")
	r.findUpstream(d, &i)
	return i
}

func tagTemplate(d *distribution.Distribution, spec *Image) *version.Template {
	own, err := version.ParseTemplate(spec.Template)
	switch {
	case spec.Tag != "":
		return nil
	case err == nil:
		return own
	case spec.Verbatim:
		return d.Version.WithSuffix(spec.Suffix)
	default:
		return d.Tag.WithSuffix(spec.Suffix)
	}
}

// findUpstream gives an upstream to an image that is a copy of one of d's.
func (r *Resolver) findUpstream(d *distribution.Distribution, i *image) {
	c := d.Component(i.Component)
	if d.Upstream == "" || c == nil || c.Registry != "" || c.Repository != i.label {
		return
	}
	if name, err := c.At(d.Upstream); err == nil && name != i.source.Name {
		configured, _ := c.At(d.Registry)
		i.upstream, i.proxied = r.access.source(name), configured == i.source.Name
	}
}
