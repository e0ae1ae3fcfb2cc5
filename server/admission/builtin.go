package admission

import "github.com/tagprobe/tagprobe/resolver/distribution"

const controlPlanes = "controlplane.cluster.x-k8s.io"

var betas = []string{"v1beta1", "v1beta2"}

// builtin describes each controller as its source composes image references.
var builtin = []kind{
	{
		Resource: Resource{"kamaji.clastix.io", "TenantControlPlane", "tenantcontrolplanes", []string{"v1alpha1"}},
		paused:   `metadata.annotations.kamaji\.clastix\.io/paused`,
		rules: []rule{{
			distribution: distribution.Kubernetes, version: "spec.kubernetes.version", compose: tenantControlPlane,
			flags: []string{"spec.controlPlane.deployment.extraArgs.apiServer"},
		}},
	},
	{
		Resource: Resource{controlPlanes, "KamajiControlPlane", "kamajicontrolplanes", []string{"v1alpha1", "v1alpha2"}},
		rules: []rule{{
			distribution: distribution.Kubernetes, version: "spec.version", addsV: true, compose: kamajiControlPlane,
			flags: []string{"spec.apiServer.extraArgs"},
		}},
	},
	{
		Resource: Resource{"cluster.x-k8s.io", "Cluster", "clusters", betas},
		paused:   "spec.paused",
		rules: []rule{{
			version: "spec.topology.version", addsV: true,
			signs: []sign{{"spec.topology.variables[]", namesRegistry, overridden}},
		}},
	},
	{
		Resource: Resource{controlPlanes, "KubeadmControlPlane", "kubeadmcontrolplanes", betas},
		rules: []rule{{
			distribution: distribution.Kubernetes, version: "spec.version", addsV: true, suffixPicks: true, compose: kubeadmControlPlane,
			registry: "spec.kubeadmConfigSpec.clusterConfiguration.imageRepository",
			flags:    []string{"spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs"},
			signs: []sign{
				{"spec.kubeadmConfigSpec.initConfiguration.nodeRegistration.imagePullPolicy", isNever, notPulled},
				{"spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.imagePullPolicy", isNever, notPulled},
				{"spec.kubeadmConfigSpec.preKubeadmCommands[]", importsImages, notPulled},
				{"spec.kubeadmConfigSpec.preKubeadmCommands[]", setsMirrors, ownMirrors},
				{"spec.kubeadmConfigSpec.files[]", importsImages, notPulled},
				{"spec.kubeadmConfigSpec.files[]", setsMirrors, ownMirrors},
				{"spec.kubeadmConfigSpec.files[]", patchesImage, overridden},
			},
		}},
	},
	{
		Resource: Resource{controlPlanes, "RKE2ControlPlane", "rke2controlplanes", betas},
		rules: []rule{{
			distribution: "rke2", version: "spec.version", registry: "spec.agentConfig.systemDefaultRegistry",
			flags: []string{"spec.serverConfig.kubeAPIServer.extraArgs"},
			images: []string{
				"spec.agentConfig.runtimeImage",
				"spec.agentConfig.kubeProxy.overrideImage",
				"spec.serverConfig.kubeAPIServer.overrideImage",
				"spec.serverConfig.kubeControllerManager.overrideImage",
				"spec.serverConfig.kubeScheduler.overrideImage",
			},
			signs: []sign{
				{"spec.agentConfig.airGapped", nil, notPulled},
				{"spec.privateRegistriesConfig.mirrors", nil, ownMirrors},
				{"spec.files[].path", setsMirrors, ownMirrors},
			},
		}},
	},
	{
		Resource: Resource{controlPlanes, "KThreesControlPlane", "kthreescontrolplanes", betas},
		rules: []rule{{
			distribution: "k3s", version: "spec.version", override: "spec.kthreesConfigSpec.version",
			flags: []string{"spec.kthreesConfigSpec.serverConfig.kubeAPIServerArg"},
			signs: []sign{
				{"spec.kthreesConfigSpec.agentConfig.airGapped", nil, notPulled},
				{"spec.kthreesConfigSpec.agentConfig.privateRegistry", nil, ownMirrors},
			},
		}},
	},
	{
		Resource: Resource{controlPlanes, "K0sControlPlane", "k0scontrolplanes", betas},
		rules: []rule{{
			distribution: "k0s", version: "spec.version", compose: k0sBinary,
			flags: []string{"spec.k0sConfigSpec.k0s.spec.api.extraArgs", "spec.k0sConfigSpec.k0s.spec.api.rawArgs"},
			signs: []sign{
				{"spec.k0sConfigSpec.preInstalledK0s", nil, notPulled},
				{"spec.k0sConfigSpec.downloadURL", nil, overridden},
			},
		}},
	},
	{Resource: Resource{controlPlanes, "K0smotronControlPlane", "k0smotroncontrolplanes", betas}, rules: k0smotron},
	{Resource: Resource{"k0smotron.io", "Cluster", "clusters", betas}, rules: k0smotron},
	{
		Resource: Resource{controlPlanes, "TalosControlPlane", "taloscontrolplanes", []string{"v1alpha3"}},
		rules: []rule{{
			distribution: "talos", version: "spec.version", addsV: true,
			signs: append(talosSigns("spec.controlPlaneConfig.controlplane"), talosSigns("spec.controlPlaneConfig.init")...),
		}},
	},
	{
		Resource: Resource{"core.gardener.cloud", "Shoot", "shoots", []string{"v1beta1"}},
		rules: []rule{
			{distribution: distribution.Kubernetes, version: "spec.kubernetes.version", addsV: true, bare: true, allowMinor: true, compose: shoot},
			{distribution: distribution.Kubernetes, version: "spec.provider.workers[].kubernetes.version", addsV: true, bare: true, allowMinor: true},
		},
	},
	{
		Resource: Resource{"kubermatic.k8c.io", "Cluster", "clusters", []string{"v1"}},
		paused:   "spec.pause",
		rules: []rule{
			{distribution: distribution.Kubernetes, version: "spec.version", addsV: true, bare: true, compose: kubermaticCluster},
			{version: "spec.cniPlugin.version", addsV: true, compose: kubermaticCNI},
		},
	},
}

var k0smotron = []rule{{
	distribution: "k0s", version: "spec.version", fallback: "v1.27.9-k0s.0", compose: k0sImage,
	flags: []string{"spec.k0sConfig.spec.api.extraArgs", "spec.k0sConfig.spec.api.rawArgs"},
	signs: []sign{{"spec.patches[]", setsImage, overridden}},
}}

func talosSigns(config string) []sign {
	signs := []sign{{config + ".generateType", isNone, overridden}}
	for _, patches := range []string{".configPatches[]", ".strategicPatches[]"} {
		signs = append(signs, sign{config + patches, setsTalosImage, overridden}, sign{config + patches, setsTalosMirror, ownMirrors})
	}
	return signs
}

// Builtin returns the kinds that are checked with no configuration.
func Builtin() []Resource {
	resources := make([]Resource, len(builtin))
	for i := range builtin {
		resources[i] = builtin[i].Resource
	}
	return resources
}
