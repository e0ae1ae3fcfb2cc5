//go:build linux

package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/process"
)

const (
	token     = "a-token-for-the-cluster-test"
	goodQuery = "/v1/check?version=" + goodVersion
)

// caller returns a client that reaches tagprobe by address, and trusts the given CA.
func caller(t *testing.T, settings *tls.Config, caPEM []byte) *http.Client {
	t.Helper()
	settings.ServerName, settings.RootCAs = release+"."+release+".svc", x509.NewCertPool()
	if !settings.RootCAs.AppendCertsFromPEM(caPEM) {
		t.Fatalf("no certificate in %q", caPEM)
	}
	return &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{TLSClientConfig: settings, DisableKeepAlives: true}}
}

func get(t *testing.T, client *http.Client, url, bearer string) (status int, reply string) {
	t.Helper()
	req, err := http.NewRequest(http.MethodGet, url, nil)
	must(t, err)
	if bearer != "" {
		req.Header.Set("Authorization", "Bearer "+bearer)
	}
	return send(client, req)
}

func (c *cluster) serviceIP(t *testing.T) string {
	t.Helper()
	return c.kubectl(t, "-n", release, "get", "service", release, "-o", "jsonpath={.spec.clusterIP}")
}

func (c *cluster) keepsLookupsPrivate(t *testing.T) {
	ca, err := base64.StdEncoding.DecodeString(c.kubectl(t, "-n", release, "get", "secret", "tagprobe-tls", "-o", `jsonpath={.data.ca\.crt}`))
	must(t, err)
	client, pod := caller(t, &tls.Config{}, ca), c.pods(t, release, ".status.podIP")[0]
	if _, reply := get(t, client, "http://"+pod+":8585"+goodQuery, ""); !strings.Contains(reply, "connection refused") {
		t.Errorf("port 8585: got %q, want a refused connection", reply)
	}
	for _, listener := range []string{"https://" + pod + ":10250", "http://" + pod + ":9585"} {
		for path, want := range map[string]int{"/healthz": 200, goodQuery: 404, "/v1/versions": 404, "/": 404} {
			if got, reply := get(t, client, listener+path, ""); got != want {
				t.Errorf("%s%s: got %d %s, want %d", listener, path, got, reply, want)
			}
		}
	}

	// The install notes send people to the status page this way.
	forward := process.Start(t, exec.Command("kubectl", "--kubeconfig", c.api.Kubeconfig, "--cache-dir", c.dir+"/kubectl",
		"-n", release, "port-forward", "deployment/"+release, "8585"))
	must(t, forward.WaitUntil(func() bool {
		_, page := get(t, client, "http://127.0.0.1:8585/", "")
		return strings.Contains(page, goodVersion)
	}))
	if _, metrics := get(t, client, "http://"+c.serviceIP(t)+":9585/metrics", ""); !strings.Contains(metrics, `version="`+imageVersion+`"`) {
		t.Errorf("the Service's metrics lack the image's version:\n%s", metrics)
	}
}

func (c *cluster) servesLookups(t *testing.T) {
	c.runPod(t, release, "caller", registryHost+"/tagprobe:"+imageVersion, "check", goodVersion, "--server", "http://"+c.serviceIP(t)+":8585")
	c.kubectl(t, "-n", release, "wait", "pod/caller", "--for=jsonpath={.status.phase}=Succeeded", "--timeout", patience.String())
}

func (c *cluster) wantsCredentials(t *testing.T) {
	secure, plain := "https://"+c.serviceIP(t)+goodQuery, "http://"+c.serviceIP(t)+":8585"+goodQuery
	stranger, known := caller(t, &tls.Config{}, c.ca.CertPEM), caller(t, c.ca.Issue(t).TLS(), c.ca.CertPEM)
	for name, test := range map[string]struct {
		client     *http.Client
		url, token string
		want       int
	}{
		"a certificate":  {known, secure, "", http.StatusOK},
		"no certificate": {stranger, secure, token, http.StatusForbidden},
		"a token":        {stranger, plain, token, http.StatusOK},
		"no token":       {stranger, plain, "", http.StatusUnauthorized},
	} {
		if got, reply := get(t, test.client, test.url, test.token); got != test.want {
			t.Errorf("%s: got %d %s, want %d", name, got, reply, test.want)
		}
	}
}
