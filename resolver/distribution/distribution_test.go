package distribution_test

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tagprobe/tagprobe/resolver/distribution"
)

func newSet(t *testing.T, text string) (*distribution.Set, error) {
	t.Helper()
	var configs map[string]distribution.Config
	if err := yaml.Unmarshal([]byte(text), &configs); err != nil {
		t.Fatal(err)
	}
	return distribution.NewSet(configs)
}

func TestEachFaultIsNamed(t *testing.T) {
	k8s := func(keys string) string { return "kubernetes: {" + keys + "}" }
	components := func(list string) string { return k8s("components: [" + list + "]") }
	policy := func(keys string) string { return k8s("policy: {" + keys + "}") }
	var many strings.Builder
	for i := range 33 {
		fmt.Fprintf(&many, "{name: c%d},", i)
	}
	for _, tc := range []struct{ config, want string }{
		{"Acme: {registry: m.test, components: [{name: a}]}", "distributions.Acme: write the name in lower-case"},
		{"acme: {components: [{name: a}]}", "distributions.acme.registry: it is missing"},
		{"acme: {registry: m.test}", "distributions.acme.components: list 1 to 32 images"},
		{k8s("registry: harbor/k8s"), `.registry: "harbor/k8s" does not start with a registry host`},
		{k8s("registry: 'http://m.test'"), ".registry: write it with no scheme, and set plainHTTP: true"},
		{k8s("upstream: 'https://m.test'"), `.upstream: "https://m.test" has a scheme`},
		{k8s("platforms: [linux/amd64, arm64]"), `.platforms[1]: "arm64" is not a platform`},
		{k8s("version: '" + strings.Repeat("v", 129) + "'"), ".version: a template has 1 to 128 characters"},
		{k8s("version: 'v{semver}/a'"), `.version: "v{semver}/a" cannot go on with "/a"`},
		{k8s("version: 'v{version}'"), `.version: "v{version}" has the unknown placeholder "{version}"`},
		{k8s("version: 'v{major}.{minor}'"), ".version: it needs {semver}, or"},
		{k8s("version: '{semver}-{semver}'"), ".version: it may hold {semver} only once"},
		{k8s("version: '{semver}{build}'"), ".version: a number must be followed by a letter or a sign"},
		{k8s("tag: 'v{version}'"), `.tag: "v{version}" has the unknown placeholder`},
		{"acme: {registry: m.test, components: [{name: a}], tag: '{a}'}", `.tag: "{a}" has the unknown placeholder`},
		{k8s("version: 'v{semver}+a{b}'"), `.version: "v{semver}+a{b}" has the unknown placeholder`},
		{k8s("tag: 'v{semver}+a'"), `.tag: "v{semver}+a" does not make a tag`},
		{k8s("version: 'v{semver}+a{build}', tag: 'v{semver}'"), ".tag: put {build} in both"},
		{components(many.String()), ".components: list 1 to 32 images"},
		{components("{repository: a}"), ".components[0].name: write a name"},
		{components("{name: a}, {name: a}"), `.components[1].name: "a" is there twice`},
		{components("{name: a.}"), `.components[0].repository: "registry.k8s.io/a." has an invalid path`},
		{components("{name: a, repository: A}"), `.components[0].repository: "registry.k8s.io/A" has an invalid path`},
		{components("{name: a, registry: hub}"), `.components[0].registry: "hub" does not start`},
		{components("{name: a, tag: '{a}'}"), `.components[0].tag: "{a}" has the unknown placeholder`},
		{components("{name: a, tag: '-{minor}'}"), `.components[0].tag: "-{minor}" does not make a tag`},
		{k8s("watch: ['1.33']"), `.watch[0]: "1.33" is not a whole version; write one such as v1.33.4`},
		{"k3s: {watch: [latest]}", "write one such as v1.33.4+k3s1"},
		{k8s("watch: [" + strings.Repeat("1.2.3,", 257) + "]"), ".watch: list at most 256 versions"},
		{k8s("features: {a: ''}"), `.features.a: "" is not a range`},
		{policy("supported: new"), `.policy.supported: "new" is not a range`},
		{policy("deprecated: old"), `.policy.deprecated: "old" is not a range`},
		{policy("default: best"), `.policy.default: "best" is not a range`},
		{policy("blocked: [{reason: a}]"), `.policy.blocked[0].versions: "" is not a range`},
		{policy("requiredAPIs: [apps]"), ".policy.requiredAPIs[0]: "},
		{policy("requiredAPIsWorkerless: [apps]"), ".policy.requiredAPIsWorkerless[0]: "},
		{policy("upgrades: {exceptions: [{to: '1'}]}"), ".policy.upgrades.exceptions[0].from: "},
		{policy("upgrades: {exceptions: [{from: '1'}]}"), ".policy.upgrades.exceptions[0].to: "},
		{policy("upgrades: {exceptions: [{from: '1', to: '2', kubernetes: new}]}"), ".policy.upgrades.exceptions[0].kubernetes: "},
	} {
		if _, err := newSet(t, tc.config); err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.80s:\n got %v\nwant one fault: %s", tc.config, err, tc.want)
		}
	}
}

func TestSet(t *testing.T) {
	set, err := newSet(t, `
cilium: {tag: "v{semver}-fips"}
k3s: {registry: M.test/hub/, policy: {default: Latest}}
acme: {registry: m.test, version: "v{semver}+acme.{build}", components: [{name: a}], policy: {default: v1.33.4+acme.1}}`)
	if err != nil {
		t.Fatal(err)
	}
	k3s := set.Get(" K3S ")
	for want, got := range map[string]any{
		"[kubernetes acme cilium k3s canal eks-distro k0s rke2 talos vcluster]": set.Names(),
		"m.test/hub":     k3s.Registry,
		"v1.33.4-k3s1":   k3s.Read("1.33.4 k3s1").Tag,
		"v1.33.4_acme.2": set.Get("acme").Read("v1.33.4+acme.2").Tag,
		"v1.19.4-fips":   set.Get("cilium").Read("1.19.4").Tag,
		"rke2":           set.BySuffix("v1.33.4+rke2r1").Name,
		"kubernetes":     set.BySuffix("v1.33.4-rc.1").Name,
		"<nil>":          set.BySuffix("v1.33.4+vmware.1"),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestDowngrade(t *testing.T) {
	set, _ := newSet(t, "")
	k3s := set.Get("k3s")
	for move, want := range map[string]bool{
		"v1.33.4+k3s10 v1.33.4+k3s9": true, "v1.33.4+k3s1 v1.33.4-rc1+k3s1": true, "v1.33.4+k3s2 v1.33.3": true, "v1.33.4 1.32": true,
		"v1.33.4+k3s9 v1.33.4+k3s10": false, "v1.33.4+k3s2 v1.33.4": false, "v1.33.4+k3s2 1.33": false,
	} {
		from, to, _ := strings.Cut(move, " ")
		if got := (&distribution.Move{From: k3s.Read(from), To: k3s.Read(to)}).Downgrade(); got != want {
			t.Errorf("%s to %s: got %t", from, to, got)
		}
	}
}
