// Package admission_test puts tagprobe's webhook, and the example operator's,
// behind a real kube-apiserver with the projects' real CRDs.
package admission_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestMain(m *testing.M) { service.Main(m) }

// cluster is an API server that sends every write of a custom resource to tagprobe.
type cluster struct {
	*harness.APIServer
	registry *harness.Registry
	tagprobe *service.Service
	ca       *pki.CA
	// serving holds the files that tagprobe reads its certificate from.
	serving pki.Pair
}

// startCluster adds settings to tagprobe's configuration, and installs CRDs of the test data.
func startCluster(t *testing.T, registry *harness.Registry, settings string, crds ...string) *cluster {
	t.Helper()
	c := &cluster{registry: registry, ca: pki.NewCA(t)}
	c.serving = c.ca.Issue(t)
	c.tagprobe = service.Start(t, service.Options{
		Config: harness.MirrorConfig(registry.Host) + settings,
		Args:   []string{"--tls-listen=127.0.0.1:0", "--tls-cert-file", c.serving.CertFile, "--tls-key-file", c.serving.KeyFile},
	})
	c.APIServer = harness.StartAPIServer(t, harness.APIServerOptions{})
	c.install(t, crds...)
	c.register(t, "Validating", "tagprobe", "https://"+c.tagprobe.Address(t, "tls")+review.Path)
	return c
}

func (c *cluster) install(t *testing.T, crds ...string) {
	t.Helper()
	var definitions []string
	for _, name := range crds {
		definitions = append(definitions, testData(t, "crds", name+".yaml"))
	}
	c.Install(t, definitions...)
}

// webhook is wider than the chart's: it has no match conditions, takes deletions
// and subresources, and fails closed. So whatever passes, the server let pass.
const webhook = `apiVersion: admissionregistration.k8s.io/v1
kind: %sWebhookConfiguration
metadata: {name: %s}
webhooks:
  - name: %[2]s.example.com
    clientConfig: {url: %q, caBundle: %s}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [kamaji.clastix.io, cluster.x-k8s.io, controlplane.cluster.x-k8s.io, k0smotron.io, kubermatic.k8c.io]
        apiVersions: ["*"]
        resources: ["*/*"]
        operations: [CREATE, UPDATE, DELETE]
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE], scope: Namespaced}
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]}
`

// register adds a "Validating" or "Mutating" webhook, and waits until the API
// server calls it for a kind that it must let pass.
func (c *cluster) register(t *testing.T, kind, name, url string) {
	t.Helper()
	c.MustKubectl(t, fmt.Sprintf(webhook, kind, name, url, base64.StdEncoding.EncodeToString(c.ca.CertPEM)), "create", "-f-")
	must(t, c.WaitUntil(func() bool {
		_, _ = c.Kubectl(t, "", "create", "configmap", "probe", "--dry-run=server") // The namespace may not be there yet.
		_, metrics := c.call(t, http.MethodGet, "/metrics", "")
		return strings.Contains(metrics, fmt.Sprintf(`name="%s.example.com"`, name))
	}))
}

// call sends a request to the API server without kubectl. It may be used from any goroutine.
func (c *cluster) call(t *testing.T, method, path, body string) (status int, reply string) {
	api := service.Service{URL: c.URL, Client: c.Client}
	response, err := api.Do(method, path, body)
	if err != nil {
		t.Error(err)
	}
	return response.Status, response.Body
}

// accept requires kubectl apply to succeed with no warning.
func (c *cluster) accept(t *testing.T, o object) {
	t.Helper()
	if out := c.MustKubectl(t, o.json(t), "apply", "-f-"); warned(out) {
		t.Errorf("got a warning:\n%s", out)
	}
}

// warn requires kubectl apply to succeed with a warning that has all the texts.
func (c *cluster) warn(t *testing.T, o object, texts ...string) {
	t.Helper()
	out := c.MustKubectl(t, o.json(t), "apply", "-f-")
	if !warned(out) {
		t.Errorf("got no warning:\n%s", out)
	}
	contains(t, out, texts...)
}

// refuse requires kubectl apply to fail and to print all the texts.
func (c *cluster) refuse(t *testing.T, o object, texts ...string) {
	t.Helper()
	out, err := c.Kubectl(t, o.json(t), "apply", "-f-")
	if err == nil {
		t.Fatalf("the object was accepted:\n%s", out)
	}
	contains(t, out, append(texts, fmt.Sprintf("The %s %q is invalid", o.GetKind(), o.GetName()))...)
}

// warned passes over the API server's own notes on deprecated API versions.
func warned(out string) bool {
	for line := range strings.Lines(out) {
		if strings.HasPrefix(line, "Warning:") && !strings.Contains(line, " is deprecated; use ") {
			return true
		}
	}
	return false
}

func contains(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is not in:\n%s", text, got)
		}
	}
}

func testData(t *testing.T, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(harness.TestData(t, elements...))
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
