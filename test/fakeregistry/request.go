package fakeregistry

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Route is a kind of request.
type Route string

// The routes.
const (
	Ping     Route = "ping"
	Token    Route = "token"
	List     Route = "list"
	Manifest Route = "manifest"
	Blob     Route = "blob"
	Other    Route = "other"
)

// maxRecords keeps a benchmark from filling memory with its own log.
const maxRecords = 10_000

// Request is an HTTP request with its path parsed.
type Request struct {
	*http.Request
	Route      Route
	Repository string // For a token, the one in its scope.
	Reference  string // A tag or a digest.

	signedIn bool
	style    style
}

// style holds what traits ask of the final answer.
type style struct {
	pageSize    int // The most tags in a page, if not 0.
	unpaged     bool
	ignoresLast bool
	oldestFirst bool
	link        func(next string) string // Gives the Link header, or "" for none.
	tags        func([]string) []string  // Changes the list. It must not write to its argument.

	noDigest         bool
	tagCode          string // In place of MANIFEST_UNKNOWN.
	repositoryCode   string // In place of NAME_UNKNOWN.
	listedRepository string // In place of the list's name.
}

func parseRequest(r *http.Request) *Request {
	req := &Request{Request: r, Route: Other}
	path, inAPI := strings.CutPrefix(r.URL.Path, "/v2/")
	switch {
	case r.URL.Path == "/token":
		req.Route = Token
		req.Repository = strings.TrimSuffix(strings.TrimPrefix(r.FormValue("scope"), "repository:"), ":pull")
	case inAPI && path == "":
		req.Route = Ping
	case inAPI && strings.HasSuffix(path, "/tags/list"):
		req.Route, req.Repository = List, strings.TrimSuffix(path, "/tags/list")
	case inAPI:
		for route, marker := range map[Route]string{Manifest: "/manifests/", Blob: "/blobs/"} {
			if name, reference, ok := strings.Cut(path, marker); ok {
				req.Route, req.Repository, req.Reference = route, name, reference
			}
		}
	}
	return req
}

// origin returns the scheme and host that the client used.
func (r *Request) origin() string {
	switch {
	case r.URL.IsAbs():
		return r.URL.Scheme + "://" + r.URL.Host
	case r.TLS != nil:
		return "https://" + r.Host
	default:
		return "http://" + r.Host
	}
}

// Record is one request as it arrived.
type Record struct {
	Time       time.Time
	Method     string
	Route      Route
	Repository string
	Reference  string
	Query      url.Values
	Header     http.Header
}

func (reg *Registry) record(r *Request) {
	reg.mu.Lock()
	defer reg.mu.Unlock()
	reg.counts[r.Route]++
	if len(reg.records) < maxRecords {
		reg.records = append(reg.records,
			Record{time.Now(), r.Method, r.Route, r.Repository, r.Reference, r.URL.Query(), r.Header.Clone()})
	}
}

// Requests returns the first 10,000 requests since the last [Registry.ResetLog].
func (reg *Registry) Requests() []Record {
	reg.mu.RLock()
	defer reg.mu.RUnlock()
	return slices.Clone(reg.records)
}

// Count returns how many requests the given routes got, or all routes if none is given.
func (reg *Registry) Count(routes ...Route) int {
	reg.mu.RLock()
	defer reg.mu.RUnlock()
	total := 0
	for route, n := range reg.counts {
		if len(routes) == 0 || slices.Contains(routes, route) {
			total += n
		}
	}
	return total
}

// ResetLog forgets the requests and counts so far.
func (reg *Registry) ResetLog() {
	reg.mu.Lock()
	defer reg.mu.Unlock()
	reg.records = nil
	clear(reg.counts)
}
