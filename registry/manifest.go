package registry

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"mime"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

const (
	// maxManifestBytes is the size that the specification has registries accept.
	maxManifestBytes = 4 << 20
	maxPlatforms     = 256

	// The closing wildcard is containerd's. GitLab answers 404 to a narrow Accept.
	acceptManifests = string(types.OCIImageIndex + ", " + types.DockerManifestList + ", " +
		types.OCIManifestSchema1 + ", " + types.DockerManifestSchema2 + ", */*")
)

// Manifest is what a registry said about one tag.
type Manifest struct {
	Presence Presence
	// Credentialed says that the request was sent with credentials.
	Credentialed bool
	Digest       string
	// Platforms is nil if they were not read.
	Platforms []Platform
}

// ManifestRequest asks about one tag.
type ManifestRequest struct {
	// Tag is a tag, or "@" and a digest.
	Tag  string
	Lane Lane
	// Platforms asks for [Manifest.Platforms], which for a single-platform image
	// costs one more request.
	Platforms bool
	// Previous is an earlier result for the tag, or the zero value.
	Previous Manifest
	// Unlisted says that a tag list was seen without the tag.
	Unlisted bool
}

// Manifest asks for a tag as a node would. Absence always rests on a GET, since
// only a body shows whose 404 it is. Docker Hub counts each successful GET as a
// pull, so a HEAD goes first there and wherever it can renew an earlier GET.
func (e *Endpoint) Manifest(ctx context.Context, request ManifestRequest) (Manifest, *Error) {
	previous := request.Previous
	renewable := previous.Digest != "" && (previous.Platforms != nil || !request.Platforms)
	sparing := e.name.host == dockerHub && !request.Platforms && !request.Unlisted
	if renewable || sparing {
		digest, err := e.head(ctx, &request)
		switch {
		case err != nil:
			return Manifest{}, err
		case renewable && digest == previous.Digest:
			return previous, nil
		case sparing && digest != "":
			return Manifest{Digest: digest}, nil
		}
	}
	return e.get(ctx, &request)
}

func (r *ManifestRequest) path() string { return "/manifests/" + strings.TrimPrefix(r.Tag, "@") }

// head returns the digest of a manifest, or nothing if it takes a GET to tell.
func (e *Endpoint) head(ctx context.Context, request *ManifestRequest) (digest string, err *Error) {
	err = e.do(ctx, &call{
		operation: OpManifest, lane: request.Lane, method: http.MethodHead, url: e.url(request.path(), nil), accept: acceptManifests,
		read: func(r *reply) *Error {
			if r.status != http.StatusOK {
				if err := statusFailure(e.name.host, r.status); err.Transient() {
					return err
				}
				return nil
			}
			contentType, _, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
			if kind := types.MediaType(contentType); (kind.IsImage() || kind.IsIndex()) && validDigest(r.header.Get("Docker-Content-Digest")) {
				digest = r.header.Get("Docker-Content-Digest")
			}
			return nil
		},
	})
	return digest, err
}

// document holds the fields of an image manifest or an index that matter here.
type document struct {
	SchemaVersion int
	Config        *struct{ Digest string }
	Manifests     []struct{ Platform *ociPlatform }
}

func (e *Endpoint) get(ctx context.Context, request *ManifestRequest) (Manifest, *Error) {
	var (
		manifest Manifest
		doc      document
	)
	err := e.do(ctx, &call{
		operation: OpManifest, lane: request.Lane, method: http.MethodGet, url: e.url(request.path(), nil),
		accept: acceptManifests, limit: maxManifestBytes,
		read: func(r *reply) (err *Error) {
			if r.status != http.StatusOK {
				manifest.Presence, err = e.absence(r, request.path())
				return err
			}
			if json.Unmarshal(r.body, &doc) != nil || doc.SchemaVersion != 2 || doc.Config == nil && doc.Manifests == nil {
				return e.notAManifest(&doc)
			}
			sum := sha256.Sum256(r.body)
			manifest.Digest = "sha256:" + hex.EncodeToString(sum[:])
			return nil
		},
	})
	manifest.Credentialed = e.session.credentialed()
	if err == nil && manifest.Presence == Present && (request.Platforms || doc.Manifests != nil) {
		manifest.Platforms, err = e.platforms(ctx, request, &doc)
	}
	return manifest, err
}

func (e *Endpoint) notAManifest(doc *document) *Error {
	if doc.SchemaVersion == 1 {
		return failure(answer.RegistryError, "%s sent a schema 1 manifest, which current nodes cannot pull", e.name.host)
	}
	return failure(answer.NotARegistry, "%s answered 200, but not with a manifest", e.name.host)
}

func (e *Endpoint) platforms(ctx context.Context, request *ManifestRequest, doc *document) ([]Platform, *Error) {
	if len(doc.Manifests) > maxPlatforms {
		return nil, overLimit("%s sent an index of more than %d images", e.name.host, maxPlatforms)
	}
	platforms := make([]Platform, 0, len(doc.Manifests))
	for _, entry := range doc.Manifests {
		platforms = append(platforms, entry.Platform.normalized())
	}
	if doc.Manifests != nil {
		return platforms, nil
	}
	if !validDigest(doc.Config.Digest) {
		return nil, e.notAManifest(doc)
	}
	var config ociPlatform
	err := e.do(ctx, &call{
		operation: OpConfig, lane: request.Lane, method: http.MethodGet, url: e.url("/blobs/"+doc.Config.Digest, nil),
		accept: "*/*", limit: maxManifestBytes,
		read: func(r *reply) *Error {
			if r.status != http.StatusOK {
				return statusFailure("asked for the image's configuration, "+e.name.host, r.status)
			}
			if json.Unmarshal(r.body, &config) != nil || config.Architecture == "" {
				return failure(answer.RegistryError, "%s sent an image configuration that names no platform", e.name.host)
			}
			return nil
		},
	})
	return append(platforms, config.normalized()), err
}
