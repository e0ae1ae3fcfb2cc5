// Package apis judges kube-apiserver's --runtime-config flag for a Kubernetes
// release: whether the server would start, whether each entry has any effect, and
// whether a required API ends up switched off.
//
// It does no I/O, and is safe for concurrent use. Its table is generated from the
// source of each minor release of Kubernetes' API modules.
package apis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// perResourceSince is the first minor that honours group/version/resource keys
// in every group. Earlier ones skip them outside extensions/v1beta1.
const perResourceSince = 24

// Finding is something wrong with one setting.
type Finding struct {
	Setting Setting
	// Violation is [answer.APIUnknown] or [answer.APIRequired], or empty for a warning.
	Violation answer.Reason
	// Message is one line.
	Message string
}

// Check judges settings together, as one flag given to kube-apiserver
// major.minor. Of two settings for one key, the later counts. The APIs in
// required may not be switched off; their own values are ignored.
//
// For a release outside the table Check warns and never reports
// [answer.APIUnknown]. Required APIs are policy, and hold for every release.
func Check(major, minor int, settings, required []Setting) []Finding {
	f := newFlag(major, minor, settings)
	var findings []Finding
	for _, s := range f.settings {
		if violation, message := f.judge(s); message != "" {
			findings = append(findings, Finding{s, violation, message})
		}
	}
	return append(findings, f.switchedOff(required)...)
}

// flag is the whole of --runtime-config for one release.
type flag struct {
	major, minor int
	settings     []Setting // Those that count, in the order given.
	byTarget     map[target]Setting
}

// target is what a setting switches, however it is spelled.
type target struct{ groupVersion, resource string }

func (s Setting) target() target { return target{s.groupVersion, s.resource} }

func newFlag(major, minor int, settings []Setting) flag {
	f := flag{major: major, minor: minor, byTarget: make(map[target]Setting, len(settings))}
	for _, s := range slices.Backward(settings) {
		if _, overridden := f.byTarget[s.target()]; !overridden && s.key != legacyAPIs {
			f.byTarget[s.target()] = s
			f.settings = append(f.settings, s)
		}
	}
	slices.Reverse(f.settings)
	return f
}

// Covers reports whether the table knows the APIs of a release.
func Covers(major, minor int) bool { return major == 1 && covered().has(minor) }

func (f flag) server() string { return fmt.Sprintf("kube-apiserver %d.%d", f.major, f.minor) }

// skips reports whether the release passes over a setting for a resource.
func (f flag) skips(s Setting) bool {
	return s.resource != "" && f.major == 1 && f.minor < perResourceSince && s.groupVersion != "extensions/v1beta1"
}

// judge returns an empty message for a setting that does what it says.
func (f flag) judge(s Setting) (violation answer.Reason, message string) {
	gv := lookup(s.groupVersion)
	switch {
	case !Covers(f.major, f.minor):
		return "", fmt.Sprintf("%s was not checked for %s: the API table runs %s", s.key, f.server(), covered())
	case s.isWildcard():
		return f.judgeWildcard(s)
	case f.skips(s) && len(siblings(s.groupVersion, f.minor)) > 0:
		return "", fmt.Sprintf("%s ignores %s: single resources can be switched from 1.%d; before that, switch all of %s",
			f.server(), s.key, perResourceSince, display(s.groupVersion))
	case !gv.has(f.minor):
		return answer.APIUnknown, f.unknownVersion(s, gv)
	case s.resource != strings.ToLower(s.resource) && f.minor >= perResourceSince:
		return answer.APIUnknown, fmt.Sprintf("%s would not start with %s; write the resource as a lower-case plural", f.server(), s.key)
	case s.droppedResource() != "":
		return "", fmt.Sprintf("%s applies %s to all of v1; for the one resource, write /v1/%s", f.server(), s, s.droppedResource())
	default:
		return "", f.unserved(s, gv)
	}
}

func (f flag) judgeWildcard(s Setting) (violation answer.Reason, message string) {
	switch {
	case s.value == "":
		// A question may leave out any value, so this need not be the flag's own spelling.
		return "", fmt.Sprintf("%s needs a value after %s in --runtime-config; write %[2]s=true", f.server(), s.key)
	case s.value != "true" && s.value != "false":
		return answer.APIUnknown, fmt.Sprintf("%s would not start with %s; write %s=%t", f.server(), s, s.key, s.enabled)
	case s.key == allAPIs && !s.enabled && len(f.settings) == 1:
		return answer.APIUnknown, fmt.Sprintf("%s would not start with %s alone; add the APIs to keep, such as api/ga=true", f.server(), s)
	default:
		return "", ""
	}
}

func (f flag) unknownVersion(s Setting, gv groupVersion) string {
	message := fmt.Sprintf("%s does not know %s and would not start", f.server(), s.groupVersion)
	if lower := strings.ToLower(s.key); lookup(strings.ToLower(s.groupVersion)).has(f.minor) {
		return message + "; write " + lower
	}
	if gv.name != "" {
		message += "; Kubernetes has it " + gv.String()
	}
	if advice := f.alternatives(s); advice != "" {
		return message + advice
	}
	return message + "; remove it, as only this release's built-in APIs can be switched"
}

// unserved describes a setting that the server accepts to no effect, if s is one.
func (f flag) unserved(s Setting, gv groupVersion) string {
	served, resource := gv.served(f.minor), gv.resource(s.resource)
	switch {
	case resource.name != "" && !resource.has(f.minor):
		return fmt.Sprintf("%s does not serve %s; Kubernetes serves it %s%s", f.server(), s.key, resource.span, f.alternatives(s))
	case len(served) == 0:
		return fmt.Sprintf("%s accepts %s but serves nothing from it%s", f.server(), s.groupVersion, f.alternatives(s))
	case s.resource != "" && resource.name == "":
		return fmt.Sprintf("%s has no resource %s in %s; it has %s", f.server(), s.resource, display(gv.name), strings.Join(served, ", "))
	default:
		return ""
	}
}

// alternatives names the versions of a setting's group that the release serves.
func (f flag) alternatives(s Setting) string {
	var names []string
	for _, gv := range siblings(s.groupVersion, f.minor) {
		if gv.name != s.groupVersion && len(gv.served(f.minor)) > 0 {
			names = append(names, display(gv.name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("; 1.%d has %s", f.minor, strings.Join(names, ", "))
}
