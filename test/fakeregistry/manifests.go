package fakeregistry

import (
	"net/http"
	"strings"
)

// AbsentRepository applies a trait to requests about a repository that is not there.
func AbsentRepository(trait Trait) Trait {
	return When(func(reg *Registry, r *Request) bool {
		return r.Repository != "" && !reg.hasRepository(r.Repository)
	}, trait)
}

// AbsentManifest applies a trait to requests for a manifest that is not there.
func AbsentManifest(trait Trait) Trait {
	return On(Manifest, When(func(reg *Registry, r *Request) bool {
		_, _, found := reg.content(r)
		return !found
	}, trait))
}

// OnMethod applies a trait to manifest requests of one method, so that HEAD and
// GET can disagree.
func OnMethod(method string, trait Trait) Trait {
	return On(Manifest, When(func(_ *Registry, r *Request) bool { return r.Method == method }, trait))
}

// NotFoundCodes replaces MANIFEST_UNKNOWN and NAME_UNKNOWN.
func NotFoundCodes(tag, repository string) Trait {
	return styled(func(s *style) { s.tagCode, s.repositoryCode = tag, repository })
}

// EmptyNotFound answers 404 with the API version header and no body.
func EmptyNotFound() Trait {
	return Answer(func(w http.ResponseWriter, _ *Request) { w.WriteHeader(http.StatusNotFound) })
}

// NoDigest leaves out the Docker-Content-Digest header.
func NoDigest() Trait { return styled(func(s *style) { s.noDigest = true }) }

// NoVersionHeader leaves out the optional Docker-Distribution-API-Version header.
func NoVersionHeader() Trait {
	return before(func(w http.ResponseWriter, _ *Request) { w.Header().Del(versionHeader) })
}

// StrictAccept answers 404 for a manifest whose media type is not in Accept.
func StrictAccept() Trait {
	return On(Manifest, When(func(reg *Registry, r *Request) bool {
		_, content, found := reg.content(r)
		return found && !strings.Contains(strings.Join(r.Header.Values("Accept"), ","), content.MediaType)
	}, Fail(http.StatusNotFound, "MANIFEST_UNKNOWN")))
}

// RedirectTo answers 307 to the same path and query at an origin such as "http://host".
func RedirectTo(origin string) Trait {
	return redirect(http.StatusTemporaryRedirect, func(r *Request) string { return origin + r.URL.RequestURI() })
}

// RedirectLoop redirects each request to itself.
func RedirectLoop() Trait { return RedirectTo("") }

// RedirectLosesQuery redirects a request with a query to its path alone.
func RedirectLosesQuery() Trait {
	return When(func(_ *Registry, r *Request) bool { return r.URL.RawQuery != "" && r.Route != Token },
		redirect(http.StatusTemporaryRedirect, func(r *Request) string { return r.URL.Path }))
}

func redirect(status int, location func(*Request) string) Trait {
	return Answer(func(w http.ResponseWriter, r *Request) { http.Redirect(w, r.Request, location(r), status) })
}
