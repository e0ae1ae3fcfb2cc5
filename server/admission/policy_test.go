package admission_test

import (
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/test/backend"
)

const policies = `
distributions:
  kubernetes:
    policy: {supported: ">=1.28", deprecated: "1.25", upgrades: {}, requiredAPIs: [apps/v1], requiredAPIsWorkerless: [v1]}
    features: {swap: ">=1.30"}
  canal:
    policy: {upgrades: {allowDowngrade: true, exceptions: [{from: "<3.22", to: "3.22", kubernetes: ">=1.30"}]}}
admission:
  resources:
    - {group: acme.example.com, kind: ControlPlane, distribution: kubernetes, versionPath: spec.version, registryPath: "{.spec.registry}",
       features: {spec.swap: swap, "spec.pools[*].swap": swap}}
    - {group: core.gardener.cloud, kind: Shoot, features: {spec.kubernetes.kubelet.memorySwap: swap}}
`

func at(version string) string { return "kubernetes: {version: " + version + "}" }

func TestRuntimeConfig(t *testing.T) {
	const gone = "flowcontrol.apiserver.k8s.io/v1alpha1"
	kubeadmWith := func(arguments string) string {
		return kubeadm("version: v1.30.14, kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs: " + arguments + "}}}")
	}
	const kubeadmArguments = "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs"
	playAll(t, policies, map[string]scenario{
		"in a list": denied(tenant(at("v1.30.14")+", controlPlane: {deployment: {extraArgs: {apiServer: [--v=2, '--runtime-config=api/all=true,"+gone+"=true']}}}"),
			"spec.controlPlane.deployment.extraArgs.apiServer[1]: would not start"),
		"in two words":      denied(kamaji("version: v1.30.14, apiServer: {extraArgs: [--runtime-config, "+gone+"]}"), "spec.apiServer.extraArgs[1]: would not start"),
		"without dashes":    denied(k3s("version: v1.30.14+k3s1, kthreesConfigSpec: {serverConfig: {kubeAPIServerArg: [runtime-config="+gone+"]}}"), "spec.kthreesConfigSpec.serverConfig.kubeAPIServerArg[0]: "),
		"in a map":          denied(kubeadmWith("{runtime-config: "+gone+"}"), kubeadmArguments+".runtime-config: would not start"),
		"by name and value": denied(kubeadmWith("[{name: runtime-config, value: apps/v1/deployments=false}]"), kubeadmArguments+"[0].value: apps/v1"),
		"another flag":      allowed(kubeadmWith("[{name: runtime-config-emulation, value: " + gone + "}]")),
		"unreadable":        warned(kubeadmWith("{runtime-config: 'apps/v1=perhaps'}"), kubeadmArguments+".runtime-config: perhaps"),
		"despite an air gap": denied(rke2("version: v1.30.14+rke2r1, agentConfig: {airGapped: true}, serverConfig: {kubeAPIServer: {extraArgs: [--runtime-config="+gone+"]}}"),
			"spec.serverConfig.kubeAPIServer.extraArgs[0]: would not start"),
		"Shoot": denied(shoot("kubernetes: {version: 1.30.14, kubeAPIServer: {runtimeConfig: {apps/v1: false}}}, provider: {workers: [{name: a}]}"),
			"spec.kubernetes.kubeAPIServer.runtimeConfig: apps/v1"),
		"workerless Shoot": allowed(shoot("kubernetes: {version: 1.30.14, kubeAPIServer: {runtimeConfig: {apps/v1: false}}}")),
		"an upgrade outruns it": denied(kamaji("version: v1.29.14, apiServer: {extraArgs: [--runtime-config="+gone+"=false]}"), "spec.apiServer.extraArgs[0]: would not start").
			from(kamaji("version: v1.28.15, apiServer: {extraArgs: [--runtime-config=" + gone + "=false]}")),
	})
}

