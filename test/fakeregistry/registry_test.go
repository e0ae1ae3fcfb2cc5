package fakeregistry

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

type reply struct {
	status int
	header http.Header
	body   string
	err    error
}

func get(t *testing.T, reg *Registry, path, authorization string) reply {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://registry.test"+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Accept", ociTypes.index)
	req.Header.Set("Authorization", authorization)
	resp, err := (&http.Client{Transport: reg}).Do(req)
	if err != nil {
		return reply{err: err}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header, string(body), err}
}

func decode[T any](t *testing.T, r reply) (document T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.body), &document); err != nil {
		t.Fatalf("%+v: %v", r, err)
	}
	return document
}

func TestPaging(t *testing.T) {
	for name, tc := range map[string]struct {
		trait Trait
		want  string
	}{
		"by the book":  {Compose(), "a b|c"},
		"small pages":  {PageSize(1), "a|b|c"},
		"oldest first": {OldestFirst(), "c a|b"},
		"unpaged":      {Unpaged(), "a b c"},
		"no link":      {NoLink(), "a b"},
		"looping":      {IgnoresLast(), "a b|a b|a b|a b"},
		"hidden tag":   {Unlisted("b"), "a c"},
		"lost query":   {RedirectLosesQuery(), "a b c"},
		"front end":    {RegistryK8sIO(""), "a b c"},
		"padded":       {PaddedList(1), "a b c"},
		"endless":      {EndlessList(1), "endless-000000000001|endless-000000000002|endless-000000000003|endless-000000000004"},
	} {
		t.Run(name, func(t *testing.T) {
			reg := New(tc.trait)
			reg.Push("k8s/app", "c", "gone", "a", "b")
			reg.Delete("k8s/app", "gone")
			var pages []string
			for next := "/v2/k8s/app/tags/list?n=2"; next != "" && len(pages) < 4; {
				r := get(t, reg, next, "")
				pages = append(pages, strings.Join(decode[tagList](t, r).Tags, " "))
				next, _, _ = strings.Cut(strings.TrimPrefix(r.header.Get("Link"), "<"), ">")
			}
			if got := strings.Join(pages, "|"); got != tc.want {
				t.Errorf("got pages %q, want %q", got, tc.want)
			}
		})
	}
}

func TestImagesCanBePulled(t *testing.T) {
	reg := New()
	reg.PushImage("app", Index("linux/arm/v7"), "v1")
	fetch := func(kind string, d descriptor) reply {
		r := get(t, reg, "/v2/app/"+kind+"/"+d.Digest, "")
		if digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(r.body))); digest != d.Digest || len(r.body) != d.Size {
			t.Fatalf("got %+v, want what %+v describes", r, d)
		}
		return r
	}
	top := decode[manifest](t, get(t, reg, "/v2/app/manifests/v1", ""))
	child := decode[manifest](t, fetch("manifests", top.Manifests[0]))
	fetch("blobs", child.Layers[0])
	config := decode[imageConfig](t, fetch("blobs", child.Config))
	if want := (platform{"linux", "arm", "v7"}); config.platform != want || top.Manifests[0].Platform != want {
		t.Errorf("got platforms %v and %v, want %v", config.platform, top.Manifests[0].Platform, want)
	}
	if diff := cmp.Diff([]int{reg.Count(), reg.Count(Blob), len(reg.Requests())}, []int{4, 2, 4}); diff != "" {
		t.Errorf("counts (-got +want):\n%s", diff)
	}
}

func TestTokensAreScopedAndExpire(t *testing.T) {
	reg := New(TokenAuth())
	reg.Push("app", "v1")
	const service = "/token?scope=repository:app:pull"
	token := "Bearer " + decode[struct{ Token string }](t, get(t, reg, service, "Basic "+DefaultLogin.Basic())).Token
	got := []int{
		get(t, reg, service, "").status,
		get(t, reg, "/v2/app/manifests/v1", "").status,
		get(t, reg, "/v2/app/manifests/v1", token).status,
		get(t, reg, "/v2/other/manifests/v1", token).status,
	}
	reg.ExpireTokens()
	got = append(got, get(t, reg, "/v2/app/manifests/v1", token).status)
	if diff := cmp.Diff(got, []int{401, 401, 200, 401, 401}); diff != "" {
		t.Errorf("statuses (-got +want):\n%s", diff)
	}
}

func TestFaultsSwitchAtRunTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reg := New()
		for want, fault := range map[error]Trait{syscall.ECONNRESET: Down(), context.DeadlineExceeded: Hang(), nil: Slow(time.Second)} {
			reg.SetFault(fault)
			if r := get(t, reg, "/v2/", ""); !errors.Is(r.err, want) {
				t.Errorf("got %+v, want the error %v", r, want)
			}
		}
		reg.SetFault(Throttle("7"))
		if r := get(t, reg, "/v2/", ""); r.status != http.StatusTooManyRequests || r.header.Get("Retry-After") != "7" {
			t.Errorf("got %+v, want 429 with Retry-After", r)
		}
		reg.Recover()
		if r := get(t, reg, "/v2/", ""); r.status != http.StatusOK {
			t.Errorf("got %+v after recovery, want 200", r)
		}
	})
}

func TestCacheHidesAnOutageAndRemembersTheMiss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		upstream := New()
		upstream.Push("app", "held", "new")
		cache := New(Artifactory(upstream))
		var got []int
		pull := func(tag string) { got = append(got, get(t, cache, "/v2/app/manifests/"+tag, "").status) }
		pull("held")
		upstream.SetFault(Down())
		pull("held")
		pull("new")
		upstream.Recover()
		pull("new")
		time.Sleep(time.Hour)
		pull("new")
		if diff := cmp.Diff(got, []int{200, 200, 404, 404, 200}); diff != "" {
			t.Errorf("statuses (-got +want):\n%s", diff)
		}
	})
}
