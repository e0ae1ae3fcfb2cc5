package resolver_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

func TestCheck(t *testing.T) {
	rows := []row{
		{"version=v1.25.16", "exists Found", "kube-apiserver v1.25.16 is in registry.k8s.io" + asOthers},
		{"version=v1.25.17-rc.0", "exists Found", ""},
		{"version=v1.26.8%2Bvmware.1&component=kube-proxy", "exists Found", "kube-proxy v1.26.8_vmware.1 is in registry.k8s.io"},
		{"version=v1.25.90", "missing VersionNotFound -> v1.25.16 v1.26.15 v1.27.3",
			"kube-apiserver v1.25.90 is not in registry.k8s.io" + norOthers + "; the newest v1.25 there is v1.25.16"},
		{"version=v1.25.17", "missing VersionNotFound -> v1.25.16 v1.26.15 v1.27.3", ""},
		{"version=v1.29.1&component=kube-proxy", "missing VersionNotFound -> v1.30.0 v1.28.1 v1.31.2",
			"kube-proxy v1.29.1 is not in registry.k8s.io; the nearest usable version there is v1.30.0"},
		{"version=v1.31.2", "missing IncompleteRelease -> v1.31.1 v1.30.0 v1.28.1",
			"kube-scheduler v1.31.2 is not in registry.k8s.io; the newest usable v1.31 there is v1.31.1"},
		{"version=v1.31.2&component=kube-proxy&component=KUBE-APISERVER", "exists Found",
			"kube-apiserver v1.31.2 is in registry.k8s.io (as is kube-proxy)"},
		{"version=v2.0.0", "missing VersionNotFound -> v1.31.1 v1.30.0 v1.28.1", ""},
		{"version=v1.28.7&from=v1.27.3", "missing VersionNotFound -> v1.28.1 v1.27.3", ""},
		{"version=v1.31.7&from=v1.25.9", "missing VersionNotFound -> v1.26.15 v1.25.16", ""},
		{"version=1.25.9&exact=true&component=kube-proxy", "missing VersionNotFound -> v1.25.9 v1.25.16 v1.26.15",
			"kube-proxy 1.25.9 is not in registry.k8s.io; did you mean v1.25.9?"},
		{"version=1.25", "missing InvalidVersion -> v1.25.16 v1.26.15 v1.27.3",
			"v1.25 is a minor, and kube-apiserver needs a whole version; the newest v1.25 there is v1.25.16"},
		{"version=latest", "missing InvalidVersion -> v1.31.1 v1.30.0 v1.28.1",
			"kube-apiserver latest is not in registry.k8s.io" + norOthers + "; v1.31.1 is listed for every image"},
		{"version=a/b%0Ac", "missing InvalidVersion -> v1.31.1 v1.30.0 v1.28.1",
			`"a/b\nc" cannot be a tag of kube-apiserver, which has only letters, digits, "_", and after the start "." and "-"; v1.31.1 is listed for every image`},
		{"version=v1.25.16%20&exact=true", "missing InvalidVersion -> v1.25.16 v1.26.15 v1.27.3", ""},
		{"version=" + strings.Repeat("v", 129), "missing InvalidVersion -> v1.31.1 v1.30.0 v1.28.1", ""},
		{"version=v1.25.16&platform=linux/arm64,linux/x86_64", "exists Found", ""},
		{"version=v1.25.16&platform=linux/s390x&component=kube-proxy", "missing PlatformMissing -> v1.25.9 v1.26.15 v1.27.3", ""},
		{"version=v1.25.16&registry=elsewhere.test/k8s&component=kube-proxy", "unknown RegistryNotAllowed",
			"cannot tell whether kube-proxy v1.25.16 is in elsewhere.test/k8s: tagprobe may not ask there; add elsewhere.test/k8s under registries in its configuration"},
	}
	for name, trait := range map[string]fake.Trait{"plain": fake.Compose(), "redirecting": fake.RegistryK8sIO(""), "tokens": fake.GHCR()} {
		t.Run(name, func(t *testing.T) {
			for _, r := range rows {
				bubble(t, "", network{public: sample(trait)}, func(w world) { w.expect(r) })
			}
			bubble(t, "", network{public: sample(trait)}, func(w world) { w.expect(slices.Concat(rows, rows)...) })
		})
	}
}

