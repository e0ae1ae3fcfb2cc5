//go:build linux

package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/process"
)

// The files in testdata name registryHost too.
const (
	nodeName     = "node"
	nodeIP       = "10.244.0.1"
	registryHost = nodeIP + ":5000"
	podRange     = "10.244.0.0/24"
	serviceRange = "10.96.0.0/24" // The API server's, from the harness.
	pauseImage   = "localhost/pause:1"
	cniFolder    = "/usr/lib/cni"
)

// cluster is a ready node with no DNS, and a registry that wants TLS and a login.
type cluster struct {
	api      *harness.APIServer
	registry *harness.Registry
	images   buildah
	// ca signs the certificates of the registry, the webhooks and their callers.
	ca *pki.CA
	// dir is removed only after the namespaces, since containers keep mounts in it.
	dir string
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	require(t, "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet",
		"kubectl", "helm", "containerd", "ctr", "runc", "ip", "iptables", "docker-registry", "htpasswd")
	if _, err := os.Stat(cniFolder + "/bridge"); err != nil {
		harness.Unavailable(t, "the CNI plugins are not in "+cniFolder)
	}
	crds := harness.TestData(t, "crds")
	dir, err := os.MkdirTemp("", "node")
	must(t, err)
	c := &cluster{images: newBuildah(t), ca: pki.NewCA(t), dir: dir}

	startNetwork(t)
	c.registry = harness.StartRegistry(t, harness.RegistryOptions{Host: registryHost, CA: c.ca, Login: fakeregistry.DefaultLogin})
	write(t, c.dir+"/hosts/"+registryHost+"/ca.crt", string(c.ca.CertPEM)) // For buildah and containerd.
	c.push(t, c.images.buildTagprobe(t, runtime.GOARCH))
	c.startControlPlane(t)
	c.startRuntime(t)
	c.startKubelet(t)
	for _, crd := range []string{"kamaji.clastix.io_tenantcontrolplanes.yaml", "controlplane.cluster.x-k8s.io_rke2controlplanes.yaml"} {
		c.kubectl(t, "create", "-f", filepath.Join(crds, crd))
	}
	c.await(t, "wait", "--for=condition=Established", "crd", "--all")
	c.await(t, "wait", "--for=condition=Ready", "node/"+nodeName)
	return c
}

func start(t *testing.T, program string, args ...string) {
	t.Helper()
	process.Start(t, exec.Command(program, args...))
}

func startNetwork(t *testing.T) {
	t.Helper()
	_, err := try(t, fmt.Sprintf(`link set lo up
link add pods address 02:00:00:00:00:01 type bridge
address add %s/24 dev pods
link set pods up
route add %s dev pods
`, nodeIP, serviceRange), "ip", "-batch", "-")
	must(t, err)
	must(t, os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0)) // It is per namespace.
}

func (c *cluster) startControlPlane(t *testing.T) {
	t.Helper()
	// The API server shows this certificate to the webhook, as docs/operating.md describes.
	identity := c.ca.Issue(t, "kube-apiserver")
	logins := write(t, c.dir+"/webhook-logins.yaml", fmt.Sprintf(`apiVersion: v1
kind: Config
users:
  - name: tagprobe.tagprobe.svc
    user: {client-certificate: %q, client-key: %q}
`, identity.CertFile, identity.KeyFile))
	admission := write(t, c.dir+"/admission.yaml", fmt.Sprintf(`apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: ValidatingAdmissionWebhook
    configuration: {apiVersion: apiserver.config.k8s.io/v1, kind: WebhookAdmissionConfiguration, kubeConfigFile: %q}
`, logins))
	c.api = harness.StartAPIServer(t, harness.APIServerOptions{
		Args: []string{"--kubelet-preferred-address-types=InternalIP", "--admission-control-config-file=" + admission},
	})

	kubeconfig := "--kubeconfig=" + c.api.Kubeconfig
	start(t, "kube-controller-manager", kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--flex-volume-plugin-dir="+c.dir+"/volumes", "--horizontal-pod-autoscaler-sync-period=2s")
	start(t, "kube-scheduler", kubeconfig, "--leader-elect=false", "--secure-port=0")
	// The zeros leave the machine's connection tracking as it is.
	start(t, "kube-proxy", kubeconfig, "--masquerade-all", "--conntrack-max-per-core=0",
		"--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0")
}

func (c *cluster) startRuntime(t *testing.T) {
	t.Helper()
	write(t, c.dir+"/cni/pods.conflist", fmt.Sprintf(`{"name": "pods", "cniVersion": "0.4.0", "plugins": [
  {"type": "bridge", "bridge": "pods", "ipam": {"type": "host-local", "subnet": %q, "routes": [{"dst": %q, "gw": %q}]}}
]}`, podRange, serviceRange, nodeIP))
	start(t, "containerd", "--config", write(t, c.dir+"/containerd.toml", fmt.Sprintf(`version = 2
root = "%[1]s/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = %[2]q
restrict_oom_score_adj = true
registry.config_path = "%[1]s/hosts"
cni.conf_dir = "%[1]s/cni"
cni.bin_dir = %[3]q
`, c.dir, pauseImage, cniFolder)))

	archive := c.dir + "/pause.tar"
	c.images.wrap(t, pauseImage, harness.Program(t, "sleep"), "/sleep", "USER 65535", `ENTRYPOINT ["/sleep", "infinity"]`)
	c.images.run(t, "push", pauseImage, "docker-archive:"+archive+":"+pauseImage)
	eventually(t, func() error {
		_, err := try(t, "", "ctr", "--namespace=k8s.io", "images", "import", archive)
		return err
	})
}

func (c *cluster) startKubelet(t *testing.T) {
	t.Helper()
	start(t, "kubelet", "--kubeconfig", c.api.Kubeconfig, "--node-ip", nodeIP, "--config", write(t, c.dir+"/kubelet.yaml", `
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
# The machine is not the kubelet's to manage or to judge.
protectKernelDefaults: true
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
failCgroupV1: false
imageGCHighThresholdPercent: 100
evictionHard: {imagefs.available: 0%, nodefs.available: 0%}
`))
}

// push copies a built image to the registry, from which the node pulls it.
func (c *cluster) push(t *testing.T, image string) {
	t.Helper()
	login := fakeregistry.DefaultLogin
	c.images.run(t, "push", "--cert-dir", c.dir+"/hosts/"+registryHost, "--creds", login.Username+":"+login.Password,
		image, "docker://"+strings.Replace(image, "localhost", registryHost, 1))
}
