package apis

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

func parseAll(t *testing.T, flag string) []Setting {
	t.Helper()
	var settings []Setting
	for text := range strings.FieldsSeq(flag) {
		s, err := ParseSetting(text)
		if err != nil {
			t.Fatal(err)
		}
		settings = append(settings, s)
	}
	return settings
}

func TestCheck(t *testing.T) {
	for name, tc := range map[string]struct {
		minor int
		flag  string
		want  string // "Violation: message" for each finding.
	}{
		"served":           {34, "apps/v1 batch/v1/cronjobs=false apiextensions.k8s.io/v1 apiregistration.k8s.io/v1=1", ""},
		"core":             {34, "v1=true api/v1 /v1/pods /v1/bindings", ""},
		"wildcards":        {34, "api/all=false api/ga=true api/beta=false api/alpha=true api/legacy=false", ""},
		"too early":        {25, "flowcontrol.apiserver.k8s.io/v1beta3", "APIUnknown: kube-apiserver 1.25 does not know flowcontrol.apiserver.k8s.io/v1beta3 and would not start; Kubernetes has it from 1.26; 1.25 has flowcontrol.apiserver.k8s.io/v1beta1, flowcontrol.apiserver.k8s.io/v1beta2"},
		"one release":      {27, "resource.k8s.io/v1alpha1=false", "APIUnknown: kube-apiserver 1.27 does not know resource.k8s.io/v1alpha1 and would not start; Kubernetes has it in 1.26 only; 1.27 has resource.k8s.io/v1alpha2"},
		"too late":         {21, "batch/v2alpha1", "APIUnknown: kube-apiserver 1.21 does not know batch/v2alpha1 and would not start; Kubernetes has it up to 1.20; 1.21 has batch/v1, batch/v1beta1"},
		"no such group":    {34, "apidiscovery.k8s.io/v2", "APIUnknown: kube-apiserver 1.34 does not know apidiscovery.k8s.io/v2 and would not start; remove it, as only this release's built-in APIs can be switched"},
		"capital group":    {34, "Apps/v1", "APIUnknown: kube-apiserver 1.34 does not know Apps/v1 and would not start; write apps/v1"},
		"capital resource": {34, "batch/v1/Job", "APIUnknown: kube-apiserver 1.34 would not start with batch/v1/Job; write the resource as a lower-case plural"},
		"past removal":     {25, "batch/v1beta1", ": kube-apiserver 1.25 accepts batch/v1beta1 but serves nothing from it; 1.25 has batch/v1"},
		"removed resource": {25, "policy/v1beta1/podsecuritypolicies", ": kube-apiserver 1.25 does not serve policy/v1beta1/podsecuritypolicies; Kubernetes serves it up to 1.24; 1.25 has policy/v1"},
		"no such resource": {34, "batch/v1/things=false", ": kube-apiserver 1.34 has no resource things in batch/v1; it has cronjobs, jobs"},
		"skipped resource": {23, "batch/v9/jobs", ": kube-apiserver 1.23 ignores batch/v9/jobs: single resources can be switched from 1.24; before that, switch all of batch/v9"},
		"core resource":    {34, "v1/pods=false", ": kube-apiserver 1.34 applies v1/pods=false to all of v1; for the one resource, write /v1/pods"},
		"bare wildcard":    {34, "api/all", ": kube-apiserver 1.34 needs a value after api/all in --runtime-config; write api/all=true"},
		"wildcard value":   {34, "api/beta=0", "APIUnknown: kube-apiserver 1.34 would not start with api/beta=0; write api/beta=false"},
		"nothing left":     {34, "api/all=false api/legacy", "APIUnknown: kube-apiserver 1.34 would not start with api/all=false alone; add the APIs to keep, such as api/ga=true"},
		"later one counts": {34, "api/all=false api/all=true", ""},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, finding := range Check(1, tc.minor, parseAll(t, tc.flag), nil) {
				got = append(got, string(finding.Violation)+": "+finding.Message)
			}
			if diff := cmp.Diff(strings.Join(got, "\n"), tc.want); diff != "" {
				t.Errorf("findings (-got +want):\n%s", diff)
			}
		})
	}
}

