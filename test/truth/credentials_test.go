package truth_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

var otherLogin = fake.Login{Username: fake.DefaultLogin.Username, Password: "another-password"}

func dockerConfig(key string, login fake.Login) string {
	return fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, key, login.Basic())
}

func pullSecret(file string) string { return "auth: {" + field("dockerConfigFile", file) + "}" }

// helperPath installs docker-credential-test, and returns a PATH variable that finds it.
func helperPath(t *testing.T, script string) string {
	t.Helper()
	file := service.WriteFile(t, "docker-credential-test", "#!/bin/sh\n"+script+"\n")
	if err := os.Chmod(file, 0o700); err != nil {
		t.Fatal(err)
	}
	return "PATH=" + filepath.Dir(file) + string(filepath.ListSeparator) + os.Getenv("PATH")
}

func TestSourcesOfCredentials(t *testing.T) {
	t.Parallel()
	for scheme, auth := range map[string]fake.Trait{"basic": fake.BasicAuth(), "token": fake.TokenAuth()} {
		ca, login := pki.NewCA(t), fake.DefaultLogin
		h := newTLSHost(t, ca.Issue(t).TLS(), auth)
		helper := helperPath(t, fmt.Sprintf(`read -r host; [ "$1 $host" = "get %s" ] && echo '{"Username":%q,"Secret":%q}'`,
			h.address, login.Username, login.Password))
		usersConfig := func(text string) string {
			return "DOCKER_CONFIG=" + filepath.Dir(service.WriteFile(t, "config.json", text))
		}
		secret := func(text string) string { return pullSecret(service.WriteFile(t, ".dockerconfigjson", text)) }

		for name, tc := range map[string]struct {
			setting string
			env     []string
		}{
			"user's Docker config": {"", []string{usersConfig(dockerConfig(h.address, login))}},
			"user's credHelpers":   {"", []string{helper, usersConfig(fmt.Sprintf(`{"credHelpers":{%q:"test"}}`, h.address))}},
			"user's credsStore":    {"", []string{helper, usersConfig(`{"credsStore":"test"}`)}},
			"named helper":         {"auth: {helper: test}", []string{helper}},
			"password file":        {signIn(t), []string{usersConfig(dockerConfig(h.address, otherLogin))}},
			"password with CRLF":   {passwordAuth(service.WriteFile(t, "password", login.Password+"\r\n")), nil},
			"pull secret":          {secret(dockerConfig(h.address, login)), nil},
			"pull secret with URL": {secret(dockerConfig("https://"+h.address+"/v1/", login)), nil},
			"pull secret with BOM": {secret("\ufeff" + dockerConfig(h.address, login) + "\r\n"), nil},
			"pull secret in words": {secret(fmt.Sprintf(`{"auths":{%q:{"username":%q,"password":%q}}}`, h.address, login.Username, login.Password)), nil},
			"longest path": {secret(fmt.Sprintf(`{"auths":{"%[1]s":{"auth":%[2]q},"%[1]s/k8s":{"auth":%[3]q},"%[1]s/k8s/kube":{"auth":%[2]q}}}`,
				h.address, otherLogin.Basic(), login.Basic())), nil},
		} {
			t.Run(scheme+"/"+name, func(t *testing.T) {
				t.Parallel()
				s := start(t, patient+config(entry(h.address, field("caFile", ca.CertFile), tc.setting), h.prefix()), tc.env...)
				s.Expect(t, askPresent, answer.Found)
				s.Expect(t, askAbsent, answer.VersionNotFound)
			})
		}
	}
}

func TestLongestKeyConfigures(t *testing.T) {
	t.Parallel()
	h := newHost(t, fake.TokenAuth())
	h.Push("k8s-other/app", "v1")
	wrong := passwordAuth(service.WriteFile(t, "password", otherLogin.Password))
	s := start(t, patient+config(h.plain(wrong)+entry(h.prefix(), "plainHTTP: true", signIn(t)), h.prefix()))
	s.Expect(t, "image="+h.address+"/k8s-other/app:v1", answer.Unauthorized)
	s.Expect(t, askPresent, answer.Found)
}

func TestAnotherPathsLoginIsNotSent(t *testing.T) {
	t.Parallel()
	h := newHost(t, fake.BasicAuth())
	file := service.WriteFile(t, "config.json", dockerConfig(h.address+"/team-b", fake.DefaultLogin))
	start(t, patient+config(h.plain(), h.prefix()), "DOCKER_CONFIG="+filepath.Dir(file)).Expect(t, askPresent, answer.Unauthorized)
	wantNoCredentials(t, h)
}

func TestRotationNeedsNoRestart(t *testing.T) {
	t.Parallel()
	for scheme, auth := range map[string]fake.Trait{"basic": fake.BasicAuth(), "token": fake.TokenAuth()} {
		for source, tc := range map[string]struct {
			setting func(file string) string
			text    func(key string, login fake.Login) string
		}{
			"password file": {passwordAuth, func(_ string, login fake.Login) string { return login.Password }},
			"pull secret":   {pullSecret, dockerConfig},
		} {
			t.Run(scheme+"/"+source, func(t *testing.T) {
				t.Parallel()
				h := newHost(t, auth)
				file := service.WriteFile(t, "secret", tc.text(h.address, fake.DefaultLogin))
				s := serve(t, h, tc.setting(file))
				s.Expect(t, "version=v1.33.91", answer.VersionNotFound)

				h.ExpireTokens()
				s.Expect(t, "version=v1.33.92", answer.VersionNotFound)

				h.SetLogin(otherLogin)
				s.Expect(t, "version=v1.33.93", answer.Unauthorized)
				service.Replace(t, file, tc.text(h.address, otherLogin))
				s.Await(t, "version=v1.33.93", service.Fresh(answer.VersionNotFound))
			})
		}
	}
}

