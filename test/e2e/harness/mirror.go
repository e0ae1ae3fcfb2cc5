package harness

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// publicHosts are the homes of the built-in distributions.
var publicHosts = []string{"registry.k8s.io", "docker.io", "quay.io", "ghcr.io", "public.ecr.aws"}

// KamajiImages are the public repositories that a TenantControlPlane with every
// add-on pulls from.
var KamajiImages = []string{
	"registry.k8s.io/kube-apiserver", "registry.k8s.io/kube-controller-manager",
	"registry.k8s.io/kube-scheduler", "registry.k8s.io/kube-proxy",
	"registry.k8s.io/kas-network-proxy/proxy-server", "registry.k8s.io/kas-network-proxy/proxy-agent",
}

// MirrorConfig returns a registries section in which a plain HTTP registry stands
// in for every public one, with no fallback. It must hold each repository under
// its whole public name, as [StartMirror] does.
func MirrorConfig(host string) string {
	var config strings.Builder
	fmt.Fprintf(&config, "registries:\n  %q: {plainHTTP: true}\n", host)
	for _, public := range publicHosts {
		fmt.Fprintf(&config, "  %s: {mirrors: [%q], fallback: false}\n", public, path.Join(host, public))
	}
	return config.String()
}

// StartMirror starts a docker-registry with the real tags of public repositories,
// such as "registry.k8s.io/kube-apiserver", each under that whole name.
func StartMirror(t testing.TB, repositories ...string) *Registry {
	t.Helper()
	r := StartRegistry(t, RegistryOptions{})
	for _, repository := range repositories {
		r.Push(t, repository, RealTags(t, repository)...)
	}
	return r
}

var recentRelease = regexp.MustCompile(`^v1\.(2[89]|3[0-6])\.\d+$`)

// RecentReleases returns the real stable releases of 1.28 to 1.36, for which all
// of [KamajiImages] exist.
func RecentReleases(t testing.TB) []string {
	t.Helper()
	return slices.DeleteFunc(RealTags(t, KamajiImages[0]), func(tag string) bool { return !recentRelease.MatchString(tag) })
}