func TestDeclaredKindsAndFeatures(t *testing.T) {
	playAll(t, policies, map[string]scenario{
		"exact":          denied(acmeCluster("version: 1.30.14"), "spec.version: did you mean v1.30.14?"),
		"its registry":   denied(acmeCluster("version: v1.31.14, registry: mirror.example.com/k8s"), "spec.version: mirror.example.com/k8s"),
		"absent field":   allowed(acmeCluster("version: v1.29.14, swap: null, pools: [{name: a}]")),
		"recent enough":  allowed(acmeCluster("version: v1.30.14, swap: true")),
		"true and false": denied(acmeCluster("version: v1.29.14, swap: true, pools: [{}, {swap: false}]"), "spec.pools[1].swap: needs >=1.30", "spec.swap: needs >=1.30"),
		"on a built-in":  denied(shoot("kubernetes: {version: 1.29.14, kubelet: {memorySwap: {}}}"), "spec.kubernetes.kubelet.memorySwap: does not have swap"),
		"newly set":      denied(acmeCluster("version: v1.29.14, swap: false"), "spec.swap: ").from(acmeCluster("version: v1.29.14")),
		"set before":     warned(acmeCluster("version: v1.29.14, swap: true"), "spec.swap: before this update").from(acmeCluster("version: v1.28.15, swap: true")),
		"in one more pool": denied(acmeCluster("version: v1.29.14, pools: [{swap: true}, {swap: true}]"), "spec.pools[0].swap: ", "spec.pools[1].swap: ").
			from(acmeCluster("version: v1.29.14, pools: [{swap: true}]")),
	})
}

func TestUpgrades(t *testing.T) {
	canal := func(kubernetes, version string, more ...string) string {
		return kubermatic("version: "+kubernetes+", cniPlugin: {type: canal, version: "+version+"}", more...)
	}
	playAll(t, policies, map[string]scenario{
		"one minor":     allowed(tenant(at("v1.30.14"))).from(tenant(at("v1.29.14"))),
		"two minors":    denied(tenant(at("v1.30.14")), "spec.kubernetes.version: may not go from v1.28.15 to v1.30.14").from(tenant(at("v1.28.15"))),
		"undoing typos": warned(tenant(at("v1.30.14")), "spec.kubernetes.version: not known to exist").from(tenant(at("v1.39.14"))),
		"from junk":     allowed(tenant(at("v1.30.14"))).from(tenant(at("'not a version'"))),
		"deprecated":    warned(tenant(at("v1.25.16")), "spec.kubernetes.version: is deprecated"),
		"the old add-on is no excuse": denied(tenant(at("v1.29.14")), "spec.kubernetes.version: may not go").
			from(tenant(at("v1.31.14") + ", addons: {konnectivity: {}}")),

		"CNI exception":     allowed(canal("1.30.14", "v3.22")).from(canal("1.30.14", "v3.20")),
		"CNI jump":          denied(canal("1.29.14", "v3.22"), "spec.cniPlugin.version: may not go").from(canal("1.29.14", "v3.20")),
		"CNI jump labelled": warned(canal("1.29.14", "v3.23", "metadata: {labels: {unsafe-cni-upgrade: 'true'}}"), "spec.cniPlugin.version: labelled").from(canal("1.29.14", "v3.20")),
		"CNI change":        allowed(canal("1.29.14", "v3.23")).from(kubermatic("version: 1.29.14, cniPlugin: {type: cilium, version: v1.12}")),
	})
}

func TestConfigurationErrors(t *testing.T) {
	for section, want := range map[string]string{
		"mode: audit":                                                                        `admission.mode: "audit" is no choice`,
		"resources: [{group: a.io/v1, kind: A}]":                                             "admission.resources[0].group: ",
		"resources: [{group: a.io, kind: things}]":                                           "admission.resources[0].kind: ",
		"resources: [{group: a.io, kind: A}]":                                                "admission.resources[0].versionPath: it is missing",
		"resources: [{kind: A, versionPath: a.#}]":                                           "is not a path",
		"resources: [{kind: A, versionPath: status.v}]":                                      "name a field under spec",
		"resources: [{kind: A, versionPath: v, distribution: k9s}]":                          `distribution: "k9s" is unknown`,
		"resources: [{kind: A, versionPath: v, registryPath: 'r[]'}]":                        "registryPath: an object has one registry",
		"resources: [{kind: A, versionPath: v, features: {a: b}}]":                           "features: they need a distribution",
		"resources: [{kind: A, versionPath: v, distribution: k3s, features: {spec.a: nat}}]": `features["spec.a"]: k3s has no feature "nat"`,
	} {
		if _, err := backend.New(t, "admission: {"+section+"}", resolver.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", section, err, want)
		}
	}
}
