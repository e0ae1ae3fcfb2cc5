package truth_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestExamplesAreValid(t *testing.T) {
	t.Parallel()
	mounts := strings.NewReplacer(
		"/etc/tagprobe/configmaps/harbor-ca/ca.crt", pki.NewCA(t).CertFile,
		"/etc/tagprobe/secrets/harbor/password", service.WriteFile(t, "password", "secret"),
		"/etc/tagprobe/secrets/pull/.dockerconfigjson", service.WriteFile(t, "pull", "{}"))
	fenced, whole := regexp.MustCompile("(?s)```yaml\n(.*?)```"), regexp.MustCompile("(?s)(.+)")
	for file, example := range map[string]*regexp.Regexp{
		"docs/admission.md": fenced, "docs/configuration.md": fenced,
		"docs/registries.md": fenced, "docs/distributions.md": fenced, "deploy/examples/kubermatic-2022.yaml": whole,
	} {
		text, err := os.ReadFile(filepath.Join(service.Root(t), file))
		matches := example.FindAllStringSubmatch(string(text), -1)
		if len(matches) == 0 {
			t.Errorf("%s has no example: %v", file, err)
		}
		for _, match := range matches {
			if got := service.Run(t, service.Options{Args: []string{"config", "validate"}, Config: mounts.Replace(match[1])}); got.Status != exitOK {
				t.Errorf("%s:\n%s%s", file, match[1], got.Stderr)
			}
		}
	}
}
