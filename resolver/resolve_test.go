package resolver_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

func TestVersions(t *testing.T) {
	bubble(t, "distributions: {kubernetes: {policy: {blocked: [{versions: 1.31.0}]}}}", network{public: sample()}, func(w world) {
		for query, want := range map[string]string{
			"constraint=>=1.31":                 "[{v1.31.2 false true [kube-scheduler]} {v1.31.1 true true []} {v1.31.0 true false []}]",
			"constraint=>1.31.1" + oneImage:     "[{v1.31.2 true true []}]",
			"constraint=1.32 || 1.30":           "[{v1.30.0 true true []}]",
			"constraint=>=1.32&prerelease=true": "[{v1.32.0-rc.1 true true []}]",
			"constraint=1.29":                   "[]",
		} {
			equal(w.t, query, w.versions(query).Versions, want)
		}
		equal(w.t, "all", w.versions("").Message, "matching kubernetes versions listed in registry.k8s.io: 12")
		equal(w.t, "elsewhere", w.versions("registry=elsewhere.test").Reason, "RegistryNotAllowed")
	})
	bubble(t, "", network{public: sample(fake.ForbiddenList())}, func(w world) {
		got := w.versions("")
		equal(w.t, "forbidden", []any{got.Verdict, got.Reason, got.Message}, "[unknown ListUnavailable cannot list the versions of kubernetes in registry.k8s.io: "+
			"asked for the tags of kube-apiserver, registry.k8s.io answered 403 Forbidden]")
	})
	bubble(t, "", network{public: sample(fake.PageSize(10), fake.LaterPages(fake.Unavailable()))}, func(w world) {
		got := w.versions("")
		equal(w.t, "cut short", []any{got.Verdict, got.Partial, got.Warnings}, "[exists true [the list is partial, so newer versions may exist: a later page failed]]")
	})
}

func TestResolve(t *testing.T) {
	const config = "distributions: {kubernetes: {policy: {default: '1.26', blocked: [{versions: 1.28.1}, {versions: '1.27'}], upgrades: {}}, features: {old: <1.26}}}"
	reg := sample()
	reg.PushImage("kube-proxy", fake.Index("linux/amd64"), "v1.25.16")
	bubble(t, config, network{public: reg}, func(w world) {
		for query, want := range map[string]string{
			"version=Latest":                    "v1.31.1 exists Found",
			"version=latest" + oneImage:         "v1.31.2 exists Found",
			"version=latest&from=v1.25.9":       "v1.26.15 exists Found",
			"version=latest&feature=old":        "v1.25.16 exists Found",
			"version=default":                   "v1.26.15 exists Found",
			"version=v1.25":                     "v1.25.16 exists Found",
			"version=1.25.x":                    "v1.25.16 exists Found",
			"version=1.25&platform=linux/arm64": "v1.25.9 exists Found",
			"version=>=1.26, <1.30":             "v1.28.0 exists Found",
			"version=1.25.0 - 1.25.10":          "v1.25.9 exists Found",
			"version=1.25.17-rc.0":              "v1.25.17-rc.0 exists Found",
			"version=v1.26.8 vmware.1":          "v1.26.8+vmware.1 exists Found",
			"version=1.27":                      "v1.27.3 exists Found Blocked -> v1.28.0 v1.26.15 v1.25.16",
			"version=1.29":                      "v1.29 missing VersionNotFound -> v1.30.0 v1.28.0 v1.31.1",
			"version=>=1.32":                    ">=1.32 missing VersionNotFound -> v1.31.1 v1.30.0 v1.28.0",
		} {
			got := w.resolve(query)
			equal(w.t, query, got.Version+" "+brief(got), want)
		}
		release(reg, "v1.32.0")
		time.Sleep(missTTL)
		equal(w.t, "after a push", w.resolve("version=>=1.32").Version, "v1.32.0")

		for wish, want := range map[string]string{"": "version is missing", "newest": "is not a range", ">=1.30.1+k3s1": "has the suffix", "default": "k3s has no default"} {
			_, err := w.Resolve(w.t.Context(), decode[answer.Question]("distribution=k3s&version="+url.QueryEscape(wish)))
			if err == nil || !strings.Contains(err.Error(), want) {
				w.t.Errorf("%q: got %v, want %q", wish, err, want)
			}
		}
	})
	for _, trait := range []fake.Trait{fake.ForbiddenList(), fake.EmptyList()} {
		bubble(t, "", network{public: sample(trait)}, func(w world) {
			for _, wish := range []string{"latest", "1.27"} {
				w.hold(w.resolve("version="+wish), row{wish, "unknown ListUnavailable", ""})
			}
			w.hold(w.resolve(released), row{released, "exists Found", ""})
		})
	}
}

