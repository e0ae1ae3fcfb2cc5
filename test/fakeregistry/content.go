package fakeregistry

import (
	"maps"
	"slices"
)

// repository is guarded by its registry's lock. The elements of pushed and sorted
// are never overwritten, so that requests can read them after unlocking.
type repository struct {
	images    map[string]*Image // By tag. A deleted tag maps to nil.
	pushed    []string          // The live tags, oldest first.
	sorted    []string          // The same in byte order, or nil until next needed.
	manifests map[string]Content
	blobs     map[string]Content
}

// Push points tags at [DefaultImage]. With no tags it makes an empty repository.
func (reg *Registry) Push(name string, tags ...string) { reg.PushImage(name, DefaultImage, tags...) }

// PushImage points tags at an image.
func (reg *Registry) PushImage(name string, image *Image, tags ...string) {
	reg.mu.Lock()
	defer reg.mu.Unlock()
	repo := reg.repositories[name]
	if repo == nil {
		repo = &repository{images: make(map[string]*Image, len(tags)), manifests: map[string]Content{}, blobs: map[string]Content{}}
		reg.repositories[name] = repo
	}
	maps.Copy(repo.manifests, image.Manifests)
	maps.Copy(repo.blobs, image.Blobs)
	for _, tag := range tags {
		if repo.images[tag] == nil {
			repo.pushed, repo.sorted = append(repo.pushed, tag), nil
		}
		repo.images[tag] = image
	}
}

// Delete removes tags. The repository stays, and so do the images, by digest.
func (reg *Registry) Delete(name string, tags ...string) {
	reg.mu.Lock()
	defer reg.mu.Unlock()
	repo := reg.repositories[name]
	if repo == nil {
		return
	}
	for _, tag := range tags {
		repo.images[tag] = nil
	}
	repo.pushed = slices.DeleteFunc(slices.Clone(repo.pushed), func(tag string) bool { return repo.images[tag] == nil })
	repo.sorted = nil
}

// Has reports whether a tag is there now.
func (reg *Registry) Has(name, tag string) bool {
	image, _ := reg.image(name, tag)
	return image != nil
}

// image returns nil for an absent tag, and says whether it was once there.
func (reg *Registry) image(name, tag string) (image *Image, seen bool) {
	reg.mu.RLock()
	defer reg.mu.RUnlock()
	if repo := reg.repositories[name]; repo != nil {
		image, seen = repo.images[tag]
	}
	return image, seen
}

func (reg *Registry) hasRepository(name string) bool {
	reg.mu.RLock()
	defer reg.mu.RUnlock()
	return reg.repositories[name] != nil
}

// tags returns a read-only list.
func (reg *Registry) tags(name string, oldestFirst bool) []string {
	reg.mu.Lock()
	defer reg.mu.Unlock()
	repo := reg.repositories[name]
	switch {
	case repo == nil:
		return nil
	case oldestFirst:
		return repo.pushed
	case repo.sorted == nil:
		repo.sorted = slices.Sorted(slices.Values(repo.pushed))
	}
	return repo.sorted
}

// content finds the manifest or blob that a request names.
func (reg *Registry) content(r *Request) (digest string, content Content, found bool) {
	reg.mu.RLock()
	defer reg.mu.RUnlock()
	repo := reg.repositories[r.Repository]
	if repo == nil {
		return "", Content{}, false
	}
	digest, store := r.Reference, repo.manifests
	if r.Route == Blob {
		store = repo.blobs
	} else if image := repo.images[r.Reference]; image != nil {
		digest = image.Digest
	}
	content, found = store[digest]
	return digest, content, found
}
