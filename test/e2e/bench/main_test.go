//go:build bench

// Package bench_test measures tagprobe beside its baselines, each a process of its
// own, and prints Markdown tables. A missed target is printed; only a wrong or
// unknown verdict fails. In this folder:
//
//	go test -tags bench -timeout 30m
//	go test -tags bench -run 'Interfaces/batch' -duration 5s -rounds 1
package bench_test

import (
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/process"
	"github.com/tagprobe/tagprobe/test/service"
)

var (
	duration = flag.Duration("duration", 2*time.Second, "length of one round, in whole seconds")
	rounds   = flag.Int("rounds", 5, "rounds to take the median of")
)

// build compiles a command as tagprobe is released, and returns its path.
func build(t *testing.T, dir string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(dir))
	cmd := exec.Command("go", "build", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", path)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", dir, err, out)
	}
	return path
}

// useRelease makes package service run a release build, unless TAGPROBE_BINARY
// names a binary.
func useRelease(t *testing.T) {
	t.Helper()
	if os.Getenv("TAGPROBE_BINARY") == "" {
		t.Setenv("TAGPROBE_BINARY", build(t, filepath.Join(service.Root(t), "cmd", "tagprobe")))
	}
}

// site is a docker-registry with the real tag lists, in place of registry.k8s.io.
type site struct {
	registry *harness.Registry
	// config points tagprobe at the registry, and leaves all else at its default.
	config   string
	releases []string
	serving  pki.Pair
}

func newSite(t *testing.T) *site {
	t.Helper()
	useRelease(t)
	registry := harness.StartMirror(t, harness.KamajiImages...)
	ca := pki.NewCA(t)
	sampler.Transport = trusting(ca)
	return &site{registry, harness.MirrorConfig(registry.Host), harness.RecentReleases(t), ca.Issue(t)}
}

// server is where a load goes.
type server struct {
	url string
	// tagprobe is nil for a baseline.
	tagprobe *service.Service
}

func startTagprobe(t *testing.T, config string, args ...string) server {
	t.Helper()
	s := service.Start(t, service.Options{Config: config, Args: args})
	return server{s.URL, s}
}

func (s *site) tagprobeTLS(t *testing.T) server {
	t.Helper()
	secure := startTagprobe(t, s.config, "--tls-listen=127.0.0.1:0", "--tls-routes=all",
		"--tls-cert-file", s.serving.CertFile, "--tls-key-file", s.serving.KeyFile)
	secure.url = "https://" + secure.tagprobe.Address(t, "tls")
	return secure
}

func startBaseline(t *testing.T, name string, args ...string) server {
	t.Helper()
	address := harness.FreeAddress(t)
	p := process.Start(t, exec.Command(build(t, filepath.Join("baseline", name)), slices.Concat([]string{"-listen", address}, args)...))
	must(t, p.WaitUntil(func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}))
	return server{url: "http://" + address}
}

func (s *site) baselineTLS(t *testing.T, name string, args ...string) server {
	t.Helper()
	plain := startBaseline(t, name, slices.Concat([]string{"-cert", s.serving.CertFile, "-key", s.serving.KeyFile}, args)...)
	return server{url: strings.Replace(plain.url, "http", "https", 1)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
