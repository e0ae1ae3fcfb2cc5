package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tagprobe/tagprobe/test/service"
)

func everything(t *testing.T) string { return read(t, "testdata/everything.yaml") }

func TestLint(t *testing.T) {
	t.Parallel()
	for _, values := range []string{"", everything(t)} {
		_, err := helm(t, values, "lint", "--strict")
		must(t, err)
	}
}

func TestObjects(t *testing.T) {
	t.Parallel()
	const always = "ConfigMap/tagprobe Deployment/tagprobe Service/tagprobe "
	for name, test := range map[string]struct{ values, want string }{
		"defaults":              {"", "PodDisruptionBudget/tagprobe Secret/tagprobe-tls ValidatingWebhookConfiguration/tagprobe"},
		"one replica, no hook":  {"{replicas: 1, webhook: {enabled: false}}", "Secret/tagprobe-tls"},
		"an issuer of your own": {"{replicas: 1, tls: {mode: cert-manager, issuerRef: {name: ours}}}", "Certificate/tagprobe ValidatingWebhookConfiguration/tagprobe"},
		"everything": {everything(t), `PodDisruptionBudget/tagprobe ValidatingWebhookConfiguration/tagprobe HorizontalPodAutoscaler/tagprobe
			NetworkPolicy/tagprobe Certificate/tagprobe Certificate/tagprobe-ca Issuer/tagprobe-ca Issuer/tagprobe-root
			ServiceMonitor/tagprobe PrometheusRule/tagprobe ConfigMap/tagprobe-dashboard`},
	} {
		got, want := slices.Sorted(maps.Keys(render(t, test.values).objects(t))), strings.Fields(always+test.want)
		slices.Sort(want)
		if diff := cmp.Diff(got, want); diff != "" {
			t.Errorf("%s (-got +want):\n%s", name, diff)
		}
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		"replicaCount: 3":                                                            "replicaCount",
		"webhook: {failurePolicy: fail}":                                             "failurePolicy",
		"webhook: {timeoutSeconds: 31}":                                              "timeoutSeconds",
		"tls: {mode: certmanager}":                                                   "cert-manager",
		"tls: {port: 8585}":                                                          "port",
		"tls: {mode: secret, secretName: ours}":                                      "needs tls.caBundle",
		"tls: {mode: secret, caBundle: LS0tLS1CRUdJTg==}":                            "BEGIN CERTIFICATE",
		"{tls: {mode: secret}, webhook: {enabled: false}}":                           "needs tls.secretName",
		"resources: {limits: {memory: 128m}}":                                        "memory",
		"{replicas: 9, autoscaling: {enabled: true}}":                                "below replicas",
		"config: {admission: {resources: [{kind: Plane, group: acme.example.com}]}}": "Plane needs resource",
		"config: {admission: {resources: [{kind: Plane, resource: planes}]}}":        "versions",
	} {
		if _, err := helm(t, values, "template"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want one with %q", values, err, want)
		}
	}
}

func argoValues(t *testing.T) string {
	t.Helper()
	return string(parse[struct {
		Spec struct {
			Source struct {
				Helm struct{ ValuesObject json.RawMessage }
			}
		}
	}](t, read(t, deploy(t, "argocd/application.yaml"))).Spec.Source.Helm.ValuesObject)
}

func TestRendersTheSameEveryTime(t *testing.T) {
	t.Parallel()
	for name, values := range map[string]string{
		"cert-manager": everything(t),
		"secret":       "tls: {mode: secret, secretName: ours, caBundle: -----BEGIN CERTIFICATE-----}",
		"Argo CD":      argoValues(t),
	} {
		first := render(t, values)
		for range 3 { // The order of a map's keys can agree by chance.
			if diff := cmp.Diff(first, render(t, values)); diff != "" {
				t.Fatalf("%s: two renderings differ:\n%s", name, diff)
			}
		}
	}
}

