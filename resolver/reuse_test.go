package resolver_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// Checks share pooled memory, and one caller's answer must not show in another's.
func TestAnswersOweNothingToOtherChecks(t *testing.T) {
	const config = `
registries: {mirror.test: {}}
distributions:
  kubernetes:
    registry: mirror.test
    upstream: registry.k8s.io
    policy: {supported: ">=1.26", deprecated: "1.25", blocked: [{versions: "1.28.0"}]}`
	bubble(t, config, network{"mirror.test": sample(), public: release(sample(), "v1.29.1")}, holdAnswersApart)
}

func holdAnswersApart(w world) {
	queries := []string{
		"version=v1.30.0", "version=v1.30.0&component=kube-proxy", "version=v1.25.16", "version=v1.28.0", "version=v1.29.1",
		"version=v1.31.2", "version=v1.26.90", "version=1.26", "version=v1.30.0&platform=linux/s390x", "image=other.test/app:v1",
		"version=" + strings.Repeat("x", 300),
	}
	show := func(a *answer.Answer) string { return string(must(json.Marshal(a))) }
	for _, query := range queries {
		w.check(query)
	}
	synctest.Wait() // so that no evidence arrives later
	kept, want := map[string]*answer.Answer{}, map[string]string{}
	for _, query := range queries {
		kept[query] = w.check(query)
		want[query] = show(kept[query])
	}
	var spare answer.Answer
	for _, earlier := range queries {
		for _, later := range queries {
			for _, query := range []string{earlier, later} {
				if got := show(must(w.CheckInto(w.t.Context(), decode[answer.Question](query), &spare))); got != want[query] {
					w.t.Fatalf("%s, beside %s:\n got %s\nwant %s", query, earlier, got, want[query])
				}
			}
		}
	}
	for query, a := range kept {
		if got := show(a); got != want[query] {
			w.t.Errorf("%s changed after it was returned:\n got %s\nwant %s", query, got, want[query])
		}
	}
}
