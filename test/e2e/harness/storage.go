package harness

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

// Components are the images of the kubernetes distribution.
var Components = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"}

// SeedKubernetes fills the repositories of [Components] under a prefix, which may
// be empty, with their real tags.
func (r *Registry) SeedKubernetes(t testing.TB, prefix string) {
	t.Helper()
	for _, component := range Components {
		r.Push(t, path.Join(prefix, component), RealTags(t, "registry.k8s.io/"+component)...)
	}
}

// PushRelease adds tags to each of [Components] under a prefix.
func (r *Registry) PushRelease(t testing.TB, prefix string, tags ...string) {
	t.Helper()
	for _, component := range Components {
		r.Push(t, path.Join(prefix, component), tags...)
	}
}

// Push points tags at a pullable image for linux/amd64 and linux/arm64/v8.
func (r *Registry) Push(t testing.TB, repository string, tags ...string) {
	t.Helper()
	r.PushImage(t, repository, fakeregistry.DefaultImage, tags...)
}

// PushImage points tags at an image. It writes the registry's files itself, which
// is far faster than the API and also works while the registry is stopped.
func (r *Registry) PushImage(t testing.TB, repository string, image *fakeregistry.Image, tags ...string) {
	t.Helper()
	for links, contents := range map[string]map[string]fakeregistry.Content{"_layers": image.Blobs, "_manifests/revisions": image.Manifests} {
		for digest, content := range contents {
			hex := strings.TrimPrefix(digest, "sha256:")
			r.write(t, string(content.Body), "blobs/sha256", hex[:2], hex, "data")
			r.write(t, digest, "repositories", repository, links, "sha256", hex, "link")
		}
	}
	for _, tag := range tags {
		r.write(t, image.Digest, "repositories", repository, "_manifests/tags", tag, "current/link")
	}
}

// Delete removes one tag, which the API of distribution 2.8 cannot do.
func (r *Registry) Delete(t testing.TB, repository, tag string) {
	t.Helper()
	must(t, os.Rename(r.path("repositories", repository, "_manifests/tags", tag), filepath.Join(t.TempDir(), tag)))
}

func (r *Registry) path(elements ...string) string {
	return filepath.Join(r.storage, "docker/registry/v2", filepath.Join(elements...))
}

// write renames the file into place, so that the registry never reads half of it.
func (r *Registry) write(t testing.TB, text string, elements ...string) {
	t.Helper()
	file := r.path(elements...)
	must(t, os.MkdirAll(filepath.Dir(file), 0o700))
	service.Replace(t, file, text)
}