func TestReleasesThatKnowAGroupVersion(t *testing.T) {
	for api, known := range map[string]span{
		"flowcontrol.apiserver.k8s.io/v1beta3":  {26, covered().last},
		"flowcontrol.apiserver.k8s.io/v1alpha1": {covered().first, 28},
		"resource.k8s.io/v1alpha1":              {26, 26},
	} {
		for minor := covered().first; minor <= covered().last; minor++ {
			findings := Check(1, minor, parseAll(t, api), nil)
			refused := len(findings) > 0 && findings[0].Violation == answer.APIUnknown
			if refused == known.has(minor) {
				t.Errorf("%s in 1.%d: refused is %t, want %t", api, minor, refused, !refused)
			}
		}
	}
}

func TestReleasesOutsideTheTableOnlyWarn(t *testing.T) {
	for _, release := range [][2]int{{1, covered().first - 1}, {1, covered().last + 1}, {2, 30}, {0, 0}} {
		findings := Check(release[0], release[1], parseAll(t, "nosuch.k8s.io/v1"), nil)
		if len(findings) != 1 || findings[0].Violation != "" || !strings.Contains(findings[0].Message, "was not checked") {
			t.Errorf("%v: got %v, want one warning", release, findings)
		}
	}
}

func TestRequiredAPIs(t *testing.T) {
	for name, tc := range map[string]struct {
		minor                   int
		required, flag, refused string
	}{
		"the version itself":          {34, "apps/v1", "apps/v1=false", "apps/v1=false"},
		"a resource of it":            {34, "apps/v1", "apps/v1/deployments=false", "apps/v1/deployments=false"},
		"the version of a resource":   {34, "apps/v1/deployments", "apps/v1=0", "apps/v1=0"},
		"another resource":            {34, "apps/v1/deployments", "apps/v1/daemonsets=false", ""},
		"a resource that is not real": {34, "apps/v1", "apps/v1/things=false", ""},
		"resource beats version":      {34, "apps/v1/deployments", "apps/v1/deployments apps/v1=false", ""},
		"one resource is not all":     {34, "apps/v1", "apps/v1/deployments apps/v1=false", "apps/v1=false"},
		"version beats wildcard":      {34, "apps/v1 batch/v1", "apps/v1 batch/v1 api/ga=false", ""},
		"api/ga beats api/all":        {34, "apps/v1", "api/ga=true api/all=false", ""},
		"api/all":                     {34, "apps/v1 v1", "api/all=false api/beta=true", "api/all=false"},
		"another wildcard":            {34, "apps/v1", "api/beta=false api/alpha=false", ""},
		"a required wildcard":         {34, "api/ga", "batch/v1=false resource.k8s.io/v1beta1=false", "batch/v1=false"},
		"core spellings":              {34, "v1", "api/v1=false", "api/v1=false"},
		"v1/x switches all of core":   {34, "v1/secrets", "v1/pods=false", "v1/pods=false"},
		"/v1/x switches one resource": {34, "v1/secrets", "/v1/pods=false", ""},
		"the later entry counts":      {34, "apps/v1", "apps/v1=false apps/v1=true", ""},
		"not served anyway":           {34, "batch/v1beta1", "api/beta=false", ""},
		"skipped before 1.24":         {23, "apps/v1", "apps/v1/deployments=false", ""},
		"beyond the table":            {99, "apps/v1", "apps/v1/deployments=false", "apps/v1/deployments=false"},
	} {
		t.Run(name, func(t *testing.T) {
			var refused []string
			for _, finding := range Check(1, tc.minor, parseAll(t, tc.flag), parseAll(t, tc.required)) {
				if finding.Violation == answer.APIRequired {
					refused = append(refused, finding.Setting.String())
				}
			}
			if got := strings.Join(refused, " "); got != tc.refused {
				t.Errorf("refused %q, want %q", got, tc.refused)
			}
		})
	}
}

func TestRequiredMessageNamesEveryLostAPI(t *testing.T) {
	findings := Check(1, 34, parseAll(t, "api/ga=false"), parseAll(t, "v1 apps/v1/deployments v1"))
	const want = "api/ga=false is not allowed: policy requires v1, apps/v1/deployments; remove it or set it to true"
	if len(findings) != 1 || findings[0].Message != want {
		t.Errorf("got %v, want one finding that says %q", findings, want)
	}
}
