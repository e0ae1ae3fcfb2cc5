package fakeregistry

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
)

// Image is a manifest with everything that a pull of it fetches. It is read-only,
// and any number of tags may share it.
type Image struct {
	Digest string
	// Manifests holds the top manifest and those that it names, by digest.
	Manifests map[string]Content
	// Blobs holds the configurations and the layer, by digest.
	Blobs map[string]Content
}

// Content is a manifest or a blob.
type Content struct {
	MediaType string
	Body      []byte
}

type mediaTypes struct{ index, manifest, config, layer string }

var (
	ociTypes = mediaTypes{
		"application/vnd.oci.image.index.v1+json", "application/vnd.oci.image.manifest.v1+json",
		"application/vnd.oci.image.config.v1+json", "application/vnd.oci.image.layer.v1.tar",
	}
	dockerTypes = mediaTypes{
		"application/vnd.docker.distribution.manifest.list.v2+json", "application/vnd.docker.distribution.manifest.v2+json",
		"application/vnd.docker.container.image.v1+json", "application/vnd.docker.image.rootfs.diff.tar",
	}
)

// DefaultImage is what [Registry.Push] stores.
var DefaultImage = Index("linux/amd64", "linux/arm64/v8")

// Index returns an OCI index for platforms written as os/architecture[/variant].
func Index(platforms ...string) *Image { return index(ociTypes, platforms) }

// DockerList is [Index] with Docker's media types.
func DockerList(platforms ...string) *Image { return index(dockerTypes, platforms) }

// Single returns an image with no index, whose platform shows only in its
// configuration blob.
func Single(platform string) *Image { return single(ociTypes, platform) }

type platform struct {
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
	Variant      string `json:"variant,omitempty"`
}

type descriptor struct {
	MediaType string   `json:"mediaType"`
	Digest    string   `json:"digest"`
	Size      int      `json:"size"`
	Platform  platform `json:"platform,omitzero"`
}

type manifest struct {
	SchemaVersion int          `json:"schemaVersion"`
	MediaType     string       `json:"mediaType"`
	Manifests     []descriptor `json:"manifests,omitempty"`
	Config        descriptor   `json:"config,omitzero"`
	Layers        []descriptor `json:"layers,omitempty"`
}

type imageConfig struct {
	platform
	RootFS struct {
		Type    string   `json:"type"`
		DiffIDs []string `json:"diff_ids"`
	} `json:"rootfs"`
}

func newImage() *Image { return &Image{Manifests: map[string]Content{}, Blobs: map[string]Content{}} }

func index(types mediaTypes, platforms []string) *Image {
	image, top := newImage(), manifest{SchemaVersion: 2, MediaType: types.index}
	for _, name := range platforms {
		child := single(types, name)
		maps.Copy(image.Blobs, child.Blobs)
		entry := store(image.Manifests, types.manifest, child.Manifests[child.Digest].Body)
		entry.Platform = parsePlatform(name)
		top.Manifests = append(top.Manifests, entry)
	}
	image.Digest = store(image.Manifests, types.index, encode(top)).Digest
	return image
}

func single(types mediaTypes, name string) *Image {
	const emptyTarSize = 1024
	image := newImage()
	layer := store(image.Blobs, types.layer, make([]byte, emptyTarSize))
	config := imageConfig{platform: parsePlatform(name)}
	config.RootFS.Type, config.RootFS.DiffIDs = "layers", []string{layer.Digest}
	image.Digest = store(image.Manifests, types.manifest, encode(manifest{
		SchemaVersion: 2,
		MediaType:     types.manifest,
		Config:        store(image.Blobs, types.config, encode(config)),
		Layers:        []descriptor{layer},
	})).Digest
	return image
}

func parsePlatform(name string) (p platform) {
	p.OS, name, _ = strings.Cut(name, "/")
	p.Architecture, p.Variant, _ = strings.Cut(name, "/")
	return p
}

func store(into map[string]Content, mediaType string, body []byte) descriptor {
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(body))
	into[digest] = Content{mediaType, body}
	return descriptor{MediaType: mediaType, Digest: digest, Size: len(body)}
}

func encode[T manifest | imageConfig | tagList](document T) []byte {
	body, err := json.Marshal(document)
	if err != nil {
		panic(err) // These types hold only strings and numbers.
	}
	return body
}
