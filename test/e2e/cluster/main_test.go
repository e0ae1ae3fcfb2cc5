//go:build linux

// Package cluster builds the image and runs it on a real one-node cluster: etcd,
// the control plane, a kubelet, kube-proxy, containerd and a private registry.
//
// The tests need root. They run in network, mount, host name and process
// namespaces of their own, so they can reach nothing and nothing outlives them.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
)

// insideVariable marks the copy of the test program that runs in the namespaces.
const insideVariable = "CLUSTER_TEST_INSIDE"

// fixedFolders are written by programs that have no setting for them.
var fixedFolders = []string{"/run", "/var/log", "/var/lib/cni", "/var/lib/containers", "/var/lib/kubelet"}

// notIsolated is nil inside the namespaces, and outside says why they were not made.
var notIsolated error

func TestMain(m *testing.M) {
	if os.Getenv(insideVariable) != "" && os.Getpid() == 1 {
		if err := hideMachine(); err != nil {
			log.Fatal(err)
		}
	} else {
		var status int
		if status, notIsolated = runIsolated(); notIsolated == nil {
			os.Exit(status)
		}
	}
	m.Run()
}

// require ends a test that is outside the namespaces or lacks a program.
func require(t *testing.T, programs ...string) {
	t.Helper()
	if notIsolated != nil {
		harness.Unavailable(t, notIsolated.Error())
	}
	for _, name := range programs {
		harness.Program(t, name)
	}
}

// runIsolated runs this program again as the first process of new namespaces, and
// returns its exit status. When it ends, the kernel ends all that it started.
func runIsolated() (int, error) {
	if os.Geteuid() != 0 {
		return 0, errors.New("the cluster tests need root")
	}
	// There is no network inside, so fetch the modules of what is built there.
	for _, dir := range []string{"../operator", "../../../cmd/tagprobe"} {
		if out, err := exec.Command("go", "list", "-C", dir, "-deps").CombinedOutput(); err != nil {
			log.Fatalf("fetching the modules of %s: %v\n%s", dir, err, out)
		}
	}
	scratch, err := os.MkdirTemp("", "cluster")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	defer removeNewFolders(outsideFolders())
	for _, dir := range fixedFolders {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return 0, err
		}
	}

	runtime.LockOSThread() // Pdeathsig follows the thread that started the child.
	defer runtime.UnlockOSThread()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM) // To clean up even then.
	defer stop()
	cmd := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), insideVariable+"=1", "TMPDIR="+scratch, "GOPROXY=off", "NO_PROXY=*", "no_proxy=*")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS,
		Unshareflags: syscall.CLONE_NEWNS, // Given here, it also stops mounts from spreading outward.
		Pdeathsig:    syscall.SIGKILL,
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("the cluster tests need namespaces: %w", err)
	}
	_ = cmd.Wait() // The status tells.
	return cmd.ProcessState.ExitCode(), nil
}

// outsideFolders lists, children first, the folders that no namespace takes away:
// containerd's control groups, of version 1 or 2, and the mount points.
func outsideFolders() (dirs []string) {
	groups := []string{"/sys/fs/cgroup/*/k8s.io/*", "/sys/fs/cgroup/k8s.io/*", "/sys/fs/cgroup/*/k8s.io", "/sys/fs/cgroup/k8s.io"}
	for _, pattern := range slices.Concat(groups, fixedFolders) {
		matches, _ := filepath.Glob(pattern) // The patterns are well-formed.
		dirs = append(dirs, matches...)
	}
	return dirs
}

func removeNewFolders(old []string) {
	for _, dir := range outsideFolders() {
		if !slices.Contains(old, dir) {
			_ = syscall.Rmdir(dir) // It refuses files, and whatever is in use.
		}
	}
}

// hideMachine covers what the node's programs would otherwise change for everyone.
func hideMachine() error {
	errs := []error{syscall.Mount("proc", "/proc", "proc", 0, ""), syscall.Sethostname([]byte(nodeName))}
	for _, dir := range fixedFolders {
		errs = append(errs, syscall.Mount("tmpfs", dir, "tmpfs", 0, "mode=755"))
	}
	// The kubelet insists on these machine-wide settings, so show it files that have them.
	for setting, value := range map[string]string{
		"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1",
		"kernel/keys/root_maxkeys": "1000000", "kernel/keys/root_maxbytes": "25000000",
	} {
		target, cover := "/proc/sys/"+setting, "/run/"+filepath.Base(setting)
		if _, err := os.Stat(target); err == nil {
			errs = append(errs, os.WriteFile(cover, []byte(value), 0o644), syscall.Mount(cover, target, "", syscall.MS_BIND, ""))
		}
	}
	// The kubelet's volumes must spread into containers.
	return errors.Join(append(errs, syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_SHARED, ""))...)
}
