// Package backend builds a resolver and a reviewer over a fake registry, in the
// test's own process and with no socket.
package backend

import (
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.yaml.in/yaml/v3"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
)

// releases is what the registry holds at first. It stands in for every host.
var releases = map[string]string{
	"kube-apiserver kube-controller-manager kube-scheduler kube-proxy siderolabs/kubelet": "v1.25.15 v1.25.16 v1.28.15 v1.29.14 v1.30.0 v1.30.14 v1.31.14",
	"k8s/kube-apiserver k8s/kube-controller-manager k8s/kube-scheduler k8s/api":           "v1.30.14 v1.30.14_acme.1 v1.30.2-fips",
	"kas-network-proxy/proxy-server kas-network-proxy/proxy-agent":                        "v0.28.0 v0.30.0 v0.30.3",
	"rancher/k3s":          "v1.30.14-k3s1 v1.30.14-k3s2",
	"rancher/rke2-runtime": "v1.30.14-rke2r1",
	"k0sproject/k0s":       "v1.27.9-k0s.0 v1.30.14-k0s.0 v1.31.14-k0s.1",
	"calico/node":          "v3.20.6 v3.21.6 v3.22.5 v3.23.5",
	"cilium/cilium":        "v1.12.19 v1.17.16",
}

// Backend is a configuration at work.
type Backend struct {
	Registry *fakeregistry.Registry
	Resolver *resolver.Resolver
	Reviewer *admission.Reviewer
}

// New returns a backend under a configuration in YAML. It always allows
// mirror.example.com. The error is the reviewer's.
func New(t testing.TB, configuration string, options resolver.Options) (*Backend, error) {
	t.Helper()
	b := &Backend{Registry: fakeregistry.New()}
	for repositories, tags := range releases {
		for repository := range strings.FieldsSeq(repositories) {
			b.Registry.Push(repository, strings.Fields(tags)...)
		}
	}
	file := struct {
		resolver.Config `yaml:",inline"`
		Admission       admission.Config
	}{Config: resolver.DefaultConfig()}
	err := yaml.Unmarshal([]byte(configuration), &file)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	if options.Client, err = registry.New(registry.Config{"mirror.example.com": {}}, registry.Options{Transport: b.Registry}); err != nil {
		t.Fatal(err)
	}
	options.Store, options.PublicImages = evidence.NewStore(t.Context(), zap.NewNop()), admission.PublicImages()
	if b.Resolver, err = resolver.New(file.Config, options); err != nil {
		t.Fatal(err)
	}
	b.Reviewer, err = admission.New(file.Admission, b.Resolver)
	return b, err
}
