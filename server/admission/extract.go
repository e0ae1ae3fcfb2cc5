package admission

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// maxClaims is the most versions that are checked in one object.
const maxClaims = 256

// claims returns what an object asks for: one more than maxClaims at most.
func (k *kind) claims(o *Object, set *distribution.Set) []*claim {
	var claims []*claim
	for i := range k.rules {
		r := &k.rules[i]
		r.eachVersion(o, func(at, item field) {
			if len(claims) > maxClaims {
				return
			}
			if c := r.claim(o, at, set); c != nil {
				c.key = claimKey{i, cmp.Or(item.get("name").text(), item.path)}
				claims = append(claims, c)
			}
		})
		for _, path := range r.images {
			if c := r.imageClaim(o, path); c != nil {
				c.key = claimKey{i, path}
				claims = append(claims, c)
			}
		}
	}
	if !k.knows(o.APIVersion) {
		for _, c := range claims {
			c.doubt = "tagprobe does not know this API version"
		}
	}
	return claims
}

func (r *rule) eachVersion(o *Object, visit func(at, item field)) {
	switch {
	case r.override != "" && o.get(r.override).filled():
		visit(o.get(r.override), field{})
	case r.fallback != "" && !o.get(r.version).filled():
		visit(o.get(r.version), field{})
	default:
		o.each(r.version, func(at, item field) {
			if at.filled() {
				visit(at, item)
			}
		})
	}
}

func (r *rule) claim(o *Object, at field, set *distribution.Set) *claim {
	c := &claim{at: at, clues: findClues(o, r.signs)}
	q := &c.request
	q.Distribution, q.Version, q.Exact = r.distribution, cmp.Or(c.read(at), r.fallback), true
	q.Bare, q.AllowMinor, q.RegistryField = r.bare, r.allowMinor, r.registry
	if r.addsV && !strings.HasPrefix(q.Version, "v") {
		q.Version = "v" + q.Version
	}
	if r.registry != "" {
		q.Registry = c.read(o.get(r.registry))
	}
	for _, path := range r.flags {
		c.addFlags(o.get(path))
	}
	for _, g := range r.features {
		o.each(g.path, func(found, _ field) { c.addFeature(found, g.feature) })
	}
	for _, path := range r.images {
		if o.get(path).filled() {
			c.doubt = cmp.Or(c.doubt, path+" "+overridden)
		}
	}
	if r.compose != nil && !r.compose(o, c) {
		return nil
	}
	c.pickDistribution(set, r.suffixPicks)
	return c
}

// imageClaim returns the claim for a whole reference. One without a host is left
// alone, since where it comes from depends on the node.
func (r *rule) imageClaim(o *Object, path string) *claim {
	at := o.get(path)
	if host, _, ok := strings.Cut(at.string(), "/"); !ok || !strings.ContainsAny(host, ".:") {
		return nil
	}
	c := &claim{at: at, clues: findClues(o, r.signs)}
	c.request.Image, c.request.RegistryField = c.read(at), path
	return c
}

// pickDistribution settles which distribution is asked, and whether that is a guess.
func (c *claim) pickDistribution(set *distribution.Set, suffixPicks bool) {
	q := &c.request
	d, named := set.Get(q.Distribution), q.Registry != "" || q.Images != nil
	if open := q.Distribution == ""; open || suffixPicks {
		if other := set.BySuffix(q.Version); other != nil && (open || sameImages(d, other, q)) {
			d = other
		}
	}
	q.Distribution = d.Name
	if !named && !readable(set, q.Version) {
		c.doubt = cmp.Or(c.doubt, "no distribution describes this version, so its registry is a guess")
	}
	if c.noProxy && d.Component("kube-proxy") != nil {
		q.Component = slices.DeleteFunc(d.ComponentNames(), func(name string) bool { return name == "kube-proxy" })
	}
}

// sameImages reports whether other is a vendor's build of d, with the very tags
// that d would ask for.
func sameImages(d, other *distribution.Distribution, q *resolver.Request) bool {
	return other != d && slices.Equal(d.ComponentNames(), other.ComponentNames()) && d.ReadExact(q.Version).Tag == other.ReadExact(q.Version).Tag
}

// readable reports whether text is a minor, or is some distribution's version,
// however it was typed.
func readable(set *distribution.Set, text string) bool {
	return slices.ContainsFunc(set.All, func(d *distribution.Distribution) bool {
		precision := d.Read(text).Precision
		return precision == version.Full || precision == version.MinorOnly
	})
}
