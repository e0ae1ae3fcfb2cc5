package admission_test

import (
	"testing"

	"github.com/tagprobe/tagprobe/test/fakeregistry"
)

func TestKamaji(t *testing.T) {
	const mirrored = "controlPlane: {deployment: {registrySettings: {registry: mirror.example.com/k8s, "
	digest := fakeregistry.DefaultImage.Digest
	playAll(t, "", map[string]scenario{
		"released": allowed(tenant("kubernetes: {version: v1.25.16}")),
		"never released": denied(tenant("kubernetes: {version: v1.25.90}"),
			`spec.kubernetes.version: Invalid value: "v1.25.90": kube-apiserver v1.25.90 is not in registry.k8s.io `+
				`(nor are kube-controller-manager and kube-scheduler); the newest v1.25 there is v1.25.16`),
		"no v is added":     denied(tenant("kubernetes: {version: 1.30.14}"), "spec.kubernetes.version: did you mean v1.30.14?"),
		"a plus is kept":    denied(tenant(mirrored+"}}}, kubernetes: {version: v1.30.14+acme.1}"), "spec.kubernetes.version: cannot be a tag"),
		"suffix":            allowed(tenant(mirrored + "tagSuffix: -fips}}}, kubernetes: {version: v1.30.2}")),
		"suffix, suggested": denied(tenant(mirrored+"tagSuffix: -fips}}}, kubernetes: {version: v1.30.14}"), "spec.kubernetes.version: there is v1.30.2"),
		"renamed image":     allowed(tenant(mirrored + "apiServerImage: api}}}, kubernetes: {version: v1.30.14}")),
		"misnamed image":    denied(tenant(mirrored+"schedulerImage: sched}}}, kubernetes: {version: v1.30.14}"), "spec.kubernetes.version: sched v1.30.14 is not in"),
		"unlisted registry": unchecked(tenant("controlPlane: {deployment: {registrySettings: {registry: other.example.com}}}, kubernetes: {version: v1.30.14}"),
			"spec.kubernetes.version: may not ask there"),

		"kube-proxy ignores the registry and the suffix": denied(tenant(mirrored+"tagSuffix: -fips}}}, kubernetes: {version: v1.30.2}, addons: {kubeProxy: {}}"),
			`spec.addons.kubeProxy: "registry.k8s.io/kube-proxy:v1.30.2"`),
		"kube-proxy's own tag": allowed(tenant(mirrored + "tagSuffix: -fips}}}, kubernetes: {version: v1.30.2}, addons: {kubeProxy: {imageTag: v1.30.14}}")),
		"add-ons that are off": allowed(tenant("kubernetes: {version: v1.25.16}, addons: {konnectivity: null}")),
		"Konnectivity's default": denied(tenant("kubernetes: {version: v1.25.16}, addons: {konnectivity: {}}"),
			"spec.addons.konnectivity.server: proxy-server v0.25.0 is not in", "spec.addons.konnectivity.agent: proxy-agent v0.25.0 is not in"),
		"pinned by digest": allowed(tenant("kubernetes: {version: v1.30.14}, addons: {kubeProxy: {imageTag: 'v9@" + digest + "'}, " +
			"konnectivity: {agent: {image: registry.k8s.io/kas-network-proxy/proxy-agent@sha256, version: '" + digest[len("sha256:"):] + "'}}}")),
		"Konnectivity by minor": allowed(tenant("kubernetes: {version: v1.30.14}, addons: {konnectivity: {}}")),
		"Konnectivity half pinned": denied(tenant("kubernetes: {version: v1.25.16}, addons: {konnectivity: {server: {version: v0.30.3}}}"),
			"spec.addons.konnectivity.agent: v0.25.0"),

		"the provider adds a v":  allowed(kamaji("version: 1.30.14, addons: {kubeProxy: {}}")),
		"the provider's images":  allowed(kamaji("version: v1.30.14, registry: mirror.example.com/k8s, apiServer: {containerImageName: api}")),
		"the provider's mirror":  denied(kamaji("version: v1.31.14, registry: mirror.example.com/k8s"), "spec.version: is not in mirror.example.com/k8s"),
		"an unfilled version":    denied(kamaji(`version: "${VERSION}"`), "spec.version: unfilled placeholder"),
		"an unfilled registry":   denied(kamaji(`version: v1.30.14, registry: {{ .Values.registry }}`), "spec.registry: unfilled placeholder"),
		"a registry with scheme": denied(kamaji(`version: v1.30.14, registry: "https://mirror.example.com"`), "spec.version: no node can pull"),
	})
}

