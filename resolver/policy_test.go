package resolver_test

import (
	"os"
	"testing"
)

func TestPolicy(t *testing.T) {
	const config = `
distributions:
  kubernetes:
    policy:
      supported: ">=1.26 <1.31"
      deprecated: "1.25"
      blocked: [{versions: 1.28.1, reason: "loses\nleases"}]
      upgrades: {}
    features: {sidecars: ">=1.28"}`
	bubble(t, config, network{public: release(sample(), "latest")}, func(w world) {
		w.expect(
			row{"version=v1.28.0&from=v1.27.3&feature=Sidecars", "exists Found", ""},
			row{"version=v1.26.8%2Bvmware.1", "exists Found", ""},
			row{"version=v1.31.1", "exists Found Unsupported -> v1.30.0 v1.28.0 v1.27.3", "kubernetes v1.31.1 is not supported; use >=1.26 <1.31; try v1.30.0"},
			row{"version=latest", "exists Found Unsupported -> v1.30.0 v1.28.0 v1.27.3", ""},
			row{"version=v1.28.1", "exists Found Blocked -> v1.28.0 v1.27.3 v1.30.0",
				"kubernetes v1.28.1 is blocked (loses leases); use a version outside 1.28.1; try v1.28.0"},
			row{"version=v1.28.0&from=v1.26.0", "exists Found UpgradeNotAllowed -> v1.27.3 v1.26.15",
				"kubernetes may not go from v1.26.0 to v1.28.0; it may go to versions from v1.26.0 through v1.27; try v1.27.3"},
			row{"version=v1.26.0&from=v1.26.15", "exists Found UpgradeNotAllowed -> v1.26.15 v1.27.3", ""},
			row{"version=v1.27.3&feature=sidecars", "exists Found FeatureUnavailable -> v1.28.0 v1.30.0",
				"kubernetes v1.27.3 does not have sidecars, which needs >=1.28; try v1.28.0"},
			row{unreleased, "missing VersionNotFound -> v1.26.15 v1.27.3 v1.28.0", ""},
			row{"version=v1.24.1&from=v1.27.3&feature=sidecars", "missing VersionNotFound Unsupported UpgradeNotAllowed FeatureUnavailable -> v1.28.0", ""},
			row{"version=v1.31.1&registry=elsewhere.test", "unknown RegistryNotAllowed Unsupported", ""},
			row{released, "exists Found", ""},
		)
		equal(w.t, "warnings", w.check(released).Warnings, "[kubernetes v1.25.16 is deprecated; move to >=1.26 <1.31]")
	})
}

func TestKubermaticRules(t *testing.T) {
	quay := holding("calico/node", "v3.8.9", "v3.18.6", "v3.19.4", "v3.20.6", "v3.21.6", "v3.22.5", "v3.23.5", "v3.24.6")
	quay.Push("cilium/cilium", "v1.10.20", "v1.11.20", "v1.12.19", "v1.13.18")
	config := string(must(os.ReadFile("../deploy/examples/kubermatic-2022.yaml")))
	bubble(t, config, network{"quay.io": quay}, func(w world) {
		const ok, unsupported, noMove = "[] []", "[Unsupported] []", "[UpgradeNotAllowed] []"
		for query, want := range map[string]string{
			"canal&version=v3.20": ok, "canal&version=v3.23": ok, "canal&version=v3.18": unsupported, "canal&version=v3.24": unsupported,
			"canal&version=v3.8":   "[] [canal v3.8.9 is deprecated; move to >=3.20 <3.24]",
			"canal&version=v3.19":  "[] [canal v3.19.4 is deprecated; move to >=3.20 <3.24]",
			"cilium&version=v1.11": ok, "cilium&version=v1.12": ok, "cilium&version=v1.10": unsupported, "cilium&version=v1.13": unsupported,

			"canal&from=v3.21&version=v3.22": ok, "canal&from=v3.21&version=v3.20": ok,
			"canal&from=v3.21&version=v3.23": noMove, "canal&from=v3.23&version=v3.21": noMove,
			"cilium&from=v1.11&version=v1.12": ok, "cilium&from=v1.12&version=v1.11": ok, "cilium&from=v1.10&version=v1.12": noMove,

			"canal&from=v3.8&version=v3.20": ok, "canal&from=v3.8&version=v3.23": ok, "canal&from=v3.8&version=v3.24": unsupported,
			"canal&from=v3.19&version=v3.22&kubernetes=1.23":    ok,
			"canal&from=v3.20&version=v3.22&kubernetes=v1.24.3": ok,
			"canal&from=v3.20&version=v3.22&kubernetes=1.22.9":  noMove,
			"canal&from=v3.20&version=v3.23&kubernetes=1.23":    noMove,
			"canal&from=v3.20&version=v3.22":                    noMove,
		} {
			got, violations := w.check("distribution="+query), []string{}
			for _, violation := range got.Violations {
				violations = append(violations, string(violation.Reason))
			}
			equal(w.t, query, []any{got.Verdict, violations, got.Warnings}, "[exists "+want+"]")
		}
		w.expect(row{"distribution=canal&from=v3.20&version=v3.23", "exists Found UpgradeNotAllowed -> v3.21.6 v3.20.6",
			"canal may not go from v3.20 to v3.23.5; it may go to versions from v3.19 through v3.21, or to 3.22 when Kubernetes is >=1.23; try v3.21.6"})
		equal(w.t, "canal", w.resolve("distribution=canal&version=default").Version, "v3.23.5")
		equal(w.t, "cilium", w.resolve("distribution=cilium&version=default").Version, "v1.12.19")
		equal(w.t, "plan", w.plan("distribution=canal&from=3.19&to=default").Steps, "[v3.20.6 v3.21.6 v3.22.5 v3.23.5]")
		equal(w.t, "plan on 1.23", w.plan("distribution=canal&from=3.19&to=default&kubernetes=1.23").Steps, "[v3.22.5 v3.23.5]")
	})
}

