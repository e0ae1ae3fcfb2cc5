package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/version"
	"github.com/tagprobe/tagprobe/server/admission"
)

// series gives the last patch of each minor from the first one on.
type series struct {
	major, firstMinor uint32
	lastPatches       []uint32
}

var (
	kubernetes = series{1, 25, []uint32{16, 15, 16, 15, 14, 14, 14, 11, 7, 3}}
	ownSeries  = map[string]series{
		"canal":  {3, 20, []uint32{6, 6, 5, 5, 6, 2, 5, 5, 5, 7, 5, 3}},
		"cilium": {1, 11, []uint32{20, 19, 18, 19, 19, 18, 11, 5}},
	}
)

// The one release that lacks an image.
const lackingImage, lackingTag = "kube-scheduler", "v1.34.3"

// catalog holds the tags of each repository, by its path at its public host.
type catalog struct {
	tags  map[string][]string
	hosts []string
}

func newCatalog() (*catalog, error) {
	set, err := distribution.NewSet(nil)
	if err != nil {
		return nil, err
	}
	c := &catalog{tags: map[string][]string{}}
	for _, d := range set.Homes {
		releases, ok := ownSeries[d.Name]
		if !ok {
			releases = kubernetes
		}
		for _, component := range d.Components {
			name, err := component.At(d.Registry)
			if err != nil {
				return nil, err
			}
			c.add(name, releases.tags(cmp.Or(component.Tag, d.Tag)))
		}
	}
	for _, image := range admission.PublicImages() {
		name, err := registry.ParseRepository(image)
		if err != nil {
			return nil, err
		}
		var tags []string
		for minor := 28; minor <= 34; minor++ {
			tags = append(tags, fmt.Sprintf("v0.%d.0", minor))
		}
		c.add(name, tags)
	}
	c.tags[lackingImage] = slices.DeleteFunc(c.tags[lackingImage], func(tag string) bool { return tag == lackingTag })
	return c, nil
}

func (c *catalog) add(name registry.Name, tags []string) {
	host, path, _ := strings.Cut(name.String(), "/")
	c.tags[path], c.hosts = tags, append(c.hosts, host)
}

func (s series) tags(template *version.Template) (tags []string) {
	v := version.Version{Major: s.major, Minor: s.firstMinor, Build: 1}
	for _, last := range s.lastPatches {
		candidate := v
		candidate.Pre = "rc.0"
		tags = append(tags, template.Write(candidate))
		for ; v.Patch <= last; v.Patch++ {
			tags = append(tags, template.Write(v))
		}
		v.Minor, v.Patch = v.Minor+1, 0
	}
	slices.Sort(tags)
	return tags
}
