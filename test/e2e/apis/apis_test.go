// Package apis_test holds the API table against real kube-apiservers.
package apis_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/apis"
	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/service"
)

// release is one kube-apiserver binary.
type release struct {
	minor   int
	options harness.APIServerOptions
}

func releases(t *testing.T) map[int]string {
	t.Helper()
	binaries := map[int]string{}
	for _, binary := range harness.Programs(t, "kube-apiserver") {
		var minor int
		out, err := exec.CommandContext(t.Context(), binary, "--version").Output()
		if err == nil {
			_, err = fmt.Sscanf(string(out), "Kubernetes v1.%d.", &minor)
		}
		if err != nil {
			t.Fatalf("%s --version printed %q: %v", binary, out, err)
		}
		binaries[minor] = binary
	}
	return binaries
}

func TestTableAgreesWithKubeAPIServer(t *testing.T) {
	binaries := releases(t)
	t.Run("two minors", func(t *testing.T) {
		if len(binaries) < 2 {
			harness.Unavailable(t, "PATH has kube-apiserver of only one minor")
		}
	})
	etcd := harness.StartEtcd(t)
	for minor, binary := range binaries {
		t.Run(fmt.Sprintf("1.%d", minor), func(t *testing.T) {
			t.Parallel()
			r := release{minor, harness.APIServerOptions{Binary: binary, Etcd: etcd}}
			r.testRefusals(t)
			r.testAccepted(t)
		})
	}
}

// candidates returns every group version of the table, groups that exist only
// outside kube-apiserver's schemes, and odd spellings.
func candidates(t *testing.T) []string {
	t.Helper()
	table, err := os.ReadFile(filepath.Join(service.Root(t), "resolver/apis/table.txt"))
	if err != nil {
		t.Fatal(err)
	}
	entries := []string{
		"apidiscovery.k8s.io/v2", "meta.k8s.io/v1", "audit.k8s.io/v1", "metrics.k8s.io/v1beta1", "core/v1",
		"apiextensions.k8s.io/v2", "apiregistration.k8s.io/v2=false", "Apps/v1", "apps/v1/Deployments", "apps/v9/deployments",
		"apps/v1/nosuchthings=false", "batch/v1/jobs=T", "v1", "api/v1=1", "v1/pods", "api/legacy=false",
		"api/all=true", "api/ga=true", "api/beta=True",
	}
	for line := range strings.Lines(string(table)) {
		if name, _, _ := strings.Cut(line, ":"); !strings.HasPrefix(name, "#") {
			entries = append(entries, name)
		}
	}
	return entries
}

func (r release) check(t *testing.T, entry string) []apis.Finding {
	t.Helper()
	setting, err := apis.ParseSetting(entry)
	if err != nil {
		t.Fatal(err)
	}
	return apis.Check(1, r.minor, []apis.Setting{setting}, nil)
}

func (r release) refuses(t *testing.T, entry string) bool {
	t.Helper()
	return slices.ContainsFunc(r.check(t, entry), func(f apis.Finding) bool { return f.Violation != "" })
}

// testRefusals starts a server for each entry, as it reports only the first bad one.
func (r release) testRefusals(t *testing.T) {
	refused := slices.DeleteFunc(append(candidates(t), "api/all=false"), func(entry string) bool { return !r.refuses(t, entry) })
	if len(refused) < 20 {
		t.Fatalf("only %v are refused; does the table cover this minor?", refused)
	}
	for _, entry := range refused {
		t.Run("refuses "+entry, func(t *testing.T) {
			options := r.options
			options.Args = []string{"--runtime-config=" + entry}
			_, err := harness.TryAPIServer(t, options)
			causes := []string{"unknown api groups", "has not been registered", "invalid key", "invalid value"}
			if err == nil || !slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(err.Error(), cause) }) {
				t.Errorf("got %v, want kube-apiserver to refuse the flag", err)
			}
		})
	}
}

// testAccepted starts one server with all the other entries, and expects no
// warning for any resource that it then serves.
func (r release) testAccepted(t *testing.T) {
	accepted := slices.DeleteFunc(candidates(t), func(entry string) bool { return r.refuses(t, entry) })
	r.options.Args = []string{"--runtime-config=" + strings.Join(accepted, ","), "--feature-gates=AllAlpha=true,AllBeta=true"}
	server := harness.StartAPIServer(t, r.options)
	served := discover(t, server)
	if len(served) < 60 {
		t.Fatalf("discovery shows only %v", served)
	}
	for _, resource := range served {
		if findings := r.check(t, resource); len(findings) > 0 {
			t.Errorf("%s is served, but: %s", resource, findings[0].Message)
		}
	}
	t.Logf("%d entries accepted, %d resources served", len(accepted), len(served))
	if out, err := server.Kubectl(t, "", "get", "--raw=/apis/batch/v1beta1"); err == nil || len(r.check(t, "batch/v1beta1")) != 1 {
		t.Errorf("batch/v1beta1 is past its removal, so want a warning and no route; got %s", out)
	}
}
