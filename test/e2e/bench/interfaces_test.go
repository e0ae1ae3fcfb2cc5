//go:build bench

package bench_test

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
)

// TestInterfaces times the other routes, small and large. Each gets a new process,
// so that the peak of memory is its own.
func TestInterfaces(t *testing.T) {
	s := newSite(t)
	const few = 4 // connections, for requests that each keep a core busy for milliseconds
	heading("Other routes", "Load", "Connections", "Requests/s", "Items/s", "p99", "Peak resident")
	for _, c := range []struct {
		name               string
		connections, items int
		calls              []call
		outcome            counter
	}{
		{"check", connections, 1, each(s.releases, hit), exists},
		{"image check", connections, 1, each(s.releases, imageHit), exists},
		{"batch of 10", connections, 10, s.groups(10, batch), exists},
		{"batch of 1,000", few, 1000, s.groups(1000, batch), exists},
		{"Gatekeeper, 1 key", connections, 1, s.groups(1, gatekeeper), exists},
		{"Gatekeeper, 1,000 keys", few, 1000, s.groups(1000, gatekeeper), exists},
		{"resolve", connections, 1, each(s.releases, resolve), counter{}},
		{"versions of one minor", connections, 1, each(s.releases, versionsOfMinor), counter{}},
		{"versions, all with pre-releases", connections, 1, []call{versions("prerelease=true", s.releases...)}, counter{}},
		{"plan of 1 step", connections, 1, s.plans(1), counter{}},
		{"plan of 8 steps", connections, 1, s.plans(8), counter{}},
		{"status page", connections, 1, []call{page("/", "v1.36")}, counter{}},
		{"metrics", few, 1, []call{page("/metrics", "tagprobe_build_info")}, counter{}},
		{"review of 3 MiB", few, 1, each(s.releases[1:5], largeUpgrade), allowed},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := &load{name: c.name, server: startTagprobe(t, s.config), calls: c.calls, outcome: c.outcome, connections: c.connections}
			result := compare(t, *rounds, l)[l]
			_, peak, err := l.tagprobe.Memory()
			must(t, err)
			items := fmt.Sprintf("%.0f", median(figures(result, round.rate))*float64(c.items))
			row(c.name, strconv.Itoa(c.connections), rate(result), items, p99(result), mebibytes(peak))
		})
	}
}

// groups makes calls about size releases each, every one from another start.
func (s *site) groups(size int, makeCall func(versions []string) call) (calls []call) {
	endless := slices.Repeat(s.releases, size/len(s.releases)+2)
	for start := range s.releases {
		calls = append(calls, makeCall(endless[start:start+size]))
	}
	return calls
}

func imageHit(version string) call {
	return terse([]call{{path: "/v1/check?image=" + url.QueryEscape("registry.k8s.io/kube-apiserver:"+version)}})[0]
}

func batch(versions []string) call {
	var body answer.Batch
	for _, version := range versions {
		body.Checks = append(body.Checks, answer.Question{Version: version})
	}
	return call{path: "/v1/check", body: toJSON(body), check: decoded(func(r *answer.Results) bool {
		return slices.EqualFunc(r.Results, versions, func(a answer.Answer, version string) bool { return isFound(&a, version) })
	})}
}

func gatekeeper(versions []string) call {
	type item struct{ Value answer.Answer }
	var keys []string
	for _, version := range versions {
		keys = append(keys, "version="+version)
	}
	return call{
		path: "/v1/gatekeeper",
		body: `{"apiVersion":"externaldata.gatekeeper.sh/v1beta1","kind":"ProviderRequest","request":{"keys":` + toJSON(keys) + `}}`,
		check: decoded(func(r *struct{ Response struct{ Items []item } }) bool {
			return slices.EqualFunc(r.Response.Items, versions, func(i item, version string) bool { return isFound(&i.Value, version) })
		}),
	}
}

func versionsOfMinor(version string) call { return versions("constraint="+minorOf(version), version) }

func versions(query string, wanted ...string) call {
	return call{path: "/v1/versions?" + query, check: decoded(func(v *answer.Versions) bool {
		listed := 0
		for _, release := range v.Versions {
			if release.Complete && slices.Contains(wanted, release.Version) {
				listed++
			}
		}
		return v.Verdict == answer.Exists && listed == len(wanted)
	})}
}

// plans asks for each path of that many minors among the releases.
func (s *site) plans(steps int) (calls []call) {
	for _, from := range s.releases {
		minor, _ := strconv.Atoi(minorOf(from)[len("v1."):])
		if to := fmt.Sprintf("v1.%d.0", minor+steps); slices.Contains(s.releases, to) {
			calls = append(calls, call{path: "/v1/plan?from=" + from + "&to=" + to, check: decoded(func(p *answer.Plan) bool {
				return p.Verdict == answer.Exists && len(p.Steps) == steps && p.Steps[steps-1] == to
			})})
		}
	}
	return calls
}

func page(path, text string) call {
	return call{path: path, check: func(reply []byte) error {
		if !bytes.Contains(reply, []byte(text)) {
			return errWrong
		}
		return nil
	}}
}

func largeUpgrade(version string) call {
	return admit(review.LargeUpgrade(minorOf(version)+".0", version, 3<<20), true)
}
