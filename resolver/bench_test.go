package resolver_test

import (
	"fmt"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

// benchmark times a cached answer, with that many tags in each of four images.
func benchmark(b *testing.B, want answer.Reason, ask func(world) (*answer.Answer, error)) {
	for _, size := range []int{1000, 100_000} {
		b.Run(fmt.Sprint("tags=", size), func(b *testing.B) {
			tags := make([]string, size)
			for i := range tags {
				tags[i] = fmt.Sprintf("v1.%d.%d", i%50, i/50)
			}
			const config = "timeout: 30s\ncache: {ttl: 1h, missTTL: 1h}\nregistries: {registry.k8s.io: {requestsPerSecond: 1e6}}"
			w := newWorld(b, config, network{public: release(fake.New(), tags...)})
			w.Warm(b.Context())
			if got := must(ask(w)); got.Reason != want || (len(got.Suggestions) == 3) != (want != answer.Found) {
				b.Fatalf("got %s, want %s", brief(got), want)
			}
			b.ReportAllocs()
			for b.Loop() {
				must(ask(w))
			}
		})
	}
}

func BenchmarkCheckHit(b *testing.B) {
	question := &answer.Question{Version: "v1.25.16"}
	benchmark(b, answer.Found, func(w world) (*answer.Answer, error) { return w.Check(b.Context(), question) })
}

func BenchmarkCheckMissWithSuggestions(b *testing.B) {
	question := &answer.Question{Version: "v1.25.9000"}
	benchmark(b, answer.VersionNotFound, func(w world) (*answer.Answer, error) { return w.Check(b.Context(), question) })
}

func BenchmarkResolve(b *testing.B) {
	question := &answer.Question{Version: ">=1.20 <1.26"}
	benchmark(b, answer.Found, func(w world) (*answer.Answer, error) { return w.Resolve(b.Context(), question) })
}
