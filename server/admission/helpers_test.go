package admission_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/server/admission/manifest"
	"github.com/tagprobe/tagprobe/test/backend"
)

// A kind writes an object from its spec and any more of its keys, in flow YAML.
type kind func(spec string, more ...string) string

func kindOf(apiVersion, name string) kind {
	return func(spec string, more ...string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, spec: {%s}, %s}", apiVersion, name, spec, strings.Join(more, ", "))
	}
}

const controlPlanes = "controlplane.cluster.x-k8s.io/"

var (
	tenant      = kindOf("kamaji.clastix.io/v1alpha1", "TenantControlPlane")
	kamaji      = kindOf(controlPlanes+"v1alpha2", "KamajiControlPlane")
	cluster     = kindOf("cluster.x-k8s.io/v1beta2", "Cluster")
	kubeadm     = kindOf(controlPlanes+"v1beta2", "KubeadmControlPlane")
	rke2        = kindOf(controlPlanes+"v1beta2", "RKE2ControlPlane")
	k3s         = kindOf(controlPlanes+"v1beta2", "KThreesControlPlane")
	k0s         = kindOf(controlPlanes+"v1beta1", "K0sControlPlane")
	hostedK0s   = kindOf(controlPlanes+"v1beta1", "K0smotronControlPlane")
	k0smotron   = kindOf("k0smotron.io/v1beta2", "Cluster")
	talos       = kindOf(controlPlanes+"v1alpha3", "TalosControlPlane")
	shoot       = kindOf("core.gardener.cloud/v1beta1", "Shoot")
	kubermatic  = kindOf("kubermatic.k8c.io/v1", "Cluster")
	acmeCluster = kindOf("acme.example.com/v1", "ControlPlane")
)

func newBackend(t testing.TB, configuration string) *backend.Backend {
	t.Helper()
	b, err := backend.New(t, configuration, resolver.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func parse(t testing.TB, text string) *admission.Object {
	t.Helper()
	for document, err := range manifest.Read([]byte(text)) {
		var data []byte
		if err == nil {
			data, err = document.JSON()
		}
		if err != nil {
			t.Fatal(err)
		}
		review, err := admission.ParseReview([]byte(reviewOf(`"operation":"CREATE","object":` + string(data))))
		if err != nil {
			t.Fatal(err)
		}
		return review.Object
	}
	return nil
}

// scenario is a write and what must come of it.
type scenario struct {
	object, old string
	result      admission.Result
	// findings holds "field: part of the message" for each finding, in order.
	findings []string
}

func denied(object string, findings ...string) scenario {
	return scenario{object: object, result: admission.Denied, findings: findings}
}

func warned(object string, findings ...string) scenario {
	return scenario{object: object, result: admission.Warned, findings: findings}
}

func unchecked(object string, findings ...string) scenario {
	return scenario{object: object, result: admission.Unchecked, findings: findings}
}

func allowed(object string) scenario { return scenario{object: object, result: admission.Allowed} }
func skipped(object string) scenario { return scenario{object: object, result: admission.Skipped} }

func (s scenario) from(old string) scenario {
	s.old = old
	return s
}

func (s scenario) play(t *testing.T, b *backend.Backend) admission.Decision {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), b.Resolver.Timeout())
	defer cancel()
	got := b.Reviewer.Judge(ctx, parse(t, s.object), parse(t, s.old))
	ok := got.Result == s.result && len(got.Findings) == len(s.findings)
	for i := 0; ok && i < len(s.findings); i++ {
		field, part, _ := strings.Cut(s.findings[i], ": ")
		ok = got.Findings[i].Field == field && strings.Contains(got.Findings[i].Message, part)
	}
	if !ok {
		t.Errorf("got %s %+v\nwant %s %q", got.Result, got.Findings, s.result, s.findings)
	}
	return got
}

func playAll(t *testing.T, configuration string, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			b := newBackend(t, configuration)
			if s.play(t, b); s.result == admission.Skipped && b.Registry.Count() > 0 {
				t.Errorf("a skipped object cost %d requests", b.Registry.Count())
			}
		})
	}
}