func TestClusterAPI(t *testing.T) {
	const mirrored = "kubeadmConfigSpec: {clusterConfiguration: {imageRepository: mirror.example.com/k8s}}"
	const noProxy = "metadata: {annotations: {controlplane.cluster.x-k8s.io/skip-kube-proxy: ''}}"
	playAll(t, "", map[string]scenario{
		"no topology":       skipped(cluster("paused: false")),
		"plain topology":    allowed(cluster("topology: {version: 1.30.14}")),
		"missing topology":  denied(cluster("topology: {version: v1.30.90}"), "spec.topology.version: v1.30.14"),
		"suffix picks RKE2": denied(cluster("topology: {version: v1.30.14+rke2r9}"), "spec.topology.version: did you mean v1.30.14+rke2r1?"),
		"suffix picks k3s":  allowed(cluster("topology: {version: v1.30.14+k3s2}")),
		"foreign suffix":    warned(cluster("topology: {version: v1.26.8+vmware.1}"), "spec.topology.version: its registry is a guess"),
		"registry in a variable": warned(cluster("topology: {version: v1.30.90, variables: [{name: imageRepository, value: acme.example.com}]}"),
			"spec.topology.version: spec.topology.variables[0] may override"),
		"empty variable": denied(cluster("topology: {version: v1.30.90, variables: [{name: imageRepository, value: ''}]}"), "spec.topology.version: "),

		"kubeadm":                      allowed(kubeadm("version: 1.30.14")),
		"kubeadm needs kube-proxy":     denied(kubeadm("version: v1.30.14, "+mirrored), "spec.version: kube-proxy v1.30.14 is not in"),
		"kubeadm without kube-proxy":   allowed(kubeadm("version: v1.30.14+acme.1, "+mirrored, noProxy)),
		"a named registry is no guess": denied(kubeadm("version: v1.30.14+acme.2, "+mirrored, noProxy), "spec.version: v1.30.14_acme.2 is not in"),
		"an unnamed one is":            warned(kubeadm("version: v1.30.14+acme.2"), "spec.version: a guess"),
		"EKS Distro by its suffix":     denied(kubeadm("version: v1.30.2-eks-1-30-9"), "spec.version: public.ecr.aws/eks-distro/kubernetes"),
		"preloaded": warned(kubeadm("version: v1.30.90, kubeadmConfigSpec: {initConfiguration: {nodeRegistration: {imagePullPolicy: Never}}}"),
			"spec.version: nodes do not pull it"),
		"imported": warned(kubeadm("version: v1.30.90, kubeadmConfigSpec: {preKubeadmCommands: [ctr -n k8s.io images import /k.tar]}"), "spec.version: do not pull"),
		"containerd mirrors": warned(kubeadm("version: v1.30.90, kubeadmConfigSpec: {files: [{path: /etc/containerd/certs.d/registry.k8s.io/hosts.toml}]}"),
			"spec.version: its own mirrors"),
		"patched image": warned(kubeadm(`version: v1.30.90, kubeadmConfigSpec: {files: [{path: /patches/kube-apiserver0+merge.yaml, content: "image: x"}]}`),
			"spec.version: may override"),
		"kube-vip is no patch": denied(kubeadm(`version: v1.30.90, kubeadmConfigSpec: {files: [{path: /etc/kubernetes/manifests/kube-vip.yaml, content: "image: x"}]}`),
			"spec.version: "),
		"a later API version": warned(kindOf(controlPlanes+"v1", "KubeadmControlPlane")("version: v1.30.90"), "spec.version: does not know this API version"),
	})
}

func TestRancher(t *testing.T) {
	playAll(t, "", map[string]scenario{
		"RKE2":              allowed(rke2("version: v1.30.14+rke2r1")),
		"RKE2 missing":      denied(rke2("version: v1.30.14+rke2r2"), "spec.version: rancher/rke2-runtime v1.30.14-rke2r2 is not in docker.io"),
		"RKE2 empty":        skipped(rke2("version: ''")),
		"RKE2 own registry": denied(rke2("version: v1.30.14+rke2r1, agentConfig: {systemDefaultRegistry: mirror.example.com/r}"), "spec.version: mirror.example.com/r"),
		"RKE2 air-gapped":   warned(rke2("version: v1.30.14+rke2r2, agentConfig: {airGapped: true}"), "spec.version: spec.agentConfig.airGapped shows"),
		"RKE2 connected":    denied(rke2("version: v1.30.14+rke2r2, agentConfig: {airGapped: false}, privateRegistriesConfig: {}"), "spec.version: "),
		"RKE2 mirrors":      warned(rke2("version: v1.30.14+rke2r2, privateRegistriesConfig: {mirrors: {docker.io: {}}}"), "spec.version: its own mirrors"),
		"RKE2 override": warned(rke2("version: v1.30.14+rke2r2, agentConfig: {runtimeImage: 'mirror.example.com/k8s/api:v1.30.14'}"),
			"spec.version: runtimeImage may override"),
		"RKE2 missing override": denied(rke2("version: v1.30.14+rke2r1, agentConfig: {runtimeImage: 'mirror.example.com/k8s/api:v9'}"),
			"spec.agentConfig.runtimeImage: k8s/api v9 is not in"),

		"k3s":                   allowed(k3s("version: v1.30.14+k3s1, kthreesConfigSpec: {serverConfig: {systemDefaultRegistry: other.example.com}}")),
		"k3s without its build": denied(k3s("version: v1.30.14"), "spec.version: did you mean v1.30.14+k3s2?"),
		"k3s inner version":     denied(k3s("version: v1.30.14+k3s1, kthreesConfigSpec: {version: v1.30.90+k3s1}"), "spec.kthreesConfigSpec.version: v1.30.90"),
		"k3s channel":           warned(k3s("version: stable"), "spec.version: a guess"),
		"k3s air-gapped":        warned(k3s("version: v1.30.90+k3s1, kthreesConfigSpec: {agentConfig: {airGapped: true}}"), "spec.version: do not pull"),
	})
}

