package evidence

import (
	"time"

	"github.com/tagprobe/tagprobe/registry"
)

// manifestRetry is how soon a tag is asked for again after a failure.
const manifestRetry = time.Second

type state int

const (
	unasked state = iota
	pending
	present
	unfit // present, but not for every platform
	absent
	failed
)

// sighting is what one endpoint is known to say of one tag.
type sighting struct {
	state state
	// at is when the deciding request was sent, or the pending one.
	at time.Time
	// manifest is nil where a list decided and no manifest is known.
	manifest *registry.Manifest
	// unlisted says that a list lacks the tag, so that a miss is likely.
	unlisted bool
	// noRepository says that the whole repository was denied, and credentialed
	// that this was in reply to credentials.
	noRepository, credentialed bool
	failure                    *registry.Error
	// remembered says that the endpoint failed, and that it last had the tag.
	remembered bool
}

// sight weighs what is known of a tag at one endpoint, and, if it may, asks for
// what is lacking.
func (in *Inquiry) sight(source *Source, e *registry.Endpoint, probe *Probe, mayAsk bool) sighting {
	list := in.store.lists.Get(e.ID())
	if mayAsk {
		_ = in.renewList(source, e, &list, in.terms.TTL) // checks work without a list
	}
	tag := in.store.manifests.Get(tagKey{e.ID(), probe.Tag})
	listed := list.Loaded() && list.Value.Tags.Has(probe.Tag)
	s, life := in.newest(&list, &tag, listed, probe)
	s.unlisted = list.Loaded() && !listed

	if age := in.began.Sub(s.at); s.state != unasked && age < life {
		if tag.Due(life, in.began) && s.at.Equal(tag.At) && (!listed || len(probe.Platforms) > 0 || s.state == absent) {
			_ = in.askManifest(e, probe, &tag, &s) // ahead of expiry, so a failure can wait
		}
		in.consultList(source, e, &list, &s)
		return s
	}
	if !mayAsk {
		return sighting{}
	}
	s.failure = in.askManifest(e, probe, &tag, &s)
	if s.failure == nil && in.awaits(e, tag.LoadingSince) {
		return sighting{state: pending, at: tag.LoadingSince, unlisted: s.unlisted}
	}
	if len(probe.Platforms) == 0 && in.awaitsList(e, &list) {
		return sighting{state: pending, at: list.LoadingSince}
	}
	if s.failure == nil {
		s.failure = e.Late()
	}
	s.failure = in.blame(e, &list, s.failure)
	s.remembered = s.state == present && !s.failure.Local && in.began.Sub(s.at) < in.terms.MaxStale
	s.state = failed
	return s
}

// newest returns the newest evidence about a tag, of any age, and its lifetime.
// A list is evidence only of what it holds, and never of platforms.
func (in *Inquiry) newest(list *listEntry, tag *manifestEntry, listed bool, probe *Probe) (sighting, time.Duration) {
	platforms := len(probe.Platforms) > 0
	found := tag.Loaded() && tag.Value.Presence == registry.Present
	listIsNewer := listed && list.At.After(tag.At)
	switch {
	case listIsNewer && !platforms:
		s := sighting{state: present, at: list.At}
		if found && tag.Within(in.terms.TTL, in.began) {
			s.manifest = tag.Value
		}
		return s, in.terms.TTL
	case found && platforms && tag.Value.Platforms != nil && probe.lacking(tag.Value) != nil:
		return sighting{state: unfit, at: tag.At, manifest: tag.Value}, in.terms.MissTTL
	case found && (!platforms || tag.Value.Platforms != nil):
		return sighting{state: present, at: tag.At, manifest: tag.Value}, in.terms.TTL
	case tag.Loaded() && !found && !listIsNewer:
		noRepository := tag.Value.Presence == registry.NoRepository
		return sighting{state: absent, at: tag.At, noRepository: noRepository, credentialed: tag.Value.Credentialed}, in.terms.MissTTL
	}
	return sighting{}, 0
}

// consultList adds what a list can tell beside a manifest's reply.
func (in *Inquiry) consultList(source *Source, e *registry.Endpoint, list *listEntry, s *sighting) {
	switch {
	case s.state == present && s.unlisted && s.at.After(list.At):
		// The tag was pushed since, so the list would hide it from suggestions.
		_ = in.renewList(source, e, list, in.terms.MissTTL)
	case s.state != absent:
	case list.Within(in.terms.TTL, in.began):
		// Some registries deny the tag in one reply and the repository in the other.
		s.noRepository = s.noRepository || list.Value.NoRepository && !in.store.showedTag(e.Name(), in.began.Add(-in.terms.TTL))
	default:
		in.awaitsList(e, list)
	}
}

// awaitsList reports whether a list that may yet settle a doubt is on its way.
func (in *Inquiry) awaitsList(e *registry.Endpoint, list *listEntry) bool {
	return list.Loading() && list.Err == nil && !list.Within(in.terms.TTL, in.began) && in.awaits(e, list.LoadingSince)
}

// askManifest starts a load unless one runs, and updates the entry to say so.
// It returns why none could be started.
func (in *Inquiry) askManifest(e *registry.Endpoint, probe *Probe, tag *manifestEntry, known *sighting) *registry.Error {
	hold := func(*registry.Error) time.Duration { return min(manifestRetry, in.terms.MissTTL) }
	if err := heldFailure(in, e, tag, hold); err != nil || tag.Loading() {
		return err
	}
	request := registry.ManifestRequest{Tag: probe.Tag, Lane: in.lane, Platforms: len(probe.Platforms) > 0, Unlisted: known.unlisted}
	if tag.Loaded() {
		request.Previous = *tag.Value
	}
	// No one can make up a tag that was fetched. The many that are only listed stay
	// out of this lane, or they would hold up the list that answers them all.
	if known.state == present && known.manifest != nil && in.lane == registry.Lookup {
		request.Lane = registry.Refresh
	}
	if err := in.store.loadManifest(e, request, tag); err != nil {
		return err
	}
	tag.LoadingSince = in.now
	return nil
}