func TestPlan(t *testing.T) {
	for name, tc := range map[string]struct{ policy, query, want string }{
		"one minor at a time": {"", "from=v1.25.9&to=1.28", "exists [v1.26.15 v1.27.3 v1.28.1] : go from v1.25.9 to v1.26.15, then v1.27.3, then v1.28.1"},
		"a patch":             {"", "from=1.25.9&to=1.25", "exists [v1.25.16] : go from v1.25.9 to v1.25.16"},
		"from a minor":        {"", "from=1.30&to=latest", "exists [v1.31.1] : go from v1.30 to v1.31.1"},
		"nothing to do":       {"", "from=v1.31.1&to=latest", "exists [] : v1.31.1 is already the version wanted"},
		"a gap": {"", "from=v1.27.3&to=latest" + oneImage, "missing [] v1.29: the path from v1.27.3 to v1.31.2 breaks at v1.29: " +
			"kube-proxy v1.29.0 is not in registry.k8s.io, and no other v1.29 is listed; the nearest usable version there is v1.30.0"},
		"no such goal": {"", "from=v1.30.0&to=v1.31.2", "missing [] v1.31.2: "},
		"down": {"", "from=v1.27.3&to=1.25", "exists [] v1.26.15: the path from v1.27.3 to v1.25.16 breaks at v1.26.15: " +
			"kubernetes may not go from v1.27.3 to v1.26.15; it may go to versions from v1.27.3 through v1.28"},
		"down by leave":  {"upgrades: {allowDowngrade: true}", "from=v1.27.3&to=1.25", "exists [v1.26.15 v1.25.16] "},
		"longer steps":   {"upgrades: {maxMinorStep: 2}", "from=v1.25.0&to=1.30", "exists [v1.27.3 v1.28.1 v1.30.0] "},
		"an exception":   {"upgrades: {exceptions: [{from: '1.28', to: '1.30'}]}", "from=v1.27.3&to=latest", "exists [v1.28.1 v1.30.0 v1.31.1] "},
		"a blocked step": {"blocked: [{versions: 1.26.15}]", "from=v1.25.0&to=1.27", "exists [v1.26.0 v1.27.3] "},
		"a blocked hop":  {"blocked: [{versions: '1.26'}]", "from=v1.25.0&to=1.27", "exists [] v1.26: the path from v1.25.0 to v1.27.3 breaks at v1.26: kubernetes v1.26.15 is blocked"},
		"a platform":     {"", "from=v1.25.0&to=1.27&platform=linux/arm64", "exists [v1.26.0 v1.27.3] "},
	} {
		reg := sample()
		reg.PushImage("kube-proxy", fake.Single("linux/amd64"), "v1.26.15")
		bubble(t, "distributions: {kubernetes: {policy: {"+tc.policy+"}}}", network{public: reg}, func(w world) {
			if got := w.plan(tc.query); !strings.HasPrefix(briefPlan(got), tc.want) || got.Allowed != (got.MissingHop == "") {
				w.t.Errorf("%s:\n got %s, allowed %t\nwant %s", name, briefPlan(got), got.Allowed, tc.want)
			}
		})
	}
}

func briefPlan(p *answer.Plan) string {
	return string(p.Verdict) + " [" + strings.Join(p.Steps, " ") + "] " + p.MissingHop + ": " + p.Message
}

func TestPlanSeesAHopOnceItIsPushed(t *testing.T) {
	reg := sample()
	bubble(t, "", network{public: reg}, func(w world) {
		equal(w.t, "before", w.plan("from=v1.28.0&to=1.30").MissingHop, "v1.29")
		release(reg, "v1.29.4")
		time.Sleep(missTTL)
		equal(w.t, "after", w.plan("from=v1.28.0&to=1.30").Steps, "[v1.29.4 v1.30.0]")
	})
}

func TestPlanWithoutLists(t *testing.T) {
	bubble(t, "", network{public: sample(fake.ForbiddenList())}, func(w world) {
		equal(w.t, "one step", w.plan("from=v1.25.0&to=v1.26.15").Steps, "[v1.26.15]")
		for _, query := range []string{"from=v1.25.0&to=v1.27.3", "from=v1.26.0&to=v1.28.1", "from=v1.25.0&to=latest"} {
			got := w.plan(query)
			equal(w.t, query, []any{got.Verdict, got.Reason, got.MissingHop, got.Allowed}, "[unknown ListUnavailable  false]")
		}
	})
}
