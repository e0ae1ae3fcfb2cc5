package service

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Options says how to run the binary.
type Options struct {
	// Config is the text of the configuration file, if there is to be one.
	Config string
	Args   []string
	// Env holds NAME=value entries. Of the test's own, only PATH and GOCOVERDIR pass.
	Env []string
	// Stdin is the standard input of [Run].
	Stdin string
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs one command to its end, in an empty folder.
func Run(t testing.TB, options Options) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd, _ := command(t, options)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(options.Stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	if err, exit := cmd.Wait(), (*exec.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func command(t testing.TB, options Options) (cmd *exec.Cmd, configFile string) {
	t.Helper()
	args := options.Args
	if options.Config != "" {
		configFile = WriteFile(t, "tagprobe.yaml", options.Config)
		args = append(slices.Clip(args), "--config", configFile)
	}
	home, proxy := t.TempDir(), trap(t)
	cmd = exec.Command(Binary(t), args...)
	cmd.Dir = home
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
		"HOME=" + home, "DOCKER_CONFIG=" + filepath.Join(home, ".docker"),
		"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy,
	}, options.Env...)
	return cmd, configFile
}

// trap returns a proxy that forwards nothing and fails the test. Go sends no
// loopback request to a proxy, so it gets exactly those that would leave the machine.
func trap(t testing.TB) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("tagprobe tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// WriteFile writes a file into a new temporary folder and returns its path.
func WriteFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Replace(t, path, text)
	return path
}

// Replace swaps a file's text in one step, as the kubelet does for a volume.
func Replace(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.WriteFile(path+".new", []byte(text), 0o600), os.Rename(path+".new", path)); err != nil {
		t.Fatal(err)
	}
}
