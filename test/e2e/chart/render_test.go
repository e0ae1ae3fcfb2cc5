// Package chart holds what the Helm chart renders against the binary and the other
// files under deploy. Package cluster installs it.
package chart

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestMain(m *testing.M) { service.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func deploy(t *testing.T, path string) string { return filepath.Join(service.Root(t), "deploy", path) }

// helm runs a command on the chart. An error holds what it printed.
func helm(t *testing.T, values string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.Command(harness.Program(t, "helm"), append(args, deploy(t, "chart"), "--values=-")...)
	cmd.Env, cmd.Stdin = []string{"HOME=" + t.TempDir()}, strings.NewReader(values)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, out)
	}
	return string(out), err
}

// rendering is the output of helm template.
type rendering string

// render returns the release "tagprobe", by default in the namespace "checks".
func render(t *testing.T, values string, args ...string) rendering {
	t.Helper()
	out, err := helm(t, values, append([]string{"template", "tagprobe", "--namespace=checks"}, args...)...)
	must(t, err)
	return rendering(out)
}

// objects returns each object's text by "Kind/name".
func (r rendering) objects(t *testing.T) map[string]string {
	t.Helper()
	objects := map[string]string{}
	for text := range strings.SplitSeq(string(r), "\n---\n") {
		object := parse[struct {
			Kind     string
			Metadata struct{ Name string }
		}](t, text)
		objects[object.Kind+"/"+object.Metadata.Name] = text + "\n"
	}
	return objects
}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

// find returns the object "Kind/name".
func find[T any](t *testing.T, r rendering, name string) T {
	t.Helper()
	text, ok := r.objects(t)[name]
	if !ok {
		t.Fatalf("%s was not rendered", name)
	}
	return parse[T](t, text)
}