func TestBinaryAcceptsRenderedConfig(t *testing.T) {
	t.Parallel()
	for _, values := range []string{"", everything(t), argoValues(t)} {
		config := find[corev1.ConfigMap](t, render(t, values), "ConfigMap/tagprobe").Data["config.yaml"]
		if got := service.Run(t, service.Options{Config: config, Args: []string{"config", "validate"}}); got.Status != 0 {
			t.Errorf("%s\nwas refused: %s", config, got.Stderr)
		}
	}
}

func pod(t *testing.T, values string) corev1.PodTemplateSpec {
	t.Helper()
	return find[appsv1.Deployment](t, render(t, values), "Deployment/tagprobe").Spec.Template
}

func TestServiceAccountWithoutToken(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{"": "", "serviceAccountName: puller": "puller"} {
		spec := pod(t, values).Spec
		if spec.ServiceAccountName != want {
			t.Errorf("got the account %q, want %q", spec.ServiceAccountName, want)
		}
		if mount := spec.AutomountServiceAccountToken; mount == nil || *mount {
			t.Errorf("%q: the pod gets a token", values)
		}
	}
}

func TestNewConfigRollsThePods(t *testing.T) {
	t.Parallel()
	if cmp.Equal(pod(t, ""), pod(t, "config: {onUnknown: deny}")) {
		t.Error("the pod's template did not change")
	}
}

func TestGoMemLimitFollowsTheLimit(t *testing.T) {
	t.Parallel()
	for limit, want := range map[string]string{"100Mi": "83886080", "2.5Gi": "2147483648", "250M": "200000000", "null": ""} {
		got := ""
		for _, variable := range pod(t, "resources: {limits: {memory: "+limit+"}}").Spec.Containers[0].Env {
			if variable.Name == "GOMEMLIMIT" {
				got = variable.Value
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", limit, got, want)
		}
	}
}

func TestNetworkPolicyOpensLookupsOnRequest(t *testing.T) {
	t.Parallel()
	for values, want := range map[string][]string{
		"networkPolicy: {enabled: true}": {"tls from 0", "metrics from 0"},
		everything(t):                    {"tls from 0", "metrics from 0", "api from 1"},
	} {
		var got []string
		for _, rule := range find[networkingv1.NetworkPolicy](t, render(t, values), "NetworkPolicy/tagprobe").Spec.Ingress {
			got = append(got, fmt.Sprintf("%s from %d", rule.Ports[0].Port, len(rule.From)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Helm must not take the alerts' and the dashboard's own {{ }} for its templates.
func TestMonitoringFilesPassUnchanged(t *testing.T) {
	t.Parallel()
	r := render(t, everything(t))
	rules := find[struct{ Spec json.RawMessage }](t, r, "PrometheusRule/tagprobe").Spec
	if diff := cmp.Diff(rules, parse[json.RawMessage](t, read(t, deploy(t, "chart/files/alerts.yaml")))); diff != "" {
		t.Errorf("the rules (-got +want):\n%s", diff)
	}
	dashboard := find[corev1.ConfigMap](t, r, "ConfigMap/tagprobe-dashboard").Data["tagprobe.json"]
	if diff := cmp.Diff(dashboard, read(t, deploy(t, "chart/files/dashboard.json"))); diff != "" {
		t.Errorf("the dashboard (-got +want):\n%s", diff)
	}
}

func TestSidecarMatchesTheChart(t *testing.T) {
	t.Parallel()
	sidecar := parse[appsv1.Deployment](t, read(t, deploy(t, "sidecar/sidecar.yaml"))).Spec.Template.Spec.InitContainers[0]
	main := pod(t, "").Spec.Containers[0]
	if sidecar.Image != main.Image {
		t.Errorf("got the image %s, want %s", sidecar.Image, main.Image)
	}
	if sidecar.ReadinessProbe != nil || sidecar.StartupProbe == nil || !slices.Contains(sidecar.Args, "--drain-delay=0s") {
		t.Error("the sidecar must have a startup probe, no readiness probe and no drain delay")
	}
}
