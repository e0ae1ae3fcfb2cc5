package monitoring

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestScrape(t *testing.T) {
	t.Parallel()
	const watched, other = "v1.33.4", "v1.33.3"
	harness.Program(t, "prometheus")
	mirror := harness.StartMirror(t, harness.KamajiImages...)
	pair := pki.NewCA(t).Issue(t) // It has a day left.
	config := harness.MirrorConfig(mirror.Host) + "cache: {ttl: 1s, missTTL: 1s, maxStale: 0s}\ndistributions:\n  kubernetes: {watch: [" + watched + "]}\n"
	s := service.Start(t, service.Options{Config: config, Args: []string{
		"--metrics-listen=127.0.0.1:0", "--tls-listen=127.0.0.1:0", "--tls-cert-file=" + pair.CertFile, "--tls-key-file=" + pair.KeyFile,
	}})
	api := harness.StartAPIServer(t, harness.APIServerOptions{})
	p := startPrometheus(t, s.Address(t, "metrics"), api)
	traffic := func() {
		s.Check(t, "version="+watched)
		_, err := s.Do(http.MethodPost, review.Path, review.Upgrade(other, watched))
		must(t, err)
	}

	// The steps build on each other.
	p.await(t, traffic, dashboardQueries(t)...)
	checkMetrics(t, s)
	if p.yields(`ALERTS{alertname!="TagprobeCertificateExpiring"}`) == nil {
		t.Error("a healthy service raises an alert")
	}

	// An alert counts as raised while it only waits for its "for" to pass.
	unseen := alertNames(t)
	raises := func(traffic func(), alerts ...string) {
		t.Helper()
		for _, alert := range alerts {
			p.await(t, traffic, fmt.Sprintf("ALERTS{alertname=%q}", alert))
			unseen = slices.DeleteFunc(unseen, func(name string) bool { return name == alert })
		}
	}
	mirror.Delete(t, "registry.k8s.io/kube-proxy", watched)
	raises(traffic, "TagprobeWatchedVersionGone", "TagprobeCertificateExpiring")

	mirror.Stop()
	service.Replace(t, s.ConfigFile, config+"  k3s: {}\n") // Its tags can never be listed now.
	raises(traffic, "TagprobeTagListTooOld", "TagprobeAdmissionsUnchecked")

	service.Replace(t, s.ConfigFile, "onUnknown: maybe")
	raises(breakWebhook(t, api), "TagprobeReloadFailed", "TagprobeWebhookFailingOpen")
	raises(traffic, "TagprobeRegistryFailing")
	if len(unseen) > 0 {
		t.Errorf("nothing here raises %v", unseen)
	}
}

// dashboardQueries returns every query as Grafana would send it.
func dashboardQueries(t *testing.T) (queries []string) {
	t.Helper()
	dashboard := parse[struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}](t, dashboardFile)
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, regexp.MustCompile(`^label_values\((\w+), (\w+)\)$`).ReplaceAllString(variable.Query, `$1{$2!=""}`))
		}
	}
	fill := strings.NewReplacer("$job", "tagprobe", "$__rate_interval", "1m")
	for _, panel := range dashboard.Panels {
		if len(panel.Targets) == 0 {
			t.Errorf("the panel %q has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			queries = append(queries, fill.Replace(target.Expr))
		}
	}
	return queries
}

// checkMetrics needs a service that has had every kind of traffic, and so has every metric.
func checkMetrics(t *testing.T, s *service.Service) {
	t.Helper()
	metrics, err := s.Do(http.MethodGet, "/metrics", "")
	must(t, err)
	if complaints := run(t, metrics.Body, "promtool", "check", "metrics"); complaints != "" {
		t.Error(complaints)
	}
	docs := read(t, "docs/operating.md")
	served := regexp.MustCompile(`(?m)^# TYPE tagprobe_(\w+) (\w+)$`).FindAllStringSubmatch(metrics.Body, -1)
	for _, metric := range served {
		if row := fmt.Sprintf("| `%s` | %s |", metric[1], metric[2]); !strings.Contains(docs, row) {
			t.Errorf("docs/operating.md has no row %s", row)
		}
	}
	if rows := regexp.MustCompile(`\| (counter|gauge|histogram) \|`).FindAllString(docs, -1); len(rows) != len(served) {
		t.Errorf("docs/operating.md has %d metrics, and the service %d", len(rows), len(served))
	}
}

// breakWebhook registers the chart's webhook with nothing behind it, and returns
// a function that makes the API server call it.
func breakWebhook(t *testing.T, api *harness.APIServer) func() {
	t.Helper()
	kubectl := func(stdin string, args ...string) {
		if out, err := api.Kubectl(t, stdin, args...); err != nil {
			t.Fatal(out)
		}
	}
	kubectl(run(t, "config: {admission: {resources: [{kind: ConfigMap, resource: configmaps, versions: [v1]}]}}",
		"helm", "template", "tagprobe", inCheckout(t, "deploy/chart"), "--values=-", "--show-only=templates/webhook.yaml"), "create", "-f", "-")
	return func() { kubectl("", "create", "configmap", "unchecked", "--dry-run=server") }
}
