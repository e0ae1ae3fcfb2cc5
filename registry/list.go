package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strconv"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

const (
	listPath = "/tags/list"
	// pageSize is the most that ECR takes.
	pageSize = 1000
	// A page whose length is a multiple of roundPage may have been cut.
	roundPage = 50

	maxTags      = 250_000
	maxPages     = 2_500 // maxTags, at the 100 a page that Quay gives
	maxListBytes = 32 << 20
)

// nextLink finds the target of rel="next" in a Link header.
var nextLink = regexp.MustCompile(`(?i)<([^>]*)>[^<]*;\s*rel\s*=\s*"?(?:[^";,<]*\s)?next\b`)

// List is what a registry said about the tags of a repository. It proves that
// its tags are present, and never that another is absent.
type List struct {
	Tags Tags
	// Partial says why the registry is known to hold more, or is empty.
	Partial string
	// Interrupted says that a later page failed.
	Interrupted bool
	// NoRepository is set if the registry denied having the repository.
	NoRepository bool
}

// List fetches every page of tags. If a later page fails, it returns the
// earlier ones as a partial list together with the error. Past a limit it
// returns no list.
func (e *Endpoint) List(ctx context.Context, lane Lane) (*List, *Error) {
	e.session.freshen()
	p := pager{endpoint: e, list: &List{}, visited: map[string]bool{}}
	p.next = e.url(listPath, url.Values{"n": {strconv.Itoa(pageSize)}})
	for p.next != nil {
		if len(p.visited) == maxPages {
			return nil, overLimit("the tag list of %s has more than %d pages", e.name, maxPages)
		}
		p.visited[p.next.String()] = true
		err := e.do(ctx, &call{
			operation: OpList, lane: lane, method: http.MethodGet, url: p.next,
			accept: "application/json", limit: maxListBytes, spent: p.bytes, read: p.read,
		})
		if err != nil && (err.OverLimit || len(p.visited) == 1) {
			return nil, err
		}
		if err != nil {
			p.list.Partial, p.list.Interrupted = "a later page failed", true
			return p.list, err
		}
	}
	if e.PullThrough() {
		p.list.Partial = "a pull-through cache may list only what it holds"
	}
	return p.list, nil
}

// pager follows one listing from page to page.
type pager struct {
	endpoint *Endpoint
	list     *List
	next     *url.URL // nil after the last page
	visited  map[string]bool
	bytes    int64
	// guessSize is the n of the pages that were asked for without a Link.
	guessSize int
}

func (p *pager) read(r *reply) *Error {
	e := p.endpoint
	if r.status != http.StatusOK {
		presence, err := e.absence(r, listPath)
		if err == nil && presence == NoRepository && len(p.visited) == 1 {
			p.list.NoRepository, p.next = true, nil
			return nil
		}
		return statusFailure("asked for the tags of "+e.name.path+", "+e.name.host, r.status)
	}
	tags, ok := pageTags(r.body)
	if !ok {
		return failure(answer.NotARegistry, "%s answered 200, but not with a tag list", e.name.host)
	}
	p.bytes += int64(len(r.body))
	added := 0
	for _, tag := range tags {
		if ValidTag(tag) && p.list.Tags.add(tag) {
			added++
		}
		if p.list.Tags.Len() > maxTags {
			return overLimit("the tag list of %s has more than %d tags", e.name, maxTags)
		}
	}
	p.advance(r, tags, added)
	return nil
}

// pageTags requires the tags key, since gateways answer 200 with other objects.
// Its value is null for a repository whose tags were all deleted.
func pageTags(body []byte) (tags []string, ok bool) {
	var page struct{ Tags json.RawMessage }
	ok = json.Unmarshal(body, &page) == nil && json.Unmarshal(page.Tags, &tags) == nil
	return tags, ok
}

// advance picks the next page. Link is optional, so after a page of round
// length without one, it asks for what follows that page's last tag.
func (p *pager) advance(r *reply, tags []string, added int) {
	link := p.link(r, p.next)
	p.next = nil
	repeated := len(tags) > 0 && added == 0 && len(p.visited) > 1
	switch {
	case repeated && link == nil && p.guessSize > 0 && len(tags) > p.guessSize:
		// It ignores n as well as last, so the first page was everything.
	case repeated, link != nil && p.visited[link.String()]:
		p.list.Partial = "its pages repeat"
	case link != nil:
		p.next = link
	case len(tags) > 0 && (len(tags)%roundPage == 0 || len(tags) == p.guessSize):
		// Asking for one tag less shows whether the registry heeds n at all.
		p.guessSize = cmp.Or(p.guessSize, min(len(tags), pageSize)-1)
		p.next = p.endpoint.url(listPath, url.Values{"n": {strconv.Itoa(p.guessSize)}, "last": {tags[len(tags)-1]}})
	}
}

// link returns the next page that a reply names. Only its query is used, since
// proxies get the host and the path wrong, and another host is not to be
// trusted. After a redirect, the page is asked of the host that answered,
// because registry.k8s.io drops the query when it redirects.
func (p *pager) link(r *reply, asked *url.URL) *url.URL {
	for _, header := range r.header.Values("Link") {
		match := nextLink.FindStringSubmatch(header)
		if match == nil {
			continue
		}
		target, err := url.Parse(match[1])
		if err != nil {
			return asked // reads as a repeat, which marks the list partial
		}
		next := *r.url
		next.RawQuery = p.endpoint.url(listPath, target.Query()).RawQuery
		return &next
	}
	return nil
}
