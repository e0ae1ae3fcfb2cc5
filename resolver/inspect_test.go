package resolver_test

import (
	"slices"
	"testing"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

func TestInspect(t *testing.T) {
	var (
		server       = resolver.Image{Component: "kube-apiserver", Registry: public, Repository: "kube-apiserver", Verbatim: true}
		konnectivity = resolver.Image{Component: "server", Repository: public + "/kas-network-proxy/proxy-server", Template: "v0.{minor}.0", Part: "konnectivity"}
		vendor       = resolver.Image{Component: "kube-apiserver", Registry: public, Repository: "kube-apiserver", Verbatim: true, Suffix: "_vmware.1"}
		pinned       = resolver.Image{Component: "kube-proxy", Registry: public, Repository: "kube-proxy", Tag: "v1.25.0", Part: "proxy"}
		foreign      = resolver.Image{Component: "agent", Repository: "elsewhere.test/agent", Tag: "v1", Part: "agent"}
		broken       = resolver.Image{Component: "kube-apiserver", Registry: "https://m.test", Repository: "kube-apiserver"}
	)
	exact := func(version string, images ...resolver.Image) resolver.Request {
		return resolver.Request{Question: answer.Question{Version: version, Exact: true}, Images: images}
	}
	shoot := func(version string) resolver.Request {
		return resolver.Request{Question: answer.Question{Version: version}, AllowMinor: true, Bare: true}
	}
	reg := sample()
	reg.Push("kas-network-proxy/proxy-server", "v0.28.0", "v0.30.0")
	bubble(t, "", network{public: reg}, func(w world) {
		for _, tc := range []struct {
			request        resolver.Request
			brief, message string
		}{
			{exact("v1.28.1", server, konnectivity, pinned), "exists Found", ""},
			{exact("1.28.0", server), "missing VersionNotFound -> v1.28.0 v1.28.1 v1.27.3", "kube-apiserver 1.28.0 is not in registry.k8s.io; did you mean v1.28.0?"},
			{exact("v1.26.8+vmware.1", server), "missing InvalidVersion -> v1.26.15 v1.27.3 v1.25.16", ""},
			{exact("v1.26.8+vmware.1"), "exists Found", ""},
			{exact("v1.26.8", vendor), "exists Found", "kube-apiserver v1.26.8_vmware.1 is in registry.k8s.io"},
			{exact("v1.26.9", vendor), "missing VersionNotFound -> v1.26.8", ""},
			{exact("v1.27.3", server, konnectivity), "missing IncompleteRelease -> v1.28.1 v1.30.0",
				"kas-network-proxy/proxy-server v0.27.0 is not in registry.k8s.io; v1.28.1 is listed for every image"},
			{exact("v1.28.1", server, foreign), "unknown RegistryNotAllowed", ""},
			{exact("v1.28.9", server, foreign), "missing VersionNotFound -> v1.28.1 v1.27.3 v1.30.0", ""},
			{exact("v1.28.1", broken), "missing InvalidVersion", `no node can pull kube-apiserver: "https://m.test/kube-apiserver" has a scheme; write host or host/path`},
			{exact("", server), "missing InvalidVersion -> v1.31.2 v1.30.0 v1.28.1", ""},
			{shoot("1.31"), "exists Found", "kube-apiserver v1.31.1 is in registry.k8s.io" + asOthers},
			{shoot("1.28.9"), "missing VersionNotFound -> 1.28.1 1.27.3 1.30.0",
				"kube-apiserver v1.28.9 is not in registry.k8s.io" + norOthers + "; the newest 1.28 there is 1.28.1"},
		} {
			w.hold(&must(w.Inspect(w.t.Context(), &tc.request)).Answer, row{tc.request.Version, tc.brief, tc.message})
		}

		request := exact("v1.27.3", server, konnectivity, foreign)
		problems := must(w.Inspect(w.t.Context(), &request)).Problems
		for i, want := range []string{
			"[konnectivity 2 VersionNotFound [registry.k8s.io/kas-network-proxy/proxy-server:v0.27.0]]",
			"[agent 1 RegistryNotAllowed [elsewhere.test/agent:v1]]",
		} {
			equal(w.t, "problem", []any{problems[i].Subject, problems[i].Weight, problems[i].Reason, problems[i].References}, want)
		}

		request.Images = slices.Repeat([]resolver.Image{server}, 33)
		_, err := w.Inspect(w.t.Context(), &request)
		equal(w.t, "too many images", err, "there are 33 images; a release has at most 32")
	})
}
