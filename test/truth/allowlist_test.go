package truth_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestAllowList(t *testing.T) {
	t.Parallel()
	h, stranger := newHost(t), newHost(t)
	for _, repository := range []string{"k8s/pause", "k8s-private/app", "private/app"} {
		h.Push(repository, "v1")
	}
	s := start(t, patient+config(entry(h.prefix(), "plainHTTP: true"), h.prefix()))

	s.Expect(t, "image="+h.prefix()+"/pause:v1", answer.Found)
	for _, query := range []string{
		"image=" + h.address + "/k8s-private/app:v1",
		"image=" + h.address + "/private/app:v1",
		"image=" + stranger.prefix() + "/kube-proxy:" + present,
		askPresent + "&registry=" + stranger.prefix(),
		askPresent + "&registry=" + h.address + "/private",
	} {
		s.Expect(t, query, answer.RegistryNotAllowed)
	}
	if got := s.Versions(t, "registry="+stranger.prefix()); got.Reason != answer.RegistryNotAllowed {
		t.Errorf("versions: got %s, want RegistryNotAllowed", got.Reason)
	}

	for _, malformed := range []string{
		"image=" + url.QueryEscape(h.prefix()+"/../private/app:v1"),
		"image=" + url.QueryEscape(h.prefix()+"/%2e%2e/private/app:v1"),
		"image=" + url.QueryEscape(h.prefix()+"/pause:../../../private/app/manifests/v1"),
		"image=" + url.QueryEscape(h.address+"@"+stranger.prefix()+"/kube-proxy:"+present),
		askPresent + "&registry=" + url.QueryEscape(h.prefix()+"/../private"),
		askPresent + "&registry=" + url.QueryEscape("http://"+stranger.prefix()),
		"version=" + url.QueryEscape("../../../private/app/manifests/v1"),
	} {
		got, err := service.Fetch[answer.Answer](s, "/v1/check?"+malformed)
		if response, _ := s.Do(http.MethodGet, "/v1/check?"+malformed, ""); response.Status != http.StatusBadRequest &&
			(err != nil || got.Reason != answer.InvalidVersion && got.Reason != answer.RegistryNotAllowed) {
			t.Errorf("%s: got %d %s, want a refusal", malformed, response.Status, response.Body)
		}
	}

	wantNoRequests(t, stranger)
	for _, r := range h.Requests() {
		if strings.Contains(r.Repository+r.Reference, "private") {
			t.Errorf("the registry was asked about %s %s", r.Repository, r.Reference)
		}
	}
}

func TestDistributionAllowsOnlyItsOwnRepositories(t *testing.T) {
	t.Parallel()
	h, trust := newTrustedHost(t)
	h.Push("k8s/other", "v1")
	s := start(t, patient+"distributions: {kubernetes: {"+field("registry", h.prefix())+"}}\n", trust)
	s.Expect(t, "image="+h.prefix()+"/kube-proxy:"+present, answer.Found)
	s.Expect(t, "image="+h.prefix()+"/other:v1", answer.RegistryNotAllowed)
}
