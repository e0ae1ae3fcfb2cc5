package resolver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/cache"
	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// release is a version that some image of a target lists.
type release struct {
	version.Version
	// unlisted has a bit for each image that does not list it.
	unlisted uint32
	allowed  bool
}

// releaseBytes is the most that a release takes, with its place on each shelf.
const releaseBytes = 72

// catalog holds a target's releases in order, so that finding one takes a binary
// search. It is built once for each content of the lists, and never changed.
type catalog struct {
	fingerprint uint64
	// Each shelf holds part of the one before. Usable releases are complete and
	// allowed.
	listed, stable, usable shelf
	// advised holds the usable releases that are not deprecated, minor by minor.
	advised []shelf
}

// view is a catalog with the state of the lists behind it.
type view struct {
	*catalog
	// unavailable says why some image has no list at all, if so.
	unavailable string
	// partial says why the registry is known to hold more, if so.
	partial string
	// stale says why the lists could not be renewed, if so.
	stale string
	// empty names an image that lists no tag at all, if one does. Registries send
	// that for a wrong path too, and some for every path, so it proves nothing.
	empty string
}

// blind says why versions that the catalog lacks may be there, if so.
func (v *view) blind() string { return cmp.Or(v.unavailable, v.partial, v.empty) }

var emptyCatalog catalog

// usualImages is room enough to keep the work for a built-in kind on the stack.
const usualImages = 6

// browse returns the catalog of a target, from lists that are fit for need.
func (r *Resolver) browse(ctx context.Context, in *evidence.Inquiry, t *target, need evidence.Need) view {
	listings := append(make([]evidence.Listing, 0, usualImages), make([]evidence.Listing, len(t.listed))...)
	in.List(ctx, t.listed, need, listings)
	v := view{catalog: &emptyCatalog}
	var fingerprint uint64
	for i := range listings {
		listing, failure := &listings[i], cmp.Or(listings[i].Failure, noFailure)
		if len(listing.Lists) == 0 && t.images[i].template != nil {
			v.unavailable = cmp.Or(failure.Detail, t.images[i].foregone.Detail)
			return v
		}
		if v.partial = cmp.Or(v.partial, listing.Partial()); listing.Stale {
			v.stale = failure.Detail
		}
		tags := 0
		for _, list := range listing.Lists {
			fingerprint += list.Tags.Fingerprint() * uint64(2*i+1)
			tags += list.Tags.Len()
		}
		if tags == 0 && len(listing.Lists) > 0 && v.empty == "" {
			v.empty = t.images[i].name + " lists no tags"
		}
	}
	v.catalog = r.catalog(t, listings, fingerprint)
	return v
}

var noFailure = &registry.Error{}

func (r *Resolver) catalog(t *target, listings []evidence.Listing, fingerprint uint64) *catalog {
	if c := r.catalogs.Get(t.key).Value; c != nil && c.fingerprint == fingerprint {
		return c
	}
	r.building.Lock()
	defer r.building.Unlock()
	if c := r.catalogs.Get(t.key).Value; c != nil && c.fingerprint == fingerprint {
		return c
	}
	c := buildCatalog(t, listings)
	c.fingerprint = fingerprint
	size := 1<<10 + len(t.key.images) + len(c.listed)*releaseBytes
	r.catalogs.Put(t.key, cache.Item[*catalog]{Value: c, Size: size, Protected: t == r.defaults[t.key.distribution]})
	return c
}

func buildCatalog(t *target, listings []evidence.Listing) *catalog {
	releases, policy := listedReleases(t, listings), t.policy()
	c := &catalog{listed: make(shelf, len(releases))}
	for i := range releases {
		found := &releases[i]
		found.Pre = strings.Clone(found.Pre) // or it would keep its whole list alive
		found.allowed = policy.Allows(found.Version)
		for j := range t.images {
			if template := t.images[j].template; template != nil && !listings[j].Has(template.Write(found.Version)) {
				found.unlisted |= 1 << j
			}
		}
		c.listed[i] = found
	}
	c.stable = c.listed.keep(func(found *release) bool { return found.Stable() })
	c.usable = c.stable.keep(func(found *release) bool { return found.unlisted == 0 && found.allowed })
	c.advised = c.usable.keep(func(found *release) bool { return !policy.Deprecated.Contains(found.Version) }).minors()
	return c
}

// listedReleases returns, in order, each version that the tags can be read as.
// Signatures, hashes and floating tags cannot be.
func listedReleases(t *target, listings []evidence.Listing) []release {
	var (
		releases []release
		first    *evidence.Listing
	)
	for i := range t.images {
		if t.images[i].template == nil || t.images[i].Template != "" {
			continue
		}
		for _, list := range listings[i].Lists {
			for tag := range list.Tags.All() {
				if first != nil && first.Has(tag) {
					continue
				}
				if v, ok := t.images[i].template.Read(tag); ok {
					releases = append(releases, release{Version: v})
				}
			}
		}
		first = cmp.Or(first, &listings[i])
	}
	slices.SortFunc(releases, func(a, b release) int { return version.Compare(a.Version, b.Version) })
	return slices.Clone(slices.Compact(releases))
}
