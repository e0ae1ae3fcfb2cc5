package truth_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

func mirrors(hosts ...host) string {
	list := []byte("mirrors: [")
	for _, h := range hosts {
		list = fmt.Appendf(list, "%q,", h.address)
	}
	return string(list) + "]"
}

func TestEveryEndpointMustDenyAMissingVersion(t *testing.T) {
	t.Parallel()
	healthy, lacks := fake.Compose(), fake.Compose(fake.EmptyList(), fake.Fail(404, "MANIFEST_UNKNOWN"))
	for name, tc := range map[string]struct {
		first, second, origin fake.Trait
		fallback              bool
		present, absent       reasons
	}{
		"first has it":             {healthy, lacks, lacks, true, found, notFound},
		"second has it":            {lacks, healthy, lacks, true, found, notFound},
		"origin has it":            {lacks, lacks, healthy, true, found, notFound},
		"no fallback":              {lacks, lacks, healthy, false, notFound, notFound},
		"no fallback, origin down": {lacks, healthy, fake.Down(), false, found, notFound},
		"origin down":              {healthy, lacks, fake.Down(), true, found, reasons{answer.Unreachable}},
		"first down":               {fake.Down(), lacks, healthy, true, found, reasons{answer.Unreachable}},
		"second refuses":           {lacks, fake.BasicAuth(), lacks, true, unauthorized, unauthorized},
		"first is a web page":      {fake.LoginPage(), lacks, healthy, true, found, notARegistry},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, second, origin := newHost(t, tc.first), newHost(t, tc.second), newHost(t, tc.origin)
			s := start(t, patient+config(first.plain()+second.plain()+
				origin.plain(mirrors(first, second), fmt.Sprint("fallback: ", tc.fallback)), origin.prefix()))
			s.Expect(t, askPresent, tc.present...)
			s.Expect(t, askAbsent, tc.absent...)
			if !tc.fallback {
				wantNoRequests(t, origin)
			}
		})
	}
}

func TestMirrorsAreAskedInOrder(t *testing.T) {
	t.Parallel()
	first, second := newHost(t, fake.ForbiddenList()), newHost(t, fake.ForbiddenList())
	image := fake.Index("linux/s390x")
	first.PushImage(repositories[0], image, present)
	s := start(t, patient+config(first.plain()+second.plain(mirrors(first)), second.prefix()))
	got := s.Expect(t, askPresent+"&component=kube-apiserver", answer.Found)
	if got.Images[0].Digest != image.Digest {
		t.Errorf("got the digest %q, want the mirror's %s", got.Images[0].Digest, image.Digest)
	}
}

func TestMirrorsAloneAreToldTheNamespace(t *testing.T) {
	t.Parallel()
	spegel, origin := newHost(t, fake.Spegel()), newHost(t)
	withdraw(origin.Registry, present)
	s := start(t, patient+config(spegel.plain()+origin.plain(mirrors(spegel)), origin.prefix()))
	s.Expect(t, askPresent, answer.Found)
	s.Check(t, askAbsent)
	for h, want := range map[host]string{spegel: origin.address, origin: ""} {
		manifests := slices.DeleteFunc(h.Requests(), func(r fake.Record) bool { return r.Route != fake.Manifest })
		if len(manifests) == 0 || slices.ContainsFunc(manifests, func(r fake.Record) bool { return r.Query.Get("ns") != want }) {
			t.Errorf("%s got %v, want manifest requests with ns=%s", h.address, manifests, want)
		}
	}
}

func TestMirrorPathStandsInForTheKey(t *testing.T) {
	t.Parallel()
	mirror, origin := newHost(t), newHost(t, fake.Down())
	key := origin.address + "/acme/images"
	s := start(t, patient+config(mirror.plain()+
		entry(key, "plainHTTP: true", "fallback: false", fmt.Sprintf("mirrors: [%q]", mirror.prefix())), key))
	s.Expect(t, askPresent, answer.Found)
	s.Expect(t, askAbsent, answer.VersionNotFound)
}

