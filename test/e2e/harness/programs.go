// Package harness runs real programs on loopback for the end-to-end tests:
// docker-registry, etcd and kube-apiserver. Packages service and pki of the root
// module supply tagprobe itself and certificates.
//
// A missing program or data set skips the test, or fails it when CI is "true".
package harness

import (
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Unavailable skips the test for want of something, or fails it when CI is "true".
func Unavailable(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Program returns the first program of that name on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	return Programs(t, name)[0]
}

// Programs returns every program of that name on PATH, and at least one.
func Programs(t testing.TB, name string) []string {
	t.Helper()
	var paths []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		Unavailable(t, name+" is not on PATH")
	}
	return paths
}

// TestData returns a path under $TAGPROBE_TESTDATA.
func TestData(t testing.TB, elements ...string) string {
	t.Helper()
	dir := os.Getenv("TAGPROBE_TESTDATA")
	if dir == "" {
		Unavailable(t, "TAGPROBE_TESTDATA is not set")
	}
	return filepath.Join(dir, filepath.Join(elements...))
}

// RealTags returns the tags of a public repository, such as
// "registry.k8s.io/kube-apiserver", from the test data.
func RealTags(t testing.TB, repository string) []string {
	t.Helper()
	data, err := os.ReadFile(TestData(t, "tags", strings.ReplaceAll(repository, "/", "_")+".txt"))
	must(t, err)
	return strings.Fields(string(data))
}

var givenAddresses sync.Map

// FreeAddress returns an unused loopback address. Its port lies below those that
// the kernel hands out, so no connection takes it while its server restarts.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 100 {
		address := "127.0.0.1:" + strconv.Itoa(15000+rand.IntN(15000))
		if _, given := givenAddresses.LoadOrStore(address, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			must(t, listener.Close())
			return address
		}
	}
	t.Fatal("found no free port")
	return ""
}

// status returns the status of a GET, or 0 if there is no reply.
func status(client *http.Client, url string) int {
	resp, err := client.Get(url)
	if err != nil {
		return 0
	}
	_ = resp.Body.Close()
	return resp.StatusCode
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
