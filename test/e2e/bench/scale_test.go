//go:build bench

package bench_test

import (
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
)

// startFake serves a registry from memory, and returns it with tagprobe's configuration.
func startFake(t *testing.T, traits ...fakeregistry.Trait) (*fakeregistry.Registry, string) {
	t.Helper()
	registry := fakeregistry.New(traits...)
	listener := httptest.NewServer(registry)
	t.Cleanup(listener.Close)
	return registry, harness.MirrorConfig(listener.Listener.Addr().String())
}

// TestScale asks the same questions of short and long lists. All their tags are
// made-up stable versions, the kind that tagprobe cannot discard.
func TestScale(t *testing.T) {
	useRelease(t)
	serve := func(minors, patches int) server {
		var tags []string
		for i := range minors * patches {
			tags = append(tags, fmt.Sprintf("v1.%d.%d", i/patches, i%patches*2))
		}
		registry, config := startFake(t)
		for _, component := range harness.Components {
			registry.Push("registry.k8s.io/"+component, tags...)
		}
		return startTagprobe(t, config)
	}
	short, long := serve(50, 20), serve(500, 200)
	var even, odd []string
	for i := range 100 {
		even = append(even, fmt.Sprintf("v1.%d.%d", i%50, i%19*2))
	}
	for i := range typos {
		odd = append(odd, fmt.Sprintf("v1.%d.%d", i*2, i*2+1))
	}

	contestHeading("100,000 tags in each of four repositories, against 1,000")
	for _, l := range []load{
		{name: "check", calls: each(even, hit), outcome: exists},
		{name: "miss with suggestions", calls: each(odd, miss), outcome: missing},
		{name: "resolve", calls: each(even, resolve)},
	} {
		t.Run(l.name, func(t *testing.T) {
			subject, base := l, l
			subject.server, base.server, base.name = long, short, "1,000 tags"
			hold(t, *rounds, contest{&subject, &base, 0.9})
		})
	}
	resident, peak, err := long.tagprobe.Memory()
	must(t, err)
	fmt.Printf("\nResident with the long lists: %s, and %s at peak.\n", mebibytes(resident), mebibytes(peak))
}
