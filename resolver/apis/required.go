package apis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// switchedOff gives one finding for each setting that disables required APIs.
func (f flag) switchedOff(required []Setting) []Finding {
	lost := map[Setting][]string{}
	for _, need := range f.expand(required) {
		name := display(strings.TrimSuffix(need.groupVersion+"/"+need.resource, "/"))
		for _, s := range f.deciders(need) {
			if !s.enabled && !slices.Contains(lost[s], name) {
				lost[s] = append(lost[s], name)
			}
		}
	}
	var findings []Finding
	for _, s := range f.settings {
		if names := lost[s]; names != nil {
			findings = append(findings, Finding{s, answer.APIRequired, fmt.Sprintf(
				"%s is not allowed: policy requires %s; remove it or set it to true", s, strings.Join(names, ", "))})
		}
	}
	return findings
}

// expand replaces wildcards with the group versions that they cover, and leaves
// out what the release cannot serve anyway.
func (f flag) expand(required []Setting) []target {
	var needs []target
	for _, need := range required {
		if !need.isWildcard() {
			needs = append(needs, target{need.groupVersion, need.resource + need.droppedResource()})
			continue
		}
		for _, gv := range table() {
			if need.key == allAPIs || need.key == wildcardFor(gv.name) {
				needs = append(needs, target{groupVersion: gv.name})
			}
		}
	}
	return slices.DeleteFunc(needs, func(need target) bool { return !f.mayServe(need) })
}

func (f flag) mayServe(t target) bool {
	if !Covers(f.major, f.minor) {
		return true
	}
	served := lookup(t.groupVersion).served(f.minor)
	return len(served) > 0 && (t.resource == "" || slices.Contains(served, t.resource))
}

// deciders returns the settings that have the last word on some part of need. In
// kube-apiserver a resource beats its group version, which beats api/ga, api/beta
// or api/alpha, which beat api/all.
func (f flag) deciders(need target) []Setting {
	var found []Setting
	for _, s := range f.settings {
		overlaps := s.groupVersion == need.groupVersion && (need.resource == "" || s.resource == need.resource)
		if s.resource != "" && overlaps && !f.skips(s) && f.mayServe(s.target()) {
			found = append(found, s)
		}
	}
	if need.resource != "" && len(found) > 0 {
		return found
	}
	for _, wider := range []string{need.groupVersion, wildcardFor(need.groupVersion), allAPIs} {
		if s, ok := f.byTarget[target{groupVersion: wider}]; ok {
			return append(found, s)
		}
	}
	return found
}
