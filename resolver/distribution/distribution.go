// Package distribution holds what tagprobe knows of a family of releases: its
// images, the spelling of its versions, and the policy for using them. All of
// it is data, and the built-in distributions are files in the users' own format.
package distribution

import (
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// Kubernetes is the name of the default distribution.
const Kubernetes = "kubernetes"

// Distribution is a validated [Config]. It is never changed once made.
type Distribution struct {
	Name string
	// Configured says that its lists are kept fresh: it is the default one, or
	// the configuration names it.
	Configured bool
	// Registry and Upstream are prefixes. Upstream may be empty.
	Registry, Upstream string
	Version, Tag       *version.Template
	Components         []Component
	AllowMinor         bool
	Platforms          []registry.Platform
	Watch              []string
	Policy             Policy
	Features           map[string]*version.Range
}

// Component is one image of a release.
type Component struct {
	Name, Repository string
	// Registry is empty, and Tag nil, where they are the distribution's.
	Registry string
	Tag      *version.Template
}

// Spelling is a version as someone wrote it, and what could be made of it.
type Spelling struct {
	// Text is the version as it is shown.
	Text      string
	Version   version.Version
	Precision version.Precision
	// Tag is the tag that the text stands for. It may be an invalid one.
	Tag string
}

// Comparable reports whether the text is a version that rules can be applied to
// and that a message can show as it is.
func (s *Spelling) Comparable() bool {
	return s.Precision != version.Unreadable && registry.ValidTag(s.Tag)
}

// Spell returns the spelling of a version.
func (d *Distribution) Spell(v version.Version) Spelling { return d.spelled(v, d.Version.Write(v)) }

// spelled takes text that one of the templates writes for v.
func (d *Distribution) spelled(v version.Version, text string) Spelling {
	s := Spelling{Text: text, Version: v, Precision: version.Full, Tag: text}
	if d.Tag != d.Version {
		s.Tag = d.Tag.Write(v)
	}
	return s
}

// Read interprets a version as people type it: with stray spaces, in any case,
// with or without its "v", spelled as a tag, or with the space that a query
// string makes of "+".
func (d *Distribution) Read(text string) Spelling {
	if v, ok := d.Version.Read(text); ok && v.Stable() {
		return d.spelled(v, text)
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if core, _, spaced := strings.Cut(text, " "); spaced && unread(core).Precision == version.CoreOnly {
		text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || c == '+' }), "+")
	}
	for _, template := range [...]*version.Template{d.Version, d.Tag} {
		if v, ok := template.ReadTyped(text); ok {
			return d.Spell(v)
		}
	}
	s := unread(text)
	if s.Precision == version.Unreadable {
		return s
	}
	if text = strings.TrimLeft(text, "vV"); d.Version.HasV() {
		text = "v" + text
	}
	return unread(text)
}

// ReadExact interprets a version as a controller does, with no cleaning.
func (d *Distribution) ReadExact(text string) Spelling {
	for _, template := range [...]*version.Template{d.Version, d.Tag} {
		if v, ok := template.Read(text); ok {
			return d.spelled(v, text)
		}
	}
	return unread(text)
}

// unread spells a version that no template reads. Its tag follows kubeadm.
func unread(text string) Spelling {
	v, precision := version.Guess(text)
	return Spelling{Text: text, Version: v, Precision: precision, Tag: strings.ReplaceAll(text, "+", "_")}
}

// Reads reports whether one of the distribution's templates describes text.
func (d *Distribution) Reads(text string) bool { return d.Read(text).Precision == version.Full }

// Component returns the component of that name, or nil.
func (d *Distribution) Component(name string) *Component {
	if i := slices.IndexFunc(d.Components, func(c Component) bool { return c.Name == name }); i >= 0 {
		return &d.Components[i]
	}
	return nil
}

// ComponentNames returns the names of the components, in order.
func (d *Distribution) ComponentNames() []string {
	names := make([]string, len(d.Components))
	for i, c := range d.Components {
		names[i] = c.Name
	}
	return names
}
