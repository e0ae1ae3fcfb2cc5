package admission

import (
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/resolver"
)

// claim is one release or image that an object asks for.
type claim struct {
	// key is equal for the same claim in the object before an update.
	key     claimKey
	request resolver.Request
	// at is the field of the version, and places holds those of the other problems.
	at     field
	places []place
	// clues may show that a missing image does no harm, and doubt says why the
	// images are a guess, if they are.
	clues []clue
	doubt string
	// placeholder is a field that a template has yet to fill, if there is one.
	placeholder field
	remarks     []remark
	// unreadAPIs is where the API settings go past their limit, if they do.
	unreadAPIs field

	// noProxy says that kube-proxy is not installed.
	noProxy bool
	// cluster is the version of Kubernetes, where the claim is an add-on's.
	cluster string
	// mayJump says that the object waives the upgrade rules.
	mayJump bool
}

type claimKey struct {
	rule int
	// item names the pool or the field, where a rule makes several claims.
	item string
}

// place is the field to blame for one subject of one topic.
type place struct {
	topic   resolver.Topic
	subject string
	at      field
}

type remark struct {
	at      field
	message string
}

// read returns the text of a field that goes into an image reference.
func (c *claim) read(f field) string {
	text := f.text()
	if !c.placeholder.set() && (strings.Contains(text, "$") || strings.Contains(text, "{{")) {
		c.placeholder = f
	}
	return text
}

// addPart adds an add-on's image, whose problems are reported at its own field.
func (c *claim) addPart(at field, image resolver.Image) {
	image.Part = image.Component
	c.request.Images = append(c.request.Images, image)
	c.places = append(c.places, place{resolver.AboutImages, image.Part, at})
}

func (c *claim) addFeature(at field, feature string) {
	if !slices.Contains(c.request.Feature, feature) {
		c.request.Feature = append(c.request.Feature, feature)
	}
	c.places = append(c.places, place{resolver.AboutFeature, feature, at})
}

// blame returns the fields at which a problem is reported.
func (c *claim) blame(p *resolver.Problem) (fields []field) {
	for _, place := range c.places {
		if place.topic != p.Topic || place.subject != p.Subject {
			continue
		}
		if p.Topic == resolver.AboutImages {
			place.at = place.at.withText(p.References[0])
		}
		fields = append(fields, place.at)
	}
	if fields == nil {
		return []field{c.at}
	}
	return fields
}

// same reports whether two claims would be checked and judged alike.
func (c *claim) same(other *claim) bool {
	a, b := &c.request, &other.request
	return a.Version == b.Version && a.Image == b.Image && a.Distribution == b.Distribution && a.Registry == b.Registry &&
		a.Workerless == b.Workerless && slices.Equal(a.Images, b.Images) && slices.Equal(a.Component, b.Component) &&
		slices.Equal(a.API, b.API) && slices.Equal(a.Feature, b.Feature) &&
		len(c.places) == len(other.places) && c.sameExcuse(other)
}
