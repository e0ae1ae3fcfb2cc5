package truth_test

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestDoctor(t *testing.T) {
	t.Parallel()
	ca := pki.NewCA(t)
	trust, mutual := field("caFile", ca.CertFile), ca.Issue(t).TLS()
	mutual.ClientAuth, mutual.ClientCAs, mutual.MaxVersion = tls.RequireAndVerifyClientCert, ca.Pool(), tls.VersionTLS12
	secure := func(server *tls.Config, trait fake.Trait, settings ...string) string {
		h := newTLSHost(t, server, trait)
		return config(entry(h.address, settings...), h.prefix())
	}
	plain := func(trait fake.Trait, settings ...string) string {
		h := newHost(t, trait)
		return config(h.plain(settings...), h.prefix())
	}
	healthy, open, cache, private := fake.Compose(), newHost(t), newHost(t), newHost(t, fake.TokenAuth())
	google := newHost(t, fake.ArtifactRegistry())
	wrongLogin := passwordAuth(service.WriteFile(t, "password", otherLogin.Password))
	everything := fake.On(fake.Manifest, fake.Reply(http.StatusOK, "application/json", `{"schemaVersion":2,"manifests":[]}`))

	// Each case gives the steps that are not ok, and a part of the fix.
	for name, tc := range map[string]struct{ config, steps, fix string }{
		"healthy":                {secure(ca.Issue(t).TLS(), fake.TokenAuth(), trust, signIn(t)), "", ""},
		"no reply":               {plain(fake.Down()), "failed reply, failed miss", "gives no HTTP reply"},
		"unknown authority":      {secure(ca.Issue(t).TLS(), healthy), "failed tls, failed miss", "set caFile under registries["},
		"another name":           {secure(ca.Issue(t, "other.test").TLS(), healthy, trust), "failed tls, failed miss", "for another name"},
		"wants a client":         {secure(mutual, healthy, trust), "failed tls, failed miss", "set certFile and keyFile"},
		"plain port":             {secure(nil, healthy), "failed tls, failed miss", "set plainHTTP: true"},
		"TLS port":               {secure(ca.Issue(t).TLS(), healthy, "plainHTTP: true"), "warning list, failed manifest, failed miss", "remove plainHTTP"},
		"no login":               {plain(fake.BasicAuth()), "failed auth, failed miss", "set auth under"},
		"wrong login":            {plain(fake.TokenAuth(), wrongLogin), "failed auth, failed miss", "a login that may pull"},
		"no helper":              {plain(healthy, "auth: {helper: nosuch}"), "failed auth, failed miss", "install the helper"},
		"token service":          {plain(tokenService(fake.Down())), "failed auth, failed miss", "its token service"},
		"may not list":           {plain(fake.ECR(), signIn(t)), "warning list, warning release", "let the login list tags"},
		"login page":             {plain(fake.LoginPage()), "warning list, failed manifest, failed miss", "a login page"},
		"serves any tag":         {plain(everything), "failed manifest, failed miss", "answers in the registry's place"},
		"wrong path":             {config(open.plain(), open.address+"/k9s"), "warning list, failed miss", "check the path"},
		"empty lists":            {config(google.plain(), google.address+"/k9s"), "warning list, failed release", "check the path"},
		"cache alone":            {config(cache.plain("pullThrough: true"), cache.prefix()), "failed miss", "set the distribution's upstream"},
		"cache and upstream":     {config(cache.plain("pullThrough: true")+open.plain(), cache.prefix(), field("upstream", open.prefix())), "", ""},
		"spare key":              {config(open.plain()+private.plain(signIn(t)), open.prefix()), "skipped list", ""},
		"spare key, wrong login": {config(open.plain()+private.plain(wrongLogin), open.prefix()), "failed auth, skipped list", "a login that may pull"},
		"air-gapped, no mirror":  {"airGapped: true", "failed miss", "--distribution"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := service.Run(t, service.Options{Args: []string{"doctor", "-o", "json"}, Config: tc.config})
			var got answer.Diagnosis
			if err := json.Unmarshal([]byte(result.Stdout), &got); err != nil {
				t.Fatalf("got %+v: %v", result, err)
			}
			steps, fix := complaints(got)
			healthy := !strings.Contains(tc.steps, "failed")
			if steps != tc.steps || !strings.Contains(fix, tc.fix) || got.Healthy != healthy || (result.Status == exitOK) != healthy {
				t.Errorf("got %q with the fix %q and the status %d, want %q and %q", steps, fix, result.Status, tc.steps, tc.fix)
			}
			refuteSecrets(t, "the output", result.Stdout+result.Stderr)
		})
	}
}

// complaints names the steps that are not ok, once each, and gives the fix of the
// first failure or else of the first warning.
func complaints(d answer.Diagnosis) (steps, fix string) {
	var names []string
	fixes := map[answer.Result]string{}
	for _, section := range d.Sections {
		for _, step := range section.Steps {
			if name := fmt.Sprint(step.Result, " ", step.Name); step.Result != answer.Passed && !slices.Contains(names, name) {
				names, fixes[step.Result] = append(names, name), cmp.Or(fixes[step.Result], step.Fix)
			}
		}
	}
	return strings.Join(names, ", "), cmp.Or(fixes[answer.Failed], fixes[answer.Warned])
}

func TestDoctorExaminesWhatItIsGiven(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.Push("team/app", "stable")
	h.Push("rancher/k3s", "v1.33.4-k3s1")
	for args, want := range map[string]string{
		h.address + "/team/app":                      "team/app denies an invented tag, and serves stable",
		"--distribution k3s --registry " + h.address: "v1.33.4+k3s1 is the newest usable version",
		h.address + "/team/none":                     "which has no such repository\n                         fix: every version would be refused",
		"--distribution k4s":                         `unknown distribution "k4s"`,
	} {
		got := service.Run(t, service.Options{Args: strings.Fields("doctor " + args), Config: "registries:\n" + h.plain()})
		wantIn(t, got.Stdout+got.Stderr, want)
	}
}