func TestGardenerCases(t *testing.T) {
	const (
		config = "distributions: {kubernetes: {policy: {requiredAPIs: [apps/v1, v1], requiredAPIsWorkerless: [v1]}}}"
		flow   = "&api=flowcontrol.apiserver.k8s.io/"
		claims = "&api=resource.k8s.io/v1alpha1=true"
	)
	bubble(t, config, network{public: release(sample(), "v1.29.0", "v1.90.0")}, func(w world) {
		w.expect(
			row{"version=v1.25.16" + flow + "v1beta3", "exists Found APIUnknown -> v1.26.15 v1.27.3 v1.28.1", ""},
			row{"version=v1.26.0" + flow + "v1beta3", "exists Found", ""},
			row{"version=v1.25.16" + claims, "exists Found APIUnknown -> v1.26.15", ""},
			row{"version=v1.26.0" + claims, "exists Found", ""},
			row{"version=v1.27.3" + claims, "exists Found APIUnknown -> v1.26.15", ""},
			row{"version=v1.28.0" + flow + "v1alpha1", "exists Found", ""},
			row{"version=v1.29.0" + flow + "v1alpha1", "exists Found APIUnknown -> v1.28.1 v1.27.3 v1.26.15", ""},
			row{"version=v1.90.0" + flow + "v1alpha1", "exists Found", ""},
			row{"version=v1.30.0&api=apps/v1/deployments=false", "exists Found APIRequired", ""},
			row{"version=v1.30.0&api=apps/v1/deployments=false&workerless=true", "exists Found", ""},
			row{"version=v1.30.0&api=api/all=true,v1=false&workerless=true", "exists Found APIRequired", ""},
		)
		equal(w.t, "warnings outside the table", len(w.check("version=v1.90.0"+flow+"v1alpha1").Warnings), "1")
	})
}

func TestGKERange(t *testing.T) {
	const config = `
distributions:
  google:
    registry: providers.test
    version: "{semver}"
    components: [{name: google}]
    features:
      kubeletPort: ">= 5.44.2, !=6.0.0, !=6.0.1, !=6.1.0, !=6.2.0, !=6.3.0, !=6.4.0, !=6.5.0, !=6.6.0, < 7"`
	bubble(t, config, network{"providers.test": holding("google", "5.44.1", "5.44.2", "6.2.0", "6.7.0", "7.0.0")}, func(w world) {
		const ask = "distribution=google&feature=kubeletPort&version="
		w.expect(
			row{ask + "5.44.2", "exists Found", ""},
			row{ask + "v6.7.0", "exists Found", "google 6.7.0 is in providers.test"},
			row{ask + "5.44.1", "exists Found FeatureUnavailable -> 5.44.2 6.7.0", ""},
			row{ask + "6.2.0", "exists Found FeatureUnavailable -> 6.7.0 5.44.2", ""},
			row{ask + "7.0.0", "exists Found FeatureUnavailable -> 6.7.0 5.44.2", ""},
		)
	})
}
