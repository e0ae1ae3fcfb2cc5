// Package service builds the tagprobe binary and runs it as a user would, shut
// off from the user's own settings and from every host but this one.
package service

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// parallel is above the number of cores because these tests mostly wait.
const parallel = "12"

var buildDir string

// Main runs a package's tests and then removes the built binary. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "tagprobe-build-"); err != nil {
		log.Fatal(err)
	}
	if err := flag.Set("test.parallel", parallel); err != nil { // The command line is parsed later, and wins.
		log.Fatal(err)
	}
	m.Run()
	if err := os.RemoveAll(buildDir); err != nil {
		log.Print(err)
	}
}

// Binary returns $TAGPROBE_BINARY, or else a binary built once from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("TAGPROBE_BINARY"); path != "" {
		return path
	}
	if buildDir == "" {
		t.Fatal("call service.Main from TestMain")
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

var root = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/tagprobe/tagprobe").Output()
	if err != nil {
		return "", fmt.Errorf("finding the checkout with go list: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
})

var build = sync.OnceValues(func() (string, error) {
	dir, err := root()
	if err := cmp.Or(err, noteSources(dir)); err != nil {
		return "", err
	}
	path := filepath.Join(buildDir, "tagprobe")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/tagprobe")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tagprobe: %w\n%s", err, out)
	}
	return path, nil
})

// noteSources opens the binary's source folders. The go command cannot see what a
// child process reads, and would otherwise reuse test results after an edit.
func noteSources(root string) error {
	for _, dir := range []string{"cache", "cmd", "registry", "resolver", "server"} {
		err := filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
