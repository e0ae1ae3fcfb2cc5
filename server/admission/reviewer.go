// Package admission decides whether a Kubernetes object may be written. It reads
// from the object the images that its controller would pull, has the resolver
// check them, and denies only what is sure to fail and is new in this write.
//
// It knows nothing of HTTP, so the webhook and the lint command share it.
package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tagprobe/tagprobe/resolver"
)

// Reviewer judges objects under one configuration. It is safe for concurrent use.
type Reviewer struct {
	resolver *resolver.Resolver
	kinds    map[groupKind]*namedKind
	warnOnly bool
}

// groupKind ignores letter case and stray spaces, so that a slip in a file does
// not make lint pass over an object.
type groupKind struct{ group, kind string }

func keyOf(group, kind string) groupKind {
	return groupKind{strings.ToLower(strings.TrimSpace(group)), strings.ToLower(strings.TrimSpace(kind))}
}

type namedKind struct {
	kind
	name string
}

// Kinds returns the name of each kind that is checked, as in [Decision.Kind].
func (r *Reviewer) Kinds() (names []string) {
	for _, k := range r.kinds {
		names = append(names, k.name)
	}
	return names
}

// Checks reports whether objects of a kind are checked.
func (r *Reviewer) Checks(apiVersion, kind string) bool { return r.find(apiVersion, kind) != nil }

func (r *Reviewer) find(apiVersion, kind string) *namedKind {
	group, _ := splitAPIVersion(apiVersion)
	return r.kinds[keyOf(group, kind)]
}

// Judge decides the creation of an object or, if old is not nil, its update. An
// update can take two lookups in turn, which share the deadline of ctx.
func (r *Reviewer) Judge(ctx context.Context, object, old *Object) Decision {
	k := r.find(object.APIVersion, object.Kind)
	if k == nil {
		return Decision{Kind: OtherKind, Result: Skipped}
	}
	decision := Decision{Kind: k.name, Result: Skipped}
	if object.get("metadata.deletionTimestamp").set() {
		return decision
	}
	claims := k.claims(object, r.resolver.Distributions())
	if len(claims) > maxClaims {
		decision.Audit.Unchecked = fmt.Sprintf("only the first %d versions in an object are checked", maxClaims)
		decision.add(claims[maxClaims].at, decision.Audit.Unchecked, false)
		claims = claims[:maxClaims]
	}
	cases := r.changed(claims, &k.kind, old)
	if len(cases) == 0 && decision.Findings == nil {
		return decision
	}
	r.hear(ctx, cases)
	waiver := k.waiver(object, old)
	decision.Audit.Waived = waiver
	if r.warnOnly {
		waiver = cmp.Or(waiver, "admission.mode is warn")
	}
	for i := range cases {
		cases[i].decide(&decision, waiver, r.resolver.DeniesUnknown())
	}
	decision.conclude()
	return decision
}

// changed returns a case for each claim that the old object did not make.
func (r *Reviewer) changed(claims []*claim, k *kind, old *Object) []hearing {
	var before []*claim
	if old != nil && len(claims) > 0 {
		before = k.claims(old, r.resolver.Distributions())
	}
	cases := make([]hearing, 0, len(claims))
	for _, c := range claims {
		h := hearing{claim: c}
		if i := slices.IndexFunc(before, func(prior *claim) bool { return prior.key == c.key }); i >= 0 {
			h.prior = before[i]
		}
		if h.prior == nil || !c.same(h.prior) {
			cases = append(cases, h)
		}
	}
	return cases
}

// hear gathers the evidence for all cases at once.
func (r *Reviewer) hear(ctx context.Context, cases []hearing) {
	var others sync.WaitGroup
	for i := range cases {
		if i == len(cases)-1 {
			cases[i].hear(ctx, r.resolver)
		} else {
			others.Go(func() { cases[i].hear(ctx, r.resolver) })
		}
	}
	others.Wait()
}
