// Package monitoring holds the metrics, the alerts and the dashboard against a real Prometheus.
package monitoring

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/service"
)

const (
	alertsFile    = "deploy/chart/files/alerts.yaml"
	dashboardFile = "deploy/chart/files/dashboard.json"
	casesFile     = "test/e2e/monitoring/testdata/alerts_test.yaml"
)

func TestMain(m *testing.M) { service.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inCheckout(t *testing.T, path string) string { return filepath.Join(service.Root(t), path) }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(inCheckout(t, path))
	must(t, err)
	return string(data)
}

func parse[T any](t *testing.T, path string) (value T) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(read(t, path)), &value))
	return value
}

func run(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(harness.Program(t, program), args...)
	cmd.Env, cmd.Stdin = []string{"HOME=" + t.TempDir()}, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func alertNames(t *testing.T) (names []string) {
	t.Helper()
	type group struct{ Rules []struct{ Alert string } }
	for _, rule := range parse[struct{ Groups []group }](t, alertsFile).Groups[0].Rules {
		names = append(names, rule.Alert)
	}
	return names
}

func TestRules(t *testing.T) {
	t.Parallel()
	run(t, "", "promtool", "test", "rules", inCheckout(t, casesFile))
}

func TestEachAlertHasACaseAndARunbookEntry(t *testing.T) {
	t.Parallel()
	for _, name := range alertNames(t) {
		if !strings.Contains(read(t, casesFile), "- alertname: "+name+"\n") {
			t.Errorf("%s has no case in which it fires", name)
		}
		if !strings.Contains(read(t, "docs/runbook.md"), "# "+name+"\n") {
			t.Errorf("%s has no section in the runbook", name)
		}
	}
}