func TestK0sAndTalos(t *testing.T) {
	patched := func(patch string) string {
		return talos("version: v1.30.90, controlPlaneConfig: {controlplane: {generateType: controlplane, " + patch + "}}")
	}
	playAll(t, "", map[string]scenario{
		"bare is build 0":       allowed(k0s("version: v1.30.14")),
		"and not the newest":    denied(k0s("version: v1.31.14"), "spec.version: did you mean v1.31.14+k0s.1?"),
		"a tag gets two builds": denied(k0s("version: v1.30.14-k0s.0"), "spec.version: did you mean v1.30.14+k0s.0?"),
		"preinstalled":          warned(k0s("version: v1.31.14, k0sConfigSpec: {preInstalledK0s: true}"), "spec.version: do not pull"),
		"hosted":                allowed(hostedK0s("version: v1.31.14+k0s.1")),
		"hosted as a tag":       allowed(k0smotron("version: v1.31.14-k0s.1")),
		"hosted bare":           denied(k0smotron("version: v1.31.14"), "spec.version: v1.31.14-k0s.0 is not in quay.io"),
		"hosted default":        allowed(k0smotron("")),
		"hosted own image":      denied(k0smotron("image: mirror.example.com/k0s"), "spec.version: k0s v1.27.9-k0s.0 is not in mirror.example.com"),

		"Talos":             allowed(talos("version: 1.30.14")),
		"Talos installer":   denied(patched("configPatches: [{op: add, path: /machine/install/image, value: x}]"), "spec.version: siderolabs/kubelet"),
		"Talos kubelet":     warned(patched("configPatches: [{op: add, path: /machine/kubelet/image, value: x}]"), "spec.version: may override"),
		"Talos mirrors":     warned(patched(`strategicPatches: ["machine:\n  registries:\n    mirrors: {}"]`), "spec.version: its own mirrors"),
		"Talos own machine": warned(talos("version: v1.30.90, controlPlaneConfig: {controlplane: {generateType: none}}"), "spec.version: may override"),
	})
}

func TestGardenerAndKubermatic(t *testing.T) {
	playAll(t, "", map[string]scenario{
		"Shoot":            allowed(shoot("kubernetes: {version: 1.30.14}")),
		"Shoot by minor":   allowed(shoot("kubernetes: {version: 1.30}")),
		"Shoot unreleased": denied(shoot("kubernetes: {version: '1.50'}"), "spec.kubernetes.version: there is 1.31.14"),
		"Shoot defaulted":  skipped(shoot("kubernetes: {}")),
		"Shoot pool": denied(shoot("kubernetes: {version: 1.30.14}, provider: {workers: [{name: a}, {name: b, kubernetes: {version: 1.29.90}}]}"),
			"spec.provider.workers[1].kubernetes.version: the newest 1.29 there is 1.29.14"),

		"Kubermatic":     allowed(kubermatic("version: 1.30.14, cniPlugin: {type: canal, version: v3.22}")),
		"lenient":        allowed(kubermatic("version: '1.30', cniPlugin: {type: cilium, version: 1.17.16}")),
		"no CNI":         allowed(kubermatic("version: v1.30.14, cniPlugin: {type: none, version: v0}")),
		"both are wrong": denied(kubermatic("version: 1.30.90, cniPlugin: {type: cilium, version: 1.17.90}"), "spec.version: is 1.30.14", "spec.cniPlugin.version: is 1.17.16"),
		"a slip of case": denied(kindOf("Kubermatic.k8c.io/v1", "' cluster'")("version: v1.30.90"), "spec.version: "),
		"another group":  skipped(kindOf("other.example.com/v1", "Cluster")("version: v1.30.90")),
	})
}
