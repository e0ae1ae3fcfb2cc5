package registry

import (
	"flag"
	"fmt"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and wins.
	must(m, flag.Set("rapid.seed", "1"))
	must(m, os.Setenv("DOCKER_CONFIG", os.DevNull)) // the user's own logins play no part
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// holds requires a value, or its error, to print with want in it.
func holds[T any](t *testing.T, what string, want string) func(T, error) {
	return func(value T, err error) {
		t.Helper()
		if got := fmt.Sprint(value); err == nil && got != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%.80q: got %s, %v; want %s", what, got, err, want)
		}
	}
}

func TestParseRepository(t *testing.T) {
	for text, want := range map[string]string{
		"Registry.K8s.io/kube-proxy":       "registry.k8s.io/kube-proxy",
		"localhost/a__b/c--d":              "localhost/a__b/c--d",
		"[::1]:5000/app":                   "[::1]:5000/app",
		"nginx":                            "docker.io/library/nginx",
		"harbor/k8s/app":                   "docker.io/harbor/k8s/app",
		"index.docker.io/nginx":            "docker.io/library/nginx",
		"registry-1.docker.io/rancher/k3s": "docker.io/rancher/k3s",

		"":                                   "is not a repository",
		"App":                                "is not a repository",
		"https://m.test/app":                 "has a scheme",
		"user@m.test/app":                    "does not start with a registry host",
		"m.test:port/app":                    "does not start with a registry host",
		"m.test/":                            "invalid path",
		"m.test//app":                        "invalid path",
		"m.test/a/../b":                      "invalid path",
		"m.test/App":                         "invalid path",
		"m.test/app?x":                       "invalid path",
		"m.test/" + strings.Repeat("a", 249): "at most 255 characters",
	} {
		holds[Name](t, text, want)(ParseRepository(text))
	}
}

// Whatever is accepted must reach the registry as the very path that was allowed.
func FuzzParseRepository(f *testing.F) {
	for _, seed := range []string{"nginx", "M.test:5000/a/b", "[::1]/a", "m.test/a/%2e%2e/b", "index.docker.io/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, err := ParseRepository(text)
		if err != nil {
			return
		}
		u, err := url.Parse("https://" + name.String())
		if err != nil || u.Host != name.host || u.EscapedPath() != "/"+name.path || path.Clean(u.Path) != u.Path {
			t.Fatalf("%q gives the URL %v, %v", text, u, err)
		}
		if again, err := ParseRepository(name.String()); again != name {
			t.Fatalf("%q gives %s, and that gives %s, %v", text, name, again, err)
		}
	})
}

func TestSplitReference(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for reference, want := range map[string]string{
		"m.test:5000/app":        "m.test:5000/app latest true",
		"m.test:5000/app:_V1.0-": "m.test:5000/app _V1.0- true",
		"app:v1" + digest:        "app " + digest + " true",
		"app" + digest + "a":     "app " + digest + "a false",
		"app:":                   "app  false",
		"app:.v1":                "app .v1 false",
		"app:v1+k3s1":            "app v1+k3s1 false",
	} {
		repository, tag := SplitReference(reference)
		holds[string](t, reference, want)(fmt.Sprint(repository, " ", tag, " ", ValidTagOrDigest(tag)), nil)
	}
}

func TestPlatforms(t *testing.T) {
	for _, tc := range []struct {
		node, image string
		runs        bool
	}{
		{"linux/arm64", "linux/arm64/v8", true}, {" Linux/AArch64", "linux/arm64/8.0", true}, {"linux/x86_64", "linux/amd64", true},
		{"linux/amd64/v3", "linux/amd64", true}, {"linux/amd64", "linux/amd64/v3", false},
		{"linux/arm", "linux/arm/v6", true}, {"linux/arm/v6", "linux/arm", false},
		{"windows/amd64", "linux/amd64", false}, {"linux/arm64", "linux/amd64", false},
	} {
		if got := must(ParsePlatform(tc.node)).Runs(must(ParsePlatform(tc.image))); got != tc.runs {
			t.Errorf("%s runs %s: got %t", tc.node, tc.image, got)
		}
	}
	for _, text := range []string{"", "arm64", "a/b/c/d", "linux/" + strings.Repeat("a", 64)} {
		holds[Platform](t, text, "is not a platform")(ParsePlatform(text))
	}
}
