package fakeregistry

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	versionHeader = "Docker-Distribution-API-Version"
	jsonType      = "application/json"
	htmlType      = "text/html; charset=utf-8"
)

type tagList struct {
	Name string   `json:"name"`
	Tags []string `json:"tags"`
}

// serve is the innermost handler.
func (reg *Registry) serve(w http.ResponseWriter, r *Request) {
	switch {
	case r.Route == Ping:
		write(w, http.StatusOK, jsonType, []byte("{}"))
	case r.Route == Other, r.Route == Token:
		http.NotFound(w, r.Request)
	case !reg.hasRepository(r.Repository):
		writeError(w, http.StatusNotFound, cmp.Or(r.style.repositoryCode, "NAME_UNKNOWN"))
	case r.Route == List:
		serveList(w, r, reg.tags(r.Repository, r.style.oldestFirst))
	default:
		reg.serveContent(w, r)
	}
}

func (reg *Registry) serveContent(w http.ResponseWriter, r *Request) {
	digest, content, found := reg.content(r)
	switch {
	case !found && r.Route == Blob:
		writeError(w, http.StatusNotFound, "BLOB_UNKNOWN")
	case !found:
		writeError(w, http.StatusNotFound, cmp.Or(r.style.tagCode, "MANIFEST_UNKNOWN"))
	default:
		if !r.style.noDigest {
			w.Header().Set("Docker-Content-Digest", digest)
		}
		write(w, http.StatusOK, content.MediaType, content.Body)
	}
}

func serveList(w http.ResponseWriter, r *Request, tags []string) {
	if r.style.tags != nil {
		tags = r.style.tags(tags)
	}
	if !r.style.unpaged {
		tags = page(w, r, tags)
	}
	if tags == nil {
		tags = []string{}
	}
	write(w, http.StatusOK, jsonType, encode(tagList{cmp.Or(r.style.listedRepository, r.Repository), tags}))
}

// page cuts a list by the parameters last and n, and links to the rest.
func page(w http.ResponseWriter, r *Request, tags []string) []string {
	query := r.URL.Query()
	if last := query.Get("last"); last != "" && !r.style.ignoresLast {
		tags = after(tags, last, r.style.oldestFirst)
	}
	size, err := strconv.Atoi(query.Get("n"))
	if err != nil || size < 0 {
		size = len(tags)
	}
	size = min(size, cmp.Or(r.style.pageSize, size))
	if size >= len(tags) {
		return tags
	}
	if size > 0 {
		next := r.URL.Path + "?" + url.Values{"last": {tags[size-1]}, "n": {strconv.Itoa(size)}}.Encode()
		link := nextLink(next)
		if r.style.link != nil {
			link = r.style.link(next)
		}
		if link != "" {
			w.Header().Set("Link", link)
		}
	}
	return tags[:size]
}

func after(tags []string, last string, oldestFirst bool) []string {
	if oldestFirst {
		return tags[slices.Index(tags, last)+1:]
	}
	i, found := slices.BinarySearch(tags, last)
	if found {
		i++
	}
	return tags[i:]
}

func nextLink(target string) string { return "<" + target + `>; rel="next"` }

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // A client may leave at any time.
}

// BodyMarker stands in the body of every error and of every page that is not a
// registry's, so that a test can see whether a body leaks into a message.
const BodyMarker = "fake-registry-body"

func writeError(w http.ResponseWriter, status int, code string) {
	message := strings.ToLower(strings.ReplaceAll(code, "_", " "))
	write(w, status, jsonType, fmt.Appendf(nil, `{"errors":[{"code":%q,"message":%q,"detail":%q}]}`, code, message, BodyMarker))
}
