package registry

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func parseConfig(text string) Config {
	config := Config{}
	return must(config, yaml.Unmarshal([]byte(text), &config))
}

func writeFile(t *testing.T, name, text string) string {
	file := filepath.Join(t.TempDir(), name)
	return must(file, os.WriteFile(file, []byte(text), 0o700))
}

func TestConfigErrors(t *testing.T) {
	for text, want := range map[string]string{
		"http://m.test: {}":                        `registries["http://m.test"]: a key has no scheme; write host or host/path, and set plainHTTP: true`,
		"harbor: {}":                               `registries["harbor"]: "harbor" does not start with a registry host`,
		"{M.test/: {}, m.test: {}}":                `registries["m.test"]: it is the same prefix as "M.test/"`,
		"m.test: {mirrors: [a.test, https://b.t]}": `registries["m.test"].mirrors[1]: "https://b.t" has a scheme`,
		"m.test: {fallback: false}":                ".fallback: false leaves nothing to ask",
		"m.test: {certFile: a}":                    ".certFile: a client certificate needs both",
		"m.test: {plainHTTP: true, caFile: a}":     ".plainHTTP: caFile and certFile need TLS",
		"m.test: {requestsPerSecond: -1}":          ".requestsPerSecond: write a rate above zero",
		"m.test: {requestsPerSecond: .nan}":        ".requestsPerSecond: write a rate above zero",
		"m.test: {concurrency: 3}":                 ".concurrency: write 4 or more",
		"m.test: {auth: {username: a}}":            ".auth: set username and passwordFile together",
		"m.test: {auth: {helper: /bin/a}}":         ".auth.helper: write the NAME",

		"m.test: {auth: {helper: a, anonymous: true}}":              ".auth: set only one of",
		"m.test: {auth: {helper: a, dockerConfigFile: b}}":          ".auth: set only one of",
		"m.test: {mirrors: [" + strings.Repeat("a.test,", 9) + "]}": ".mirrors: there are 9; list at most 8",
	} {
		holds[*Client](t, text, want)(New(parseConfig(text), Options{}))
	}
}

func TestCheckFiles(t *testing.T) {
	junk := writeFile(t, "junk", "a secret")
	for settings, want := range map[string]string{
		"caFile: /nonexistent":                            "no such file or directory; fix caFile",
		"caFile: " + junk:                                 "caFile holds no PEM certificate",
		"certFile: " + junk + ", keyFile: " + junk:        "certFile and keyFile: ",
		"auth: {dockerConfigFile: " + junk + "}":          junk + " is not a Docker configuration in JSON; mount the secret",
		"auth: {username: a, passwordFile: /nonexistent}": `registries["m.test"].auth: open /nonexistent`,
		"auth: {username: a, passwordFile: " + junk + "}": "readable",
	} {
		holds[string](t, settings, want)("readable", must(New(parseConfig("m.test: {"+settings+"}"), Options{})).CheckFiles(t.Context()))
	}
}

func TestEndpoints(t *testing.T) {
	client := must(New(parseConfig(`
docker.io: {mirrors: [m.test/hub, plain.test]}
ghcr.io/acme: {mirrors: [m.test/acme], fallback: false}
ghcr.io/acme/own: {}
plain.test: {plainHTTP: true}`), Options{}))
	for repository, want := range map[string]string{
		"nginx":                "true https://m.test/v2/hub/library/nginx?ns=docker.io http://plain.test/v2/library/nginx?ns=docker.io https://registry-1.docker.io/v2/library/nginx",
		"ghcr.io/acme/app":     "true https://m.test/v2/acme/app?ns=ghcr.io",
		"ghcr.io/acme/own/app": "true https://ghcr.io/v2/acme/own/app",
		"ghcr.io/acme2/app":    "false https://ghcr.io/v2/acme2/app",
	} {
		name := must(ParseRepository(repository))
		got := []string{fmt.Sprint(client.Covers(name))}
		for _, e := range client.Endpoints(name) {
			got = append(got, e.url("", nil).String())
		}
		holds[string](t, repository, want)(strings.Join(got, " "), nil)
	}
}

func TestPlace(t *testing.T) {
	config := parseConfig("m.test: {caFile: ca.pem, auth: {helper: a}}")
	placed, prefix, err := config.Place(" http://M.test/k8s/")
	if want := (Settings{PlainHTTP: true, Auth: Auth{Helper: "a"}}); err != nil || prefix != "m.test/k8s" || fmt.Sprint(placed[prefix]) != fmt.Sprint(want) || len(config) != 1 {
		t.Errorf("got %+v at %q, %v; want %+v in a copy", placed, prefix, err, want)
	}
	if placed, prefix, err = config.Place("https://m.test/k8s"); err != nil || prefix != "m.test/k8s" || len(placed) != 1 {
		t.Errorf("got %+v at %q, %v; want no new key", placed, prefix, err)
	}
}

func TestAnonymousIgnoresTheUsersConfig(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", filepath.Dir(writeFile(t, "config.json", "broken")))
	for auth, want := range map[Auth]string{{}: "is not a Docker configuration", {Anonymous: true}: "true"} {
		login, err := auth.credentials(t.Context(), must(ParseRepository("m.test/app")))
		holds[bool](t, "anonymous", want)(login == anonymous, err)
	}
}

func TestDockerConfig(t *testing.T) {
	helper := writeFile(t, "docker-credential-test", `#!/bin/sh
read -r server
case $server in
none.test) echo credentials not found in native keychain; exit 1;;
broken.test) echo a secret; exit 1;;
token.test) echo '{"Username":"<token>","Secret":"identity"}';;
*) echo "{\"Username\":\"u\",\"Secret\":\"helper for $server\"}";;
esac`)
	t.Setenv("PATH", filepath.Dir(helper))
	file := writeFile(t, "config.json", strings.NewReplacer("<", `{"username":"u","password":"`, ">", `"}`).Replace(`{
		"auths": {"https://index.docker.io/v1/": <hub>, "m.test": <host>, "m.test/team": <team>, "m.test:5000": <port>,
			"*.pkg.test": <wildcard>, "eu.pkg.test": <exact>, "token.test": {}, "broken.test": {}},
		"credHelpers": {"ecr.test": "test", "absent.test": "absent"}, "credsStore": "test"}`))
	for repository, want := range map[string]string{
		"nginx": "hub", "m.test/app": "host", "m.test/team/app": "team", "m.test/teams/app": "host", "m.test:5000/team/app": "port",
		"us.pkg.test/app": "wildcard", "eu.pkg.test/app": "exact", "a.b.pkg.test/app": "helper for a.b.pkg.test",
		"ecr.test/app": "helper for ecr.test", "token.test/app": "identity",
		"none.test/app":   "the configured source has none for this repository",
		"broken.test/app": "docker-credential-test failed: exit status 1",
		"absent.test/app": "docker-credential-absent is not on PATH",
	} {
		login, err := Auth{DockerConfigFile: file}.credentials(t.Context(), must(ParseRepository(repository)))
		holds[string](t, repository, want)(login.Password+login.IdentityToken, err)
	}
}