func TestTypedVersionsGiveTheCleanAnswer(t *testing.T) {
	bubble(t, "", network{public: sample(), "docker.io": holding("rancher/k3s", "v1.33.7-k3s3")}, func(w world) {
		for distribution, spellings := range map[string][]string{
			"kubernetes": {"v1.25.16", "1.25.16", "V1.25.16", " v1.25.16\r\n", "\t1.25.16 ", "\uFEFFv1.25.16"},
			"Kubernetes": {"v1.25.17-rc.0", "1.25.17-RC.0"},
			"":           {"v1.26.8+vmware.1", "1.26.8 vmware.1", "V1.26.8+vmware.1 "},
			"K3s":        {"v1.33.7+k3s3", "v1.33.7-k3s3", "1.33.7 k3s3", "V1.33.7+K3S3", "v1.33.7 +k3s3", "v1.33.7  k3s3"},
		} {
			for _, typed := range spellings {
				got := w.check(url.Values{"distribution": {distribution}, "version": {typed}}.Encode())
				equal(w.t, fmt.Sprintf("%q", typed), brief(got)+" "+got.Version, "exists Found "+spellings[0])
			}
		}
	})
}

func TestVendorBuilds(t *testing.T) {
	hub := holding("rancher/rke2-runtime", "v1.33.7-rke2r9", "v1.33.7-rke2r10", "v1.33.7-rke2r10-linux-amd64", "v1.33.8-rc1-rke2r1", "v1.33.2-rke2r1")
	bubble(t, "", network{"docker.io": hub}, func(w world) {
		const rke2 = "distribution=rke2&version="
		w.expect(
			row{rke2 + "v1.33.7%2Brke2r9", "exists Found", "rancher/rke2-runtime v1.33.7-rke2r9 is in docker.io"},
			row{rke2 + "v1.33.8-rc1%2Brke2r1", "exists Found", ""},
			row{rke2 + "v1.33.7", "missing VersionNotFound -> v1.33.7+rke2r10",
				"rancher/rke2-runtime v1.33.7 is not in docker.io; did you mean v1.33.7+rke2r10?"},
			row{rke2 + "v1.33.2%2Brke2r5", "missing VersionNotFound -> v1.33.2+rke2r1 v1.33.7+rke2r10", ""},
			row{rke2 + "1.33.7-rke2r9&exact=true", "missing VersionNotFound -> v1.33.7+rke2r9 v1.33.7+rke2r10", ""},
		)
		for wish, want := range map[string]string{"v1.33.2": "v1.33.2+rke2r1", "1.33": "v1.33.7+rke2r10", "latest": "v1.33.7+rke2r10", "v1.33.7 rke2r9": "v1.33.7+rke2r9"} {
			equal(w.t, wish, w.resolve(rke2+wish).Version, want)
		}
	})
}

func TestMinorStandsForItsNewestPatch(t *testing.T) {
	const canal = "distribution=canal&version="
	quay := holding("calico/node", "v3.22.0", "v3.22.10", "v3.22.9", "v3.22.11-rc.1", "v3.23.1")
	bubble(t, "", network{"quay.io": quay}, func(w world) {
		w.expect(
			row{canal + "3.22", "exists Found", "calico/node v3.22.10 is in quay.io"},
			row{canal + "v3.22&exact=true", "exists Found", "calico/node v3.22.10 is in quay.io"},
			row{canal + "v3.24", "missing VersionNotFound -> v3.23.1 v3.22.10",
				"calico/node v3.24.0 is not in quay.io, and no other v3.24 is listed; the nearest usable version there is v3.23.1"},
		)
		quay.Push("calico/node", "v3.24.2")
		time.Sleep(missTTL)
		w.expect(row{canal + "v3.24", "exists Found", "calico/node v3.24.2 is in quay.io"})
	})
	for _, fault := range []fake.Trait{fake.ForbiddenList(), fake.EmptyList()} {
		quay.SetFault(fault)
		bubble(t, "", network{"quay.io": quay}, func(w world) {
			w.expect(row{canal + "3.22", "exists Found", "calico/node v3.22.0 is in quay.io"}, row{canal + "3.23", "unknown ListUnavailable", ""})
		})
	}
}

// Neither a minor nor a range may be missing by a list older than missTTL.
func TestIncompleteMinorIsListedAgain(t *testing.T) {
	for name, ask := range map[string]func(world, string) *answer.Answer{"check": world.check, "resolve": world.resolve} {
		reg := sample()
		reg.Push("kube-apiserver", "v1.33.0", "v1.33.1")
		bubble(t, "distributions: {kubernetes: {allowMinor: true}}", network{public: reg}, func(w world) {
			got := ask(w, "version=1.33")
			equal(w.t, name, got.Version+" "+string(got.Reason), "v1.33.1 IncompleteRelease")
			release(reg, "v1.33.2")
			time.Sleep(missTTL)
			got = ask(w, "version=1.33")
			equal(w.t, name, got.Version+" "+string(got.Reason), "v1.33.2 Found")
		})
	}
}

