package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/distribution"
)

// hearing is a new or changed claim, with the evidence about it.
type hearing struct {
	*claim
	report *resolver.Report
	// err says why there is no report.
	err error
	// prior is the claim before the update. It is looked up only if that could
	// spare the object a denial.
	prior       *claim
	priorReport *resolver.Report
}

func (h *hearing) hear(ctx context.Context, r *resolver.Resolver) {
	if h.placeholder.set() {
		return
	}
	request := h.request
	if h.prior != nil && h.prior.request.Distribution == request.Distribution && h.prior.request.Version != request.Version {
		d := r.Distributions().Get(request.Distribution)
		request.From, request.Kubernetes = ifComparable(d, h.prior.request.Version), ifComparable(d, h.cluster)
	}
	if h.report, h.err = r.Inspect(ctx, &request); h.err == nil && !h.report.Allowed && h.prior != nil && !h.prior.placeholder.set() {
		h.priorReport, _ = r.Inspect(ctx, &h.prior.request) // a claim that cannot be put excuses nothing
	}
}

func ifComparable(d *distribution.Distribution, text string) string {
	if text == "" {
		return ""
	}
	if spelling := d.Read(text); !spelling.Comparable() {
		return ""
	}
	return text
}

// decide adds the claim's findings. A waiver turns denials into warnings.
func (h *hearing) decide(d *Decision, waiver string, denyUnknown bool) {
	refuse := func(at field, message, pardon string) {
		if pardon = cmp.Or(pardon, waiver); pardon == "" {
			d.add(at, message, true)
			return
		}
		d.Audit.Waived = cmp.Or(d.Audit.Waived, pardon)
		d.add(at, message+" (not denied: "+pardon+")", false)
	}
	for _, r := range h.remarks {
		d.add(r.at, r.message, false)
	}
	if h.unreadAPIs.set() {
		d.Audit.Unchecked = fmt.Sprintf("only the first %d API settings are checked", resolver.MaxRepeats)
		d.add(h.unreadAPIs, d.Audit.Unchecked, false)
	}
	switch {
	case h.placeholder.set():
		pardon := ""
		if h.prior != nil && h.prior.placeholder == h.placeholder {
			pardon = inherited
		}
		refuse(h.placeholder, "this is an unfilled placeholder; fill it in first, as with envsubst, helm template or clusterctl generate", pardon)
		return
	case h.err != nil:
		refuse(h.at, h.err.Error(), h.excuse())
		return
	}
	for i := range h.report.Problems {
		p := &h.report.Problems[i]
		if p.Weight == resolver.Doubt {
			d.Audit.Unchecked = cmp.Or(d.Audit.Unchecked, p.Message)
		}
		fields := h.blame(p)
		fields = fields[:min(len(fields), maxFindings)]
		if p.Weight == resolver.Remark || p.Weight == resolver.Doubt && !denyUnknown {
			d.add(fields[0], p.Message, false)
			continue
		}
		pardon := h.pardon(p)
		for _, at := range fields {
			refuse(at, p.Message, pardon)
		}
	}
	for _, warning := range h.report.Warnings {
		if !slices.ContainsFunc(h.report.Problems, func(p resolver.Problem) bool { return p.Message == warning }) {
			d.add(h.at, warning, false)
		}
	}
}

const inherited = "it was so before this update"

// pardon says why a problem is no ground for a denial, if so.
func (h *hearing) pardon(p *resolver.Problem) string {
	if p.Topic == resolver.AboutImages {
		if excuse := h.excuse(); excuse != "" {
			return excuse
		}
	}
	switch {
	case p.Reason == answer.AirGapped && h.request.RegistryField == "":
		return "the object has no field for its registry"
	case p.Topic == resolver.AboutUpgrade && h.mayJump:
		return "the object is labelled to allow it"
	case p.Topic == resolver.AboutUpgrade && !h.priorExists():
		return "the old version is not known to exist"
	case h.inherits(p):
		return inherited
	}
	return ""
}

func (h *hearing) priorExists() bool {
	return h.priorReport != nil && !slices.ContainsFunc(h.priorReport.Problems, func(p resolver.Problem) bool {
		return p.Topic == resolver.AboutImages && p.Subject == "" && p.Weight != resolver.Remark
	})
}

// inherits reports whether the object had the problem before the update.
func (h *hearing) inherits(p *resolver.Problem) bool {
	if h.priorReport == nil {
		return false
	}
	if p.Topic == resolver.AboutImages {
		isNew := func(reference string) bool {
			return !slices.ContainsFunc(h.priorReport.Images, func(i answer.Image) bool { return i.Reference == reference })
		}
		return !slices.ContainsFunc(p.References, isNew) && h.prior.excuse() == ""
	}
	if p.Topic == resolver.AboutVersion && h.prior.request.Version != h.request.Version || len(h.blame(p)) > len(h.prior.blame(p)) {
		return false
	}
	return slices.ContainsFunc(h.priorReport.Problems, func(old resolver.Problem) bool {
		return old.Topic == p.Topic && old.Subject == p.Subject && old.Reason == p.Reason
	})
}
