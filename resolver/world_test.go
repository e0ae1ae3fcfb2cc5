package resolver_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/zap"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

const (
	public = "registry.k8s.io"
	// norOthers ends a message about all four images of a release.
	norOthers = " (nor are kube-controller-manager, kube-scheduler and kube-proxy)"
	asOthers  = " (as are kube-controller-manager, kube-scheduler and kube-proxy)"
)

var components = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"}

// network carries requests to fake registries in memory, by host.
type network map[string]*fake.Registry

func (n network) RoundTrip(request *http.Request) (*http.Response, error) {
	if reg := n[strings.TrimPrefix(request.URL.Host, "registry-1.")]; reg != nil {
		return reg.RoundTrip(request)
	}
	panic("the resolver asked " + request.URL.Host + ", which it has no business with")
}

// release pushes tags to the four images of Kubernetes.
func release(reg *fake.Registry, tags ...string) *fake.Registry {
	for _, component := range components {
		reg.Push(component, tags...)
	}
	return reg
}

func withdraw(reg *fake.Registry, tags ...string) {
	for _, component := range components {
		reg.Delete(component, tags...)
	}
}

// holding returns a registry with one repository.
func holding(repository string, tags ...string) *fake.Registry {
	reg := fake.New()
	reg.Push(repository, tags...)
	return reg
}

// sample has no v1.29, and its v1.31.2 lacks kube-scheduler.
func sample(traits ...fake.Trait) *fake.Registry {
	reg := release(fake.New(traits...), "v1.25.0", "v1.25.9", "v1.25.16", "v1.25.17-rc.0", "v1.26.0", "v1.26.15", "v1.27.3",
		"v1.28.0", "v1.28.1", "v1.30.0", "v1.31.0", "v1.31.1", "v1.31.2", "v1.32.0-rc.1", "v1.26.8_vmware.1",
		"v1.99.0-amd64", "sha256-0123abcd.sig", "20240101")
	reg.Delete("kube-scheduler", "v1.31.2")
	return reg
}

// world is a resolver in front of fake registries.
type world struct {
	*resolver.Resolver
	t tester
}

// tester is what tests, benchmarks and rapid's checks have in common.
type tester interface {
	rapid.TB
	Context() context.Context
}

// newWorld takes the text of a configuration file.
func newWorld(t tester, text string, hosts network) world {
	t.Helper()
	file := struct {
		resolver.Config `yaml:",inline"`
		Registries      registry.Config
		Admission       yaml.Node
	}{Config: resolver.DefaultConfig()}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil && text != "" {
		t.Fatal(err)
	}
	client := must(registry.New(file.Registries, registry.Options{Transport: hosts}))
	return world{must(resolver.New(file.Config, resolver.Options{
		Client: client, Store: evidence.NewStore(t.Context(), zap.NewNop()),
		PublicImages: []string{public + "/kas-network-proxy/proxy-server"},
	})), t}
}

// bubble runs a test on a fake clock.
func bubble(t *testing.T, config string, hosts network, test func(world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t, config, hosts)) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// decode reads a question from a query string.
func decode[Q any, P interface {
	*Q
	Params() answer.Params
}](query string) *Q {
	question := new(Q)
	return must(question, P(question).Params().Decode(query))
}

func (w world) check(query string) *answer.Answer {
	return must(w.Check(w.t.Context(), decode[answer.Question](query)))
}

func (w world) resolve(query string) *answer.Answer {
	return must(w.Resolve(w.t.Context(), decode[answer.Question](query)))
}

func (w world) versions(query string) *answer.Versions {
	return must(w.Versions(w.t.Context(), decode[answer.VersionsQuestion](query)))
}

func (w world) plan(query string) *answer.Plan {
	return must(w.Plan(w.t.Context(), decode[answer.PlanQuestion](query)))
}

// brief writes an answer as "verdict Reason [stale] [Violation...] [-> suggestion...]".
func brief(a *answer.Answer) string {
	words := []string{string(a.Verdict), string(a.Reason)}
	if a.Stale {
		words = append(words, "stale")
	}
	for _, violation := range a.Violations {
		words = append(words, string(violation.Reason))
	}
	if len(a.Suggestions) > 0 {
		words = append(append(words, "->"), a.Suggestions...)
	}
	return strings.Join(words, " ")
}

// row is a query, its brief answer and, unless that is empty, its whole message.
type row struct{ query, brief, message string }

func (w world) expect(rows ...row) {
	w.t.Helper()
	for _, r := range rows {
		w.hold(w.check(r.query), r)
	}
}

func (w world) hold(got *answer.Answer, want row) {
	w.t.Helper()
	if brief(got) != want.brief || want.message != "" && got.Message != want.message {
		w.t.Errorf("%s:\n got %s: %s\nwant %s: %s", want.query, brief(got), got.Message, want.brief, want.message)
	}
	if allowed := got.Outcome() == answer.OK || got.Outcome() == answer.Undecided && !w.DeniesUnknown() && len(got.Images) > 0; got.Allowed != allowed {
		w.t.Errorf("%s: got allowed %t for %s", want.query, got.Allowed, brief(got))
	}
}

// equal compares a value, as it prints, with text.
func equal[T any](t tester, what string, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}
