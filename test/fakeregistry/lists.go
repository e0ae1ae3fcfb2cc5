package fakeregistry

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

func styled(change func(*style)) Trait {
	return before(func(_ http.ResponseWriter, r *Request) { change(&r.style) })
}

// Unpaged ignores n and last, and sends the whole list.
func Unpaged() Trait { return styled(func(s *style) { s.unpaged = true }) }

// PageSize sends at most size tags a page, whatever n asks for.
func PageSize(size int) Trait { return styled(func(s *style) { s.pageSize = size }) }

// OldestFirst lists tags in the order of their pushes.
func OldestFirst() Trait { return styled(func(s *style) { s.oldestFirst = true }) }

// IgnoresLast starts every page at the first tag. With a Link header, paging loops.
func IgnoresLast() Trait { return styled(func(s *style) { s.ignoresLast = true }) }

// Link rewrites the Link header, given the next page's path and query. An empty
// result leaves the header out.
func Link(header func(next string) string) Trait { return styled(func(s *style) { s.link = header }) }

// NoLink cuts the list into pages but never says that more follow.
func NoLink() Trait { return Link(func(string) string { return "" }) }

// LinkTo puts an origin such as "http://host" in front of the next page's path.
func LinkTo(origin string) Trait {
	return Link(func(next string) string { return nextLink(origin + next) })
}

// LinkLosesPrefix leaves the repository's first path segment out of the Link header.
func LinkLosesPrefix() Trait {
	return Link(func(next string) string {
		_, rest, _ := strings.Cut(strings.TrimPrefix(next, "/v2/"), "/")
		return nextLink("/v2/" + rest)
	})
}

// LaterPages applies a trait to every page of a list but the first.
func LaterPages(trait Trait) Trait {
	return When(func(_ *Registry, r *Request) bool { return r.Route == List && r.URL.Query().Has("last") }, trait)
}

// Unlisted leaves tags out of every list, although they can be pulled.
func Unlisted(hidden ...string) Trait {
	hide := func(tags []string) []string {
		return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return slices.Contains(hidden, tag) })
	}
	return styled(func(s *style) { s.tags = hide })
}

// EmptyList lists no tags in any repository, even an absent one.
func EmptyList() Trait {
	return On(List, Answer(func(w http.ResponseWriter, r *Request) { serveList(w, r, nil) }))
}

// ListBody answers every list request with 200 and this text.
func ListBody(body string) Trait { return On(List, Reply(http.StatusOK, jsonType, body)) }

// ForbiddenList answers 403 to list requests.
func ForbiddenList() Trait { return On(List, Fail(http.StatusForbidden, "DENIED")) }

// NoListRoute answers list requests with a web server's plain 404.
func NoListRoute() Trait { return On(List, DefaultBackend()) }

// RefusesLargePages answers 405 when n is above limit.
func RefusesLargePages(limit int) Trait {
	return When(func(_ *Registry, r *Request) bool {
		n, _ := strconv.Atoi(r.URL.Query().Get("n"))
		return n > limit
	}, Fail(http.StatusMethodNotAllowed, "UNSUPPORTED"))
}

// StaleList serves each repository's list from a copy that lasts for ttl.
func StaleList(ttl time.Duration) Trait {
	type snapshot struct {
		tags    []string
		expires time.Time
	}
	return func(reg *Registry, next Handler) Handler {
		var mu sync.Mutex
		snapshots := map[string]snapshot{}
		return before(func(_ http.ResponseWriter, r *Request) {
			r.style.tags = func(tags []string) []string {
				mu.Lock()
				defer mu.Unlock()
				if now := time.Now(); now.After(snapshots[r.Repository].expires) {
					snapshots[r.Repository] = snapshot{tags, now.Add(ttl)}
				}
				return snapshots[r.Repository].tags
			}
		})(reg, next)
	}
}

// EndlessList always has another page of size new tags.
func EndlessList(size int) Trait {
	return On(List, Answer(func(w http.ResponseWriter, r *Request) {
		const format = "endless-%012d"
		var last int
		_, _ = fmt.Sscanf(r.URL.Query().Get("last"), format, &last) // The first page starts from 0.
		tags := make([]string, size)
		for i := range tags {
			tags[i] = fmt.Sprintf(format, last+1+i)
		}
		w.Header().Set("Link", nextLink(r.URL.Path+"?last="+url.QueryEscape(fmt.Sprintf(format, last+size))))
		write(w, http.StatusOK, jsonType, encode(tagList{r.Repository, tags}))
	}))
}

// PaddedList sends each list in one reply, led by a field of that many mebibytes.
func PaddedList(mebibytes int) Trait {
	chunk := []byte(strings.Repeat("x", 1<<20))
	return func(reg *Registry, next Handler) Handler {
		return On(List, Answer(func(w http.ResponseWriter, r *Request) {
			w.Header().Set("Content-Type", jsonType)
			_, _ = w.Write([]byte(`{"padding":"`))
			for range mebibytes {
				if _, err := w.Write(chunk); err != nil {
					return
				}
			}
			list := encode(tagList{r.Repository, reg.tags(r.Repository, false)})
			_, _ = w.Write(append([]byte(`",`), list[1:]...))
		}))(reg, next)
	}
}
