// Package status renders the status page: what each configured registry holds,
// how it is doing, and a form to check a version.
package status

import (
	"context"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

// maxGaps is how many of an image's gaps in one minor are named.
const maxGaps = 3

//go:embed page.html
var source string

// parsed waits for the first visit, since most replicas never have one.
var parsed = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"age": age, "gaps": gaps}).Parse(source))
})

// Page is what the page shows.
type Page struct {
	// Build is tagprobe's own version.
	Build         string
	Distributions []string
	Question      answer.Question
	// Answer answers the form, unless it was not sent or Error says why not.
	Answer     *answer.Answer
	Error      string
	Overviews  []resolver.Overview
	Registries []registry.Health
	Lists      []resolver.ListAge
}

// Gather collects the page's content within the resolver's timeout. It answers
// the question if that has a version.
func Gather(ctx context.Context, r *resolver.Resolver, question answer.Question) *Page {
	page := &Page{Distributions: r.Distributions().Names(), Question: question}
	var asking sync.WaitGroup
	if question.Version != "" {
		asking.Go(func() {
			var err error
			if page.Answer, err = r.Check(ctx, &question); err != nil {
				page.Error = err.Error()
			}
		})
	}
	page.Overviews = r.Overviews(ctx)
	asking.Wait()
	page.Registries, page.Lists = r.Health(), r.ListAges()
	slices.SortFunc(page.Lists, func(a, b resolver.ListAge) int { return strings.Compare(a.Repository.String(), b.Repository.String()) })
	return page
}

// Render writes the page as HTML.
func (p *Page) Render(w io.Writer) error { return parsed().Execute(w, p) }

func age(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return time.Since(t).Round(time.Second).String() + " ago"
}

func gaps(versions []string) string {
	if len(versions) > maxGaps {
		return strings.Join(versions[:maxGaps], ", ") + " and older"
	}
	return strings.Join(versions, ", ")
}
