package resolver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

const (
	mirror   = "mirror.test"
	mirrored = "distributions: {kubernetes: {registry: mirror.test, upstream: registry.k8s.io}}\n"
	oneImage = "&component=kube-proxy"
)

// signIn returns the setting that gives a fake registry's login.
func signIn(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "password")
	must(file, os.WriteFile(file, []byte(fake.DefaultLogin.Password), 0o600))
	return fmt.Sprintf("auth: {username: %s, passwordFile: %q}", fake.DefaultLogin.Username, file)
}

func TestUpstream(t *testing.T) {
	upstream := sample()
	bubble(t, mirrored, network{public: upstream, mirror: release(fake.New(), "v1.25.9")}, func(w world) {
		w.expect(
			row{released + oneImage, "missing NotMirrored -> v1.25.9",
				"kube-proxy v1.25.16 is released but not in your mirror mirror.test; copy registry.k8s.io/kube-proxy:v1.25.16; the newest v1.25 there is v1.25.9"},
			row{unreleased, "missing VersionNotFound -> v1.25.9", ""},
			row{released + "&registry=registry.k8s.io/", "exists Found", ""},
		)
		upstream.SetFault(fake.Hang())
		w.reason("version=v1.25.91", answer.VersionNotFound)
	})
}

func TestPullThrough(t *testing.T) {
	const config = "registries: {mirror.test: {pullThrough: true}}\n"
	origin := sample()
	hosts := network{public: sample(), mirror: fake.New(fake.Zot(origin, 0))}
	bubble(t, config+mirrored, hosts, func(w world) {
		w.expect(row{unreleased + oneImage, "missing VersionNotFound", "kube-proxy v1.25.90 is not in mirror.test"})
		w.expect(row{released, "exists Found", ""})
		time.Sleep(missTTL)
		w.expect(row{unreleased + oneImage, "missing VersionNotFound -> v1.25.16",
			"kube-proxy v1.25.90 is not in mirror.test; the newest v1.25 in its partial list is v1.25.16"})
		w.hold(w.resolve("version=1.26"), row{"resolve", "unknown ListUnavailable", ""})
		origin.SetFault(fake.Down())
		w.expect(row{"version=v1.26.15", "unknown Unconfirmed", ""})
	})
	// A node falls back to the origin, so that one's not-found settles it.
	bubble(t, "registries: {mirror.test: {pullThrough: true}, registry.k8s.io: {mirrors: [mirror.test]}}", hosts, func(w world) {
		w.expect(row{"version=v1.26.15" + oneImage, "exists Found", "kube-proxy v1.26.15 is in registry.k8s.io"})
		w.reason(unreleased, answer.VersionNotFound)
	})
}

func TestHangingMirrorLeavesTimeForTheNext(t *testing.T) {
	hosts := network{mirror: sample(fake.Hang()), public: sample(fake.ForbiddenList())}
	bubble(t, "registries: {registry.k8s.io: {mirrors: [mirror.test]}}", hosts, func(w world) {
		equal(w.t, "wait", w.timed(released, answer.Found), "475ms")
		equal(w.t, "second wait", w.timed(released, answer.Found), "0s")
		w.reason(unreleased, answer.Timeout)
	})
}

func TestDeniedRepositoryNeedsASibling(t *testing.T) {
	reg := fake.New(fake.ECR())
	bubble(t, "registries: {registry.k8s.io: {"+signIn(t)+"}}", network{public: reg}, func(w world) {
		w.reason(released, answer.Unconfirmed)
		reg.Push("kube-apiserver", "v1.25.16")
		time.Sleep(missTTL)
		w.reason(released, answer.IncompleteRelease)
	})
}

func TestAirGapped(t *testing.T) {
	bubble(t, "airGapped: true\n"+mirrored, network{mirror: sample()}, func(w world) {
		w.maintain()
		w.expect(
			row{unreleased, notFound, ""},
			row{"distribution=cilium&version=1.19.4", "unknown RegistryNotAllowed AirGapped",
				"cilium/cilium v1.19.4 would come from the public quay.io, but this site is air-gapped; set distributions.cilium.registry to your mirror"},
			row{"distribution=talos&registry=mirror.test&" + released, "unknown RegistryNotAllowed AirGapped",
				"siderolabs/kubelet v1.25.16 would come from the public ghcr.io, but this site is air-gapped; set distributions.talos.components to your mirror"},
		)
	})
}

func TestOverviews(t *testing.T) {
	own := release(fake.New(), "v1.28.0", "v1.30.0", "v1.31.0")
	own.Push("kube-apiserver", "v1.28.1")
	bubble(t, mirrored, network{public: release(sample(), "v1.32.0"), mirror: own}, func(w world) {
		got := w.Overviews(w.t.Context())
		equal(w.t, "heading", []any{len(got), got[0].Registry, got[0].Upstream, got[0].Unavailable, got[0].Older}, "[1 mirror.test registry.k8s.io  false]")
		equal(w.t, "minors", got[0].Minors, "[{v1.32 [{ []} { []} { []} { []}] v1.32.0 1}"+
			" {v1.31 [{v1.31.0 []} {v1.31.0 []} {v1.31.0 []} {v1.31.0 []}] v1.31.1 1}"+
			" {v1.30 [{v1.30.0 []} {v1.30.0 []} {v1.30.0 []} {v1.30.0 []}] v1.30.0 0}"+
			" {v1.28 [{v1.28.1 []} {v1.28.0 [v1.28.1]} {v1.28.0 [v1.28.1]} {v1.28.0 [v1.28.1]}] v1.28.1 1}]")
	})
	bubble(t, "", network{public: sample(fake.ForbiddenList())}, func(w world) {
		equal(w.t, "unavailable", w.Overviews(w.t.Context())[0].Unavailable, "asked for the tags of kube-apiserver, registry.k8s.io answered 403 Forbidden")
	})
}
