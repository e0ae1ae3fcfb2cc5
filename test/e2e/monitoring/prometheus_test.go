package monitoring

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/process"
	"github.com/tagprobe/tagprobe/test/service"
)

type prometheus struct{ url string }

// startPrometheus scrapes tagprobe and the API server, and evaluates the alerts.
func startPrometheus(t *testing.T, tagprobe string, api *harness.APIServer) prometheus {
	t.Helper()
	// The API server wants a certificate, which this client has.
	target, err := url.Parse(api.URL)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = api.Client.Transport
	apiMetrics := httptest.NewServer(proxy)
	t.Cleanup(apiMetrics.Close)

	address := harness.FreeAddress(t)
	config := service.WriteFile(t, "prometheus.yaml", fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs:
  - {job_name: tagprobe, static_configs: [{targets: [%q]}]}
  - {job_name: apiserver, scrape_interval: 3s, static_configs: [{targets: [%q]}]}
`, inCheckout(t, alertsFile), tagprobe, apiMetrics.Listener.Addr()))
	process.Start(t, exec.Command(harness.Program(t, "prometheus"),
		"--config.file="+config, "--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+address))
	return prometheus{"http://" + address}
}

// yields returns nil if a query's result holds a number.
func (p prometheus) yields(query string) error {
	resp, err := http.PostForm(p.url+"/api/v1/query", url.Values{"query": {query}})
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	type sample struct{ Value [2]json.RawMessage }
	var reply struct {
		Error string
		Data  struct{ Result []sample }
	}
	if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil {
		return err
	}
	if !slices.ContainsFunc(reply.Data.Result, func(s sample) bool { return string(s.Value[1]) != `"NaN"` }) {
		return fmt.Errorf("%s gives no number %s", query, reply.Error)
	}
	return nil
}

// await repeats traffic until every query yields.
func (p prometheus) await(t *testing.T, traffic func(), queries ...string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(250 * time.Millisecond) {
		traffic()
		var errs []error
		for _, query := range queries {
			errs = append(errs, p.yields(query))
		}
		err := errors.Join(errs...)
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}
