package truth_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

// olderReleases is above the page size of 1,000, so the present tag is on a later page.
const olderReleases = 1100

// listing is a set of acceptable replies from /v1/versions.
type listing int

const (
	whole   listing = 1 << iota // Every release, not marked partial.
	partial                     // Marked partial.
	none                        // Unknown.
	short                       // Too few releases and no mark: right only where nothing gives it away.
)

// personality is a registry and the right answers about it.
type personality struct {
	trait fake.Trait
	// cache, in place of trait, makes a pull-through cache of the registry that
	// holds the releases. behindCache is that registry's fault.
	cache       func(upstream *fake.Registry) fake.Trait
	behindCache fake.Trait
	// upstream configures a healthy registry with the same releases as upstream.
	upstream bool
	login    bool
	// hangs shortens the timeout. The answers then must not depend on speed.
	hangs bool

	present, absentTag, absentRepository reasons
	list                                 listing
}

func TestPersonalities(t *testing.T) {
	t.Parallel()
	for name, p := range personalities() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, h := p.start(t)
			for _, got := range []answer.Answer{
				s.Expect(t, askPresent, p.present...),
				s.Expect(t, askAbsent, p.absentTag...),
				s.Expect(t, "image="+h.prefix()+"/nosuch:"+present, p.absentRepository...),
			} {
				text := fmt.Sprintf("%+v", got)
				refuteSecrets(t, "an answer", text)
				if strings.Contains(text, fake.BodyMarker) {
					t.Errorf("an answer quotes the registry's body: %s", text)
				}
			}
			if got := s.Versions(t, ""); classify(got)&p.list == 0 {
				t.Errorf("versions: got %s with %d of %d releases and partial %t (%s), want the listing %04b",
					got.Verdict, len(got.Versions), olderReleases+1, got.Partial, got.Message, p.list)
			}
		})
	}
}

func (p personality) start(t *testing.T) (*service.Service, host) {
	t.Helper()
	tags := append(versions(olderReleases), present)
	settings, top := []string{"requestsPerSecond: 10000"}, patient
	var reg *fake.Registry
	if p.cache == nil {
		reg = fake.New(p.trait)
		release(reg, tags...)
	} else {
		origin := fake.New()
		release(origin, tags...)
		if p.behindCache != nil {
			origin.SetFault(p.behindCache)
		}
		reg = fake.New(p.cache(origin))
		release(reg, tags[0])
		settings = append(settings, "pullThrough: true")
	}
	if p.login {
		settings = append(settings, signIn(t))
	}
	if p.hangs {
		top = "timeout: 1s\n"
	}
	h := host{reg, listen(t, reg, nil)}
	if !p.upstream {
		return start(t, top+config(h.plain(settings...), h.prefix())), h
	}
	upstream := newHost(t)
	return start(t, top+config(h.plain(settings...)+upstream.plain(), h.prefix(), field("upstream", upstream.prefix()))), h
}

func classify(got answer.Versions) listing {
	incomplete := slices.ContainsFunc(got.Versions, func(r answer.Release) bool { return !r.Complete })
	switch {
	case got.Verdict == answer.Unknown:
		return none
	case got.Partial:
		return partial
	case len(got.Versions) == olderReleases+1 && !incomplete:
		return whole
	default:
		return short
	}
}
