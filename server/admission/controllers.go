package admission

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// controlPlane holds the components that every cluster runs.
var controlPlane = [...]string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"}

func kubeadmControlPlane(o *Object, c *claim) bool {
	c.noProxy = o.get(`metadata.annotations.controlplane\.cluster\.x-k8s\.io/skip-kube-proxy`).set() ||
		strings.Contains(o.get("spec.kubeadmConfigSpec.initConfiguration.skipPhases").json, `"addon/kube-proxy"`)
	return true
}

// k0sBinary follows K0sControlPlane, which takes build 0 and not the newest.
func k0sBinary(_ *Object, c *claim) bool {
	if !strings.Contains(c.request.Version, "+k0s.") {
		c.request.Version += "+k0s.0"
	}
	return true
}

// k0sImage follows k0smotron, which runs the control plane from an image.
func k0sImage(o *Object, c *claim) bool {
	if c.request.Version = strings.Replace(c.request.Version, "+k0s.", "-k0s.", 1); !strings.Contains(c.request.Version, "-k0s.") {
		c.request.Version += "-k0s.0"
	}
	image := o.get("spec.image")
	c.request.RegistryField = image.path
	c.request.Images = []resolver.Image{{Component: "k0s", Repository: cmp.Or(c.read(image), "quay.io/k0sproject/k0s")}}
	return true
}

func shoot(o *Object, c *claim) bool {
	c.request.Workerless = !o.get("spec.provider.workers").filled()
	c.noProxy = c.request.Workerless || o.get("spec.kubernetes.kubeProxy.enabled").json == "false"
	config := o.get("spec.kubernetes.kubeAPIServer.runtimeConfig")
	gjson.Parse(config.json).ForEach(func(key, value gjson.Result) bool {
		c.addAPI(config, key.Str+"="+value.String())
		return true
	})
	return true
}

// kubermaticCluster follows Kubermatic's lenient parser, to which 1.33 is 1.33.0.
func kubermaticCluster(o *Object, c *claim) bool {
	if _, precision := version.Guess(c.request.Version); precision == version.MinorOnly {
		c.request.Version += ".0"
	}
	c.noProxy = o.get("spec.clusterNetwork.proxyMode").string() == "ebpf"
	return true
}

func kubermaticCNI(o *Object, c *claim) bool {
	c.request.Distribution, c.request.Bare = o.get("spec.cniPlugin.type").text(), !strings.HasPrefix(c.at.string(), "v")
	c.cluster = o.get("spec.version").text()
	c.mayJump = o.get("metadata.labels.unsafe-cni-upgrade").set()
	return c.request.Distribution == "canal" || c.request.Distribution == "cilium"
}
