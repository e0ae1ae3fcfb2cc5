package main

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tagprobe": main}) }

// TestScripts runs the scripts in testdata, where "exits N" runs a command and
// requires its status. The proxy is a closed port, so nothing leaves the machine.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HTTPS_PROXY", "http://127.0.0.1:1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status, err := 0, ts.Exec(args[1], args[2:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					status, err = exit.ExitCode(), nil
				}
				if ts.Check(err); strconv.Itoa(status) != args[0] {
					ts.Fatalf("got the exit status %d, want %s", status, args[0])
				}
			},
		},
	})
}

// Imports run one way, and the binary links no Kubernetes client.
func TestImports(t *testing.T) {
	const module = "github.com/tagprobe/tagprobe/"
	for from, forbidden := range map[string][]string{
		"cmd/tagprobe": {"k8s.io/", "sigs.k8s.io/controller-runtime", module + "test/", "testing"},
		"resolver":     {module + "server"},
		"registry":     {module + "server", module + "cache", module + "resolver/evidence"},
		"cache":        {module + "re", "net/http"},
	} {
		out, err := exec.Command("go", "list", "-deps", module+from).Output()
		if err != nil {
			t.Fatal(err)
		}
		for imported := range strings.FieldsSeq(string(out)) {
			if slices.ContainsFunc(forbidden, func(prefix string) bool { return strings.HasPrefix(imported, prefix) }) {
				t.Errorf("%s imports %s", from, imported)
			}
		}
	}
}
