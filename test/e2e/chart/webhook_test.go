package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	registration "k8s.io/api/admissionregistration/v1"

	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
)

const webhookObject = "ValidatingWebhookConfiguration/tagprobe"

func webhook(t *testing.T, values string, args ...string) registration.ValidatingWebhook {
	t.Helper()
	return find[registration.ValidatingWebhookConfiguration](t, render(t, values, args...), webhookObject).Webhooks[0]
}

func TestRulesFollowTheBinary(t *testing.T) {
	t.Parallel()
	builtinBut := func(groups ...string) []admission.Resource {
		return slices.DeleteFunc(admission.Builtin(), func(r admission.Resource) bool { return slices.Contains(groups, r.Group) })
	}
	for name, test := range map[string]struct {
		values string
		want   []admission.Resource
	}{
		"defaults": {"", builtinBut("core.gardener.cloud", "kubermatic.k8c.io")},
		"gardener": {"webhook: {gardener: true}", builtinBut("kubermatic.k8c.io")},
		"everything": {everything(t), append(builtinBut(),
			admission.Resource{Group: "acme.example.com", Resource: "controlplanes", Versions: []string{"v1", "v2"}})},
	} {
		var got, want []string
		for _, rule := range webhook(t, test.values).Rules {
			got = append(got, fmt.Sprint(rule.Operations, rule.APIGroups, rule.Resources, rule.APIVersions))
		}
		for _, r := range test.want {
			want = append(want, fmt.Sprintf("[CREATE UPDATE] [%s] [%s] %v", r.Group, r.Resource, r.Versions))
		}
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(got, want); diff != "" {
			t.Errorf("%s: the rules differ from the binary's kinds; see deploy/chart/files/kinds.yaml (-got +want):\n%s", name, diff)
		}
	}
}

func TestBuiltinKindsNeedNoPlural(t *testing.T) {
	t.Parallel()
	var entries []string
	for _, r := range admission.Builtin() {
		entries = append(entries, fmt.Sprintf("{group: %s, kind: %s}", r.Group, r.Kind))
	}
	values := "config: {admission: {resources: [" + strings.Join(entries, ", ") + "]}}"
	if diff := cmp.Diff(webhook(t, values).Rules, webhook(t, "").Rules); diff != "" {
		t.Errorf("the rules changed (-got +want):\n%s", diff)
	}
}

func TestFailsOpenByDefault(t *testing.T) {
	t.Parallel()
	if got := *webhook(t, "").FailurePolicy; got != registration.Ignore {
		t.Errorf("got %s, want Ignore", got)
	}
}

func TestExcludedNamespaces(t *testing.T) {
	t.Parallel()
	for namespace, want := range map[string][]string{
		"checks":  {"kube-system", "kube-node-lease", "checks"},
		"default": {"kube-system", "kube-node-lease"},
	} {
		if got := webhook(t, "", "--namespace="+namespace).NamespaceSelector.MatchExpressions[0].Values; !slices.Equal(got, want) {
			t.Errorf("installed in %s: got %q, want %q", namespace, got, want)
		}
	}
}

// With no tagprobe to call, a real API server shows which writes the conditions let by.
func TestWithAPIServer(t *testing.T) {
	t.Parallel()
	api := harness.StartAPIServer(t, harness.APIServerOptions{})
	kubectl := func(stdin, args string) (called bool) {
		t.Helper()
		out, err := api.Kubectl(t, stdin, strings.Fields(args)...)
		if called = strings.Contains(out, "failed calling webhook"); err != nil && !called {
			t.Fatalf("kubectl %s: %s", args, out)
		}
		return called
	}
	for name, object := range render(t, everything(t), "--namespace=default").objects(t) {
		if kind, _, _ := strings.Cut(name, "/"); !slices.Contains([]string{"Certificate", "Issuer", "ServiceMonitor", "PrometheusRule"}, kind) {
			kubectl(object, "create --dry-run=server --validate=strict -f -")
		}
	}

	// Kinds of Kubernetes' own stand in for custom ones: two with a spec and one without.
	kubectl("", "create quota a --hard=pods=1")
	kubectl("", "create service clusterip a --tcp=80")
	kubectl("", "create configmap a")
	kubectl(render(t, `
webhook: {failurePolicy: Fail}
config:
  admission:
    resources:
      - {kind: ResourceQuota, resource: resourcequotas, versions: [v1], versionPath: "{.spec.hard.pods}"}
      - {kind: Service, resource: services, versions: [v1], versionPath: metadata.labels.version}
      - {kind: ConfigMap, resource: configmaps, versions: [v1], versionPath: spec.version}
`).objects(t)[webhookObject], "create -f -")
	for deadline := time.Now().Add(time.Minute); !kubectl("", "create quota b --dry-run=server"); {
		if time.Now().After(deadline) {
			t.Fatal("a creation never reached the webhook")
		}
	}
	for _, write := range []struct {
		args   string
		called bool
	}{
		{`patch quota a -p {"spec":{"hard":{"pods":"2"}}}`, true},
		{`label service a version=v1.25.90`, true},
		{`patch configmap a -p {"data":{"a":"b"}}`, true},
		{`create quota b --namespace=kube-system`, false},
		{`patch quota a -p {"metadata":{"finalizers":["example.com/hold"]}}`, false},
		{`delete quota a --wait=false`, false},
		{`patch quota a -p {"metadata":{"finalizers":null},"spec":{"hard":{"pods":"2"}}}`, false},
	} {
		if got := kubectl("", write.args); got != write.called {
			t.Errorf("kubectl %s: the webhook was called: %t, want %t", write.args, got, write.called)
		}
	}
}