func TestRegistryThatStartsToWantALogin(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	s := serve(t, h, signIn(t))
	s.Expect(t, askAbsent, answer.VersionNotFound)
	h.SetFault(fake.TokenAuth())
	s.Await(t, "version=v1.33.91", service.Fresh(answer.VersionNotFound))
}

// The registry here is open, so going on without the credentials would succeed.
func TestUnreadableCredentialsAreNotAnonymousAccess(t *testing.T) {
	t.Parallel()
	nowhere := filepath.Join(t.TempDir(), "nowhere")
	failingHelper := helperPath(t, "echo "+fake.DefaultLogin.Password+"; exit 1")
	for name, setting := range map[string]string{
		"no password file":    passwordAuth(nowhere),
		"empty password file": passwordAuth(service.WriteFile(t, "password", "\n")),
		"no pull secret":      pullSecret(nowhere),
		"broken pull secret":  pullSecret(service.WriteFile(t, "secret", fake.DefaultLogin.Password)),
		"no such helper":      "auth: {helper: nosuch}",
		"failing helper":      "auth: {helper: test}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			got := service.Run(t, service.Options{
				Args: []string{"check", present}, Config: config(h.plain(setting), h.prefix()), Env: []string{failingHelper},
			})
			if got.Status != exitUsage && got.Status != exitUnknown {
				t.Errorf("got %+v, want a configuration error or unknown", got)
			}
			refuteSecrets(t, "the output", got.Stdout+got.Stderr)
			wantNoRequests(t, h, fake.List, fake.Manifest)
		})
	}
}

func TestCredentialsNeverTravelInClearUnasked(t *testing.T) {
	t.Parallel()
	ca := pki.NewCA(t)
	for name, lure := range map[string]func(plain host) fake.Trait{
		"redirect": func(plain host) fake.Trait {
			return fake.Compose(fake.BasicAuth(), fake.RedirectTo("http://"+plain.address))
		},
		"token realm": func(plain host) fake.Trait {
			return fake.Answer(func(w http.ResponseWriter, _ *fake.Request) {
				w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+byName(plain)+`/token",service="fake"`)
				w.WriteHeader(http.StatusUnauthorized)
			})
		},
		"token redirect": func(plain host) fake.Trait { return tokenService(fake.RedirectTo("http://" + plain.address)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain := newHost(t, fake.TokenAuth())
			h := newTLSHost(t, ca.Issue(t).TLS(), lure(plain))
			s := start(t, patient+config(entry(h.address, field("caFile", ca.CertFile), signIn(t)), h.prefix()))
			if got := s.Check(t, askPresent); got.Verdict != answer.Unknown || h.Count() == 0 {
				t.Errorf("got %s after %d requests, want unknown after some", got.Verdict, h.Count())
			}
			wantNoCredentials(t, plain)
		})
	}
	t.Run("plain port", func(t *testing.T) {
		t.Parallel()
		h := newHost(t, fake.BasicAuth())
		got := start(t, patient+config(entry(h.address, signIn(t)), h.prefix())).Expect(t, askPresent, answer.TLSError)
		wantIn(t, got.Message, "plainHTTP")
		wantNoRequests(t, h)
	})
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	t.Parallel()
	ca := pki.NewCA(t)
	for scheme, auth := range map[string]fake.Trait{"basic": fake.BasicAuth(), "token": fake.TokenAuth()} {
		for name, lure := range map[string]func(other host) fake.Trait{
			"redirect to a name": func(other host) fake.Trait { return fake.On(fake.Manifest, fake.RedirectTo("https://"+byName(other))) },
			"redirect to a port": func(other host) fake.Trait { return fake.On(fake.Manifest, fake.RedirectTo("https://"+other.address)) },
			"redirect to a challenge": func(other host) fake.Trait {
				other.SetFault(auth)
				return fake.On(fake.Manifest, fake.RedirectTo("https://"+byName(other)))
			},
			"next page": func(other host) fake.Trait { return fake.LinkTo("https://" + byName(other)) },
		} {
			t.Run(scheme+"/"+name, func(t *testing.T) {
				t.Parallel()
				other := newTLSHost(t, ca.Issue(t).TLS())
				h := newTLSHost(t, ca.Issue(t).TLS(), auth, lure(other))
				release(h.Registry, versions(olderReleases)...)
				s := start(t, patient+config(entry(h.address, field("caFile", ca.CertFile), signIn(t)), h.prefix()))
				if got := s.Versions(t, ""); got.Verdict != answer.Exists {
					t.Errorf("versions: got %s, want a list", got.Message)
				}
				s.Check(t, askAbsent)
				wantNoCredentials(t, other)
			})
		}
	}
}