func TestHangingMirrorLeavesTimeForTheNext(t *testing.T) {
	t.Parallel()
	hanging, origin := newHost(t, fake.Hang()), newHost(t, fake.ForbiddenList())
	s := start(t, "timeout: 3s\n"+config(hanging.plain()+origin.plain(mirrors(hanging)), origin.prefix()))
	s.Expect(t, askPresent, answer.Found)
	s.Expect(t, askAbsent, answer.Timeout)
}

func TestUpstream(t *testing.T) {
	t.Parallel()
	const unmirrored = "v1.33.5"
	mirror, upstream := newHost(t), newHost(t)
	release(upstream.Registry, unmirrored)
	s := start(t, patient+config(mirror.plain()+upstream.plain(), mirror.prefix(), field("upstream", upstream.prefix())))

	s.Expect(t, askAbsent, answer.VersionNotFound)
	got := s.Expect(t, "version="+unmirrored, answer.NotMirrored)
	wantIn(t, got.Message, unmirrored, mirror.prefix())
	for _, image := range got.Images {
		if want := upstream.prefix() + "/" + image.Component + ":" + unmirrored; image.Upstream != want {
			t.Errorf("got %q to copy, want %q", image.Upstream, want)
		}
	}
	if !slices.Equal(got.Suggestions, []string{present}) {
		t.Errorf("got the suggestions %v, want only what the mirror has", got.Suggestions)
	}

	upstream.SetFault(fake.Down())
	s.Expect(t, "version=v1.33.91", answer.VersionNotFound)
}

func TestUpstreamNeverMakesAVersionExist(t *testing.T) {
	t.Parallel()
	mirror, upstream := newHost(t, fake.Unavailable()), newHost(t)
	s := start(t, patient+config(mirror.plain()+upstream.plain(), mirror.prefix(), field("upstream", upstream.prefix())))
	s.Expect(t, askPresent, answer.RegistryError)
	s.Expect(t, askAbsent, answer.RegistryError)
}

func TestPullThroughMissNeedsUpstreamToAnswer(t *testing.T) {
	t.Parallel()
	cache, upstream := newHost(t), newHost(t, fake.Unavailable())
	s := start(t, patient+config(cache.plain("pullThrough: true")+upstream.plain(), cache.prefix(), field("upstream", upstream.prefix())))
	s.Expect(t, askAbsent, answer.Unconfirmed)
	if got := s.Resolve(t, "version=1.33"); got.Version != present || len(got.Warnings) == 0 {
		t.Errorf("resolved to %q with the warnings %q, want %s and a warning that the list is partial", got.Version, got.Warnings, present)
	}
}

// A request for a public home would go to the proxy that service.Start sets, and fail the test.
func TestAirGapped(t *testing.T) {
	t.Parallel()
	mirror := newHost(t)
	mirror.Push("rancher/k3s", "v1.33.4-k3s1")
	s := start(t, patient+"airGapped: true\n"+config(mirror.plain()+entry("docker.io", mirrors(mirror)), mirror.prefix()))

	s.Expect(t, askPresent, answer.Found)
	s.Expect(t, "distribution=k3s&version=v1.33.4-k3s1", answer.Found)
	s.Expect(t, "distribution=k3s&version=v1.33.4-k3s9", answer.VersionNotFound)
	for query, setting := range map[string]string{
		"distribution=cilium&version=1.19.4":     "distributions.cilium.registry",
		askPresent + "&registry=registry.k8s.io": "registry",
	} {
		got := s.Check(t, query)
		if got.Allowed || got.Verdict != answer.Unknown || len(got.Violations) != 1 || got.Violations[0].Reason != answer.AirGapped {
			t.Errorf("%s: got %+v, want unknown and refused as AirGapped", query, got)
		}
		wantIn(t, got.Message, setting)
	}
}
