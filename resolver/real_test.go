package resolver_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/distribution"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

func realTags(t *testing.T, repository string) []string {
	dir := os.Getenv("TAGPROBE_TESTDATA")
	if dir == "" {
		t.Skip("TAGPROBE_TESTDATA is not set")
	}
	return strings.Fields(string(must(os.ReadFile(filepath.Join(dir, "tags", strings.ReplaceAll(repository, "/", "_")+".txt")))))
}

// synthetic returns the signature, architecture and floating tags that the lists lack.
func synthetic(tags []string) []string {
	noise := []string{"latest", "master", "v1.99", "v99.0.0-amd64", "v1.99.0-full", "v1.99.0-eks-1-99-latest", "20990101"}
	for i, tag := range tags {
		noise = append(noise, fmt.Sprintf("sha256-%064x.sig", i), tag+[]string{"-amd64", "-linux-arm64", "-fips"}[i%3])
	}
	return noise
}

// byNumbers orders tags by the numbers in them, which is right for stable ones.
func byNumbers(a, b string) int {
	return slices.CompareFunc(number.FindAllString(a, -1), number.FindAllString(b, -1), func(x, y string) int {
		return cmp.Compare(must(strconv.Atoi(x)), must(strconv.Atoi(y)))
	})
}

var (
	number   = regexp.MustCompile(`\d+`)
	unstable = regexp.MustCompile(`^[^v]|alpha|beta|rc|pre|snapshot`)
)

func TestRealTagLists(t *testing.T) {
	for _, d := range must(distribution.NewSet(nil)).All {
		t.Run(d.Name, func(t *testing.T) {
			hosts, listings := network{}, map[string]int{}
			for _, component := range d.Components {
				name := must(component.At(d.Registry))
				tags := realTags(t, name.String())
				hosts[name.Host()] = cmp.Or(hosts[name.Host()], fake.New())
				hosts[name.Host()].Push(strings.TrimPrefix(name.String(), name.Host()+"/"), append(synthetic(tags), tags...)...)
				for _, tag := range slices.DeleteFunc(tags, unstable.MatchString) {
					listings[tag]++
				}
			}
			var want []string
			for tag, images := range listings {
				if s := d.Read(tag); !d.Reads(tag) || s.Tag != tag || d.ReadExact(s.Text).Tag != tag || !s.Version.Stable() {
					t.Errorf("%s reads as %+v", tag, s)
				}
				if images == len(d.Components) {
					want = append(want, tag)
				}
			}
			slices.SortFunc(want, func(a, b string) int { return byNumbers(b, a) })
			bubble(t, "", hosts, func(w world) {
				var got []string
				for _, listed := range w.versions("distribution=" + d.Name).Versions {
					if listed.Complete {
						got = append(got, d.Read(listed.Version).Tag)
					}
				}
				equal(w.t, "complete versions", got, fmt.Sprint(want))
				latest := w.resolve("version=latest&distribution=" + d.Name)
				equal(w.t, "latest", brief(latest)+" "+d.Read(latest.Version).Tag, "exists Found "+want[0])
			})
		})
	}
}
