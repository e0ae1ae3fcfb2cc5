package fakeregistry

import (
	"net/http"
	"strings"
	"time"
)

// RegistryK8sIO answers the ping itself and redirects the rest to an
// [ArtifactRegistry] under a longer path, losing the query. backend is the origin
// of a second listener for the same registry, or empty to stay on one host.
func RegistryK8sIO(backend string) Trait {
	const prefix = "k8s-artifacts-prod/images/"
	return Compose(
		On(Ping, Reply(http.StatusOK, htmlType, "")),
		When(func(_ *Registry, r *Request) bool { return !strings.HasPrefix(r.Repository, prefix) },
			redirect(http.StatusTemporaryRedirect, func(r *Request) string {
				return backend + "/v2/" + prefix + strings.TrimPrefix(r.URL.Path, "/v2/")
			})),
		before(func(_ http.ResponseWriter, r *Request) {
			r.style.listedRepository, r.Repository = r.Repository, strings.TrimPrefix(r.Repository, prefix)
		}),
		ArtifactRegistry())
}

// ArtifactRegistry is Google's, and GCR: one unpaged list, which is empty for an
// absent repository.
func ArtifactRegistry() Trait {
	return Compose(Unpaged(), AbsentRepository(EmptyList()), noRepositoryError())
}

// GHCR pages by 100, oldest first. Its token service refuses anonymous callers an
// absent repository.
func GHCR() Trait {
	anonymous := func(reg *Registry, r *Request) bool { return r.Route == Token && !reg.hasLogin(r) }
	return Compose(
		AbsentRepository(When(anonymous, Fail(http.StatusForbidden, "DENIED"))),
		AnonymousToken(), PageSize(100), OldestFirst())
}

// DockerHub issues a token for any repository, then answers 401 for an absent one.
func DockerHub() Trait { return Compose(AnonymousToken(), AbsentRepository(InsufficientScope())) }

// Quay is [DockerHub] with pages of 100 from a two-minute cache, and TAG_EXPIRED
// for a deleted tag.
func Quay() Trait {
	deleted := func(reg *Registry, r *Request) bool {
		image, seen := reg.image(r.Repository, r.Reference)
		return seen && image == nil
	}
	return Compose(DockerHub(), PageSize(100), StaleList(2*time.Minute),
		When(deleted, Fail(http.StatusNotFound, "TAG_EXPIRED")))
}

// ECR wants the login, which may pull but not list.
func ECR() Trait { return Compose(BasicAuth(), ecrHabits(), ForbiddenList()) }

// ECRPublic wants a token even from anonymous callers.
func ECRPublic() Trait { return Compose(AnonymousToken(), ecrHabits()) }

func ecrHabits() Trait {
	return Compose(RefusesLargePages(1000), PageSize(1000), OnMethod(http.MethodGet, NoDigest()))
}

// ACR wants the login and pages by 100, if the login has the metadata/read permission.
func ACR(mayList bool) Trait {
	if mayList {
		return Compose(TokenAuth(), PageSize(100))
	}
	return Compose(TokenAuth(), On(List, InsufficientScope()))
}

// Harbor says NOT_FOUND for tags and repositories alike, and 401 for an absent
// project, which is a repository's first path segment.
func Harbor() Trait {
	return Compose(AnonymousToken(), When(absentProject, InsufficientScope()), harborCodes())
}

func harborCodes() Trait { return NotFoundCodes("NOT_FOUND", "NOT_FOUND") }

func absentProject(reg *Registry, r *Request) bool {
	project, _, _ := strings.Cut(r.Repository, "/")
	reg.mu.RLock()
	defer reg.mu.RUnlock()
	for name := range reg.repositories {
		if strings.HasPrefix(name, project+"/") {
			return false
		}
	}
	return project != ""
}

// GitLab answers 404 when Accept is too narrow.
func GitLab() Trait { return Compose(AnonymousToken(), StrictAccept()) }

// Distribution2 is distribution 2.8, which ignores n.
func Distribution2() Trait { return Compose(Unpaged(), Distribution3()) }

// Distribution3 is distribution 3, which pages.
func Distribution3() Trait { return Compose(StrictAccept(), noRepositoryError()) }

// noRepositoryError gives a missing tag's error for a manifest in an absent repository.
func noRepositoryError() Trait { return On(Manifest, NotFoundCodes("", "MANIFEST_UNKNOWN")) }
