//go:build linux

package cluster

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/test/service"
)

const (
	// imageVersion is no real version, so it can only come from the build argument.
	imageVersion = "0.0.0-e2e"
	rootsFile    = "/etc/ssl/certs/ca-certificates.crt"
)

// buildah is the command for one private store of images.
type buildah []string

// newBuildah returns one that yields the processor to a running cluster.
func newBuildah(t *testing.T) buildah {
	t.Helper()
	require(t, "buildah", "ldd")
	dir := t.TempDir()
	return buildah{"nice", "-n", "19", "env", "TMPDIR=" + dir, "BUILDAH_ISOLATION=chroot",
		"buildah", "--storage-driver=vfs", "--root=" + dir + "/root", "--runroot=" + dir + "/run"}
}

func (b buildah) run(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, slices.Concat(b, args)...)
}

// wrap builds an image of one of this machine's programs, with the libraries that it loads.
func (b buildah) wrap(t *testing.T, image, program, path string, instructions ...string) {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "files", path), read(t, program))
	libraries, _ := try(t, "", "ldd", program) // It fails for a static program, which needs none.
	for _, library := range regexp.MustCompile(`(/\S+) \(0x`).FindAllStringSubmatch(libraries, -1) {
		write(t, filepath.Join(dir, "files", library[1]), read(t, library[1]))
	}
	write(t, filepath.Join(dir, "roots"), read(t, rootsFile))
	write(t, filepath.Join(dir, "Dockerfile"), "FROM scratch\nCOPY files /\n"+strings.Join(instructions, "\n"))
	b.run(t, "build", "--tag", image, dir)
}

// buildTagprobe builds the checkout's Dockerfile. Its builder is a shell with this
// machine's Go toolchain and caches mounted in.
func (b buildah) buildTagprobe(t *testing.T, architecture string) (image string) {
	t.Helper()
	const builder = "localhost/builder"
	b.wrap(t, builder, "/bin/sh", "/bin/sh", "COPY roots "+rootsFile,
		"ENV PATH=/host/GOROOT/bin GOMODCACHE=/host/GOMODCACHE GOCACHE=/host/GOCACHE GOPROXY=off TMPDIR=/")

	image = "localhost/tagprobe:" + imageVersion
	args := []string{"build", "--pull-never", "--tag", image, "--platform", "linux/" + architecture,
		"--build-arg", "BUILDER=" + builder, "--build-arg", "VERSION=" + imageVersion,
		"--build-arg", "BUILDPLATFORM=linux/" + runtime.GOARCH} // buildah 1.28 does not supply it to FROM.
	for variable, mode := range map[string]string{"GOROOT": "ro", "GOMODCACHE": "ro", "GOCACHE": "rw"} {
		args = append(args, "--volume", fmt.Sprintf("%s:/host/%s:%s", run(t, "go", "env", variable), variable, mode))
	}
	b.run(t, append(args, service.Root(t))...)
	return image
}
