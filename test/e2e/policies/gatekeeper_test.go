package policies_test

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/frameworks/constraint/pkg/apis/externaldata/unversioned"
	"github.com/open-policy-agent/frameworks/constraint/pkg/externaldata"
	"sigs.k8s.io/yaml"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

// startProvider starts tagprobe on TLS, and returns the shipped Provider aimed at it.
func startProvider(t *testing.T, registryHost string) (*service.Service, *unversioned.Provider) {
	t.Helper()
	ca := pki.NewCA(t)
	serving := ca.Issue(t)
	tagprobe := service.Start(t, service.Options{Config: harness.MirrorConfig(registryHost), Args: []string{
		"--tls-listen=127.0.0.1:0", "--tls-routes=all", "--tls-cert-file", serving.CertFile, "--tls-key-file", serving.KeyFile,
	}})
	var provider unversioned.Provider
	must(t, yaml.UnmarshalStrict([]byte(shipped(t, "gatekeeper/provider.yaml",
		"tagprobe.tagprobe.svc", tagprobe.Address(t, "tls"), "CA_BUNDLE", base64.StdEncoding.EncodeToString(ca.CertPEM))), &provider))
	return tagprobe, &provider
}

// ask sends keys with Gatekeeper's client. It returns each item's verdict, or
// "error", and the system error.
func ask(t *testing.T, provider *unversioned.Provider, keys ...string) (map[string]answer.Verdict, string) {
	t.Helper()
	reply, status, err := externaldata.DefaultSendRequestToProvider(t.Context(), provider, keys, nil)
	must(t, err)
	if status != http.StatusOK || reply.Kind != externaldata.ProviderResponseKind {
		t.Fatalf("got status %d and %+v, want 200 and a ProviderResponse", status, reply)
	}
	verdicts := map[string]answer.Verdict{}
	for _, item := range reply.Response.Items {
		value := answer.Answer{Verdict: "error"}
		if item.Error == "" {
			data, err := json.Marshal(item.Value)
			must(t, err)
			must(t, json.Unmarshal(data, &value))
		}
		verdicts[item.Key] = value.Verdict
	}
	return verdicts, reply.Response.SystemError
}

func TestGatekeeperRoute(t *testing.T) {
	registry := startRegistry(t)
	_, provider := startProvider(t, registry.Host)
	want := map[string]answer.Verdict{
		"version=v1.25.16":                           answer.Exists,
		"version=v1.25.90":                           answer.Missing,
		"registry.k8s.io/kube-apiserver:v1.25.16":    answer.Exists,
		"registry.k8s.io/kube-apiserver:v1.25.90":    answer.Missing,
		"unlisted.invalid/kube-apiserver:v1.25.16":   answer.Unknown, // No outage, so it may be cached.
		"version=v1.25.16&distribution=no-such-kind": "error",
	}
	got, outage := ask(t, provider, slices.Collect(maps.Keys(want))...)
	if diff := cmp.Diff(got, want); diff != "" || outage != "" {
		t.Errorf("got the system error %q, and verdicts (-got +want):\n%s", outage, diff)
	}

	registry.Stop()
	got, outage = ask(t, provider, "version=v1.25.16", "version=v1.25.17")
	if diff := cmp.Diff(got, map[string]answer.Verdict{"version=v1.25.16": answer.Exists}); diff != "" || outage == "" {
		t.Errorf("with the registry down, got the system error %q, and verdicts (-got +want):\n%s", outage, diff)
	}
}

// The shipped Provider must leave tagprobe time to say why it has no answer.
func TestGatekeeperHearsOfAHungRegistry(t *testing.T) {
	registry := fakeregistry.New()
	listener := httptest.NewServer(registry)
	t.Cleanup(listener.Close)
	_, provider := startProvider(t, listener.Listener.Addr().String())
	registry.SetFault(fakeregistry.Hang())
	if got, outage := ask(t, provider, "version=v1.25.16"); len(got) > 0 || outage == "" {
		t.Errorf("got %v and the system error %q, want a system error alone", got, outage)
	}
}

func TestGatekeeperPolicy(t *testing.T) {
	registry := startRegistry(t)
	_, provider := startProvider(t, registry.Host)
	gatekeeper := newGatekeeper(t, provider, "")
	for _, source := range []string{"tagprobe", "the cache"} {
		for _, c := range changes(registry) {
			t.Run(c.name+" from "+source, func(t *testing.T) { expect(t, gatekeeper.review(t, c.old, c.object), c.refusal) })
		}
	}
	t.Run("no version", func(t *testing.T) { expect(t, gatekeeper.review(t, nil, controlPlane("", "")), "") })
	t.Run("exact", func(t *testing.T) {
		expect(t, gatekeeper.review(t, nil, controlPlane("1.25.16", "")), "")
		expect(t, newGatekeeper(t, provider, "exact: true").review(t, nil, controlPlane("1.25.16", "")), "did you mean v1.25.16?")
	})
	t.Run("a misspelled distribution", func(t *testing.T) {
		expect(t, newGatekeeper(t, provider, "distribution: rke3").review(t, nil, controlPlane("v1.25.16", "")), "rke3")
	})
}

func TestGatekeeperCachesNoOutage(t *testing.T) {
	registry := startRegistry(t)
	tagprobe, provider := startProvider(t, registry.Host)
	lenient, strict := newGatekeeper(t, provider, ""), newGatekeeper(t, provider, "denyOnOutage: true")
	typo := controlPlane("v1.25.90", "")

	registry.Stop()
	expect(t, lenient.review(t, nil, typo), "")
	expect(t, strict.review(t, nil, typo), "not checked")

	registry.Start(t)
	tagprobe.Await(t, "version=v1.25.90", service.Fresh(answer.VersionNotFound))
	expect(t, lenient.review(t, nil, typo), "v1.25.90 is not in")

	must(t, tagprobe.Stop())
	expect(t, lenient.review(t, nil, typo), "v1.25.90 is not in") // Gatekeeper's cache holds a refusal.
	expect(t, lenient.review(t, nil, controlPlane("v1.25.91", "")), "")
	expect(t, strict.review(t, nil, controlPlane("v1.25.91", "")), "not checked")
}