func TestImage(t *testing.T) {
	mirror := holding("team/app", "1.0", "latest")
	hosts := network{public: sample(), "mirror.test": mirror, "docker.io": holding("rancher/k3s", "v1.33.7-k3s3")}
	bubble(t, "registries: {mirror.test/team: {}}\ndistributions: {kubernetes: {policy: {supported: '1.30'}}}", hosts, func(w world) {
		digest := fake.DefaultImage.Digest
		w.expect(
			row{"image=registry.k8s.io/kube-proxy:v1.25.16", "exists Found", "kube-proxy v1.25.16 is in registry.k8s.io"},
			row{"image=registry.k8s.io/kube-proxy:v1.25.90", "missing VersionNotFound -> v1.25.16 v1.26.15 v1.27.3", ""},
			row{"image=rancher/k3s:v1.33.7", "missing VersionNotFound -> v1.33.7-k3s3", ""},
			row{"image=rancher/k3s:v1.33.7%2Bk3s3", "missing InvalidVersion -> v1.33.7-k3s3", ""},
			row{"image= Mirror.Test/team/app:1.0 ", "exists Found", "team/app 1.0 is in mirror.test"},
			row{"image=mirror.test/team/app", "exists Found", "team/app latest is in mirror.test"},
			row{"image=mirror.test/team/app:gone@" + digest, "exists Found", ""},
			row{"image=mirror.test/team/app@sha256:" + strings.Repeat("0", 64), "missing VersionNotFound", ""},
			row{"image=mirror.test/team/app@sha256:0", "missing InvalidVersion", ""},
			row{"image=mirror.test/team/app:1.0&platform=linux/s390x", "missing PlatformMissing", "team/app 1.0 in mirror.test has no image for linux/s390x"},
			row{"image=mirror.test/team/none:1.0", "missing RepositoryNotFound", "team/none 1.0 is not in mirror.test, which has no such repository"},
			row{"image=mirror.test/teams/app:1.0", "unknown RegistryNotAllowed", ""},
			row{"image=registry.k8s.io/pause:3.10", "unknown RegistryNotAllowed", ""},
			row{"image=nginx", "unknown RegistryNotAllowed", ""},
		)
		equal(w.t, "evidence", w.check("image=mirror.test/team/app@"+digest).Images,
			fmt.Sprintf("[{app mirror.test/team/app@%s exists Found %[1]s  %s}]", digest, time.Now().UTC()))
	})
}

func TestMalformedQuestions(t *testing.T) {
	bubble(t, "", network{}, func(w world) {
		for query, want := range map[string]string{
			"version=%20":                          "version is missing",
			"version=1&distribution=k4s":           `unknown distribution "k4s"; there are kubernetes, canal,`,
			"version=1&component=etcd":             `unknown component "etcd"; kubernetes has kube-apiserver,`,
			"version=1&registry=https://m.test":    "has a scheme",
			"version=1&registry=harbor/k8s":        "does not start with a registry host",
			"version=1&platform=arm64":             `platform: "arm64" is not a platform`,
			"version=1&from=old":                   `from: "old" is not a version`,
			"version=1&kubernetes=new":             `kubernetes: "new" is not a version`,
			"version=1&api=apps":                   "api: ",
			"version=1&feature=x":                  `unknown feature "x"; kubernetes has none configured`,
			"version=1&image=a/b":                  "so version does not go with it",
			"image=m.test/../x":                    "image: ",
			"image=" + strings.Repeat("A", 10_000): "image: ",
			"version=1" + strings.Repeat("&api=v1", resolver.MaxRepeats+1): "at most 256 times",
		} {
			question := decode[answer.Question](query)
			_, err := w.Check(w.t.Context(), question)
			if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 500 || w.Validate(question) == nil {
				w.t.Errorf("%.80s: got %.500v, want a short error with %q", query, err, want)
			}
		}
	})
}

func TestBatch(t *testing.T) {
	const latency = 300 * time.Millisecond
	bubble(t, "", network{public: sample(fake.Slow(latency))}, func(w world) {
		questions := []answer.Question{{Version: "v1.25.90"}, {Version: "1.25.16"}, {Version: "v1.25.16", Registry: "elsewhere.test"}, {Version: "v1.31.2"}}
		began := time.Now()
		var got []answer.Reason
		for _, a := range must(w.CheckAll(w.t.Context(), questions)) {
			got = append(got, a.Reason)
		}
		equal(w.t, "reasons", got, "[VersionNotFound Found RegistryNotAllowed IncompleteRelease]")
		equal(w.t, "time", time.Since(began), latency.String())

		_, err := w.CheckAll(w.t.Context(), []answer.Question{{Version: "v1.25.16"}, {Version: "v1", From: "x"}})
		equal(w.t, "a bad question", err, `checks[1]: from: "x" is not a version; write one such as v1.33.4`)
		_, err = w.CheckAll(w.t.Context(), make([]answer.Question, resolver.MaxBatch+1))
		equal(w.t, "too many", err, "there are 1001 checks; send at most 1000 at once")
	})
}
