package version

import (
	"cmp"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	must(m, flag.Set("rapid.seed", "1")) // The command line is parsed later, and wins.
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	templates = []string{"v{semver}", "{semver}", "v{semver}+k3s{build}", "v{semver}-k0s.{build}", "v{semver}-eks-{major}-{minor}-{build}", "r{build}_{semver}"}
	small     = rapid.SampledFrom([]uint32{0, 1, 2, 9, 10, 11})
)

func versions(number *rapid.Generator[uint32], pre string) *rapid.Generator[Version] {
	return rapid.Custom(func(t *rapid.T) Version {
		return Version{number.Draw(t, "x"), number.Draw(t, "y"), number.Draw(t, "z"), number.Draw(t, "build"), rapid.StringMatching(pre).Draw(t, "pre")}
	})
}

const dottedPre = `|(alpha|beta|rc)\.(0|[1-9][0-9]?)`

func TestOrder(t *testing.T) {
	rke2 := must(ParseTemplate("v{semver}+rke2r{build}"))
	ascending := strings.Fields(`v1.9.9+rke2r1 v1.10.0-alpha1+rke2r1 v1.10.0-rc9+rke2r1 v1.10.0-rc9+rke2r2 v1.10.0-rc10+rke2r1
		v1.10.0+rke2r1 v1.10.0+rke2r9 v1.10.0+rke2r10 v1.10.1+rke2r1 v2.0.0+rke2r1`)
	for i, x := range ascending {
		for j, y := range ascending {
			a, _ := rke2.Read(x)
			b, _ := rke2.Read(y)
			if got := Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s: got %d", x, y, got)
			}
		}
	}
}

func TestOrderIsTotal(t *testing.T) {
	near := versions(rapid.Uint32Range(0, 1), `[a01.-]{0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(near, 12, 12).Draw(t, "versions")
		for _, a := range all {
			for _, b := range all {
				for _, c := range all {
					if Compare(a, b) != -Compare(b, a) || (Compare(a, b) == 0) != (a == b) || Compare(a, b) < 0 && Compare(b, c) < 0 && Compare(a, c) >= 0 {
						t.Fatalf("%v, %v and %v are not ordered", a, b, c)
					}
				}
			}
		}
	})
}

func TestOrderAgreesWithSemverWhereThatIsRight(t *testing.T) {
	plain := must(ParseTemplate("v{semver}"))
	rapid.Check(t, func(t *rapid.T) {
		a, b := versions(small, dottedPre).Draw(t, "a"), versions(small, dottedPre).Draw(t, "b")
		if b.Build = a.Build; rapid.Bool().Draw(t, "same core") {
			b.Major, b.Minor, b.Patch = a.Major, a.Minor, a.Patch
		}
		if got, want := Compare(a, b), semver.MustParse(plain.Write(a)).Compare(semver.MustParse(plain.Write(b))); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		template := must(ParseTemplate(rapid.SampledFrom(templates).Draw(t, "template")))
		v := versions(rapid.Uint32Range(0, 999_999_999), dottedPre+`|rc[0-9]`).Draw(t, "version")
		if !template.HasBuild() {
			v.Build = 0
		}
		text := template.Write(v)
		exact, _ := template.Read(text)
		typed, _ := template.ReadTyped(strings.ToUpper(strings.TrimPrefix(text, "v")))
		if exact != v || typed != v {
			t.Fatalf("%s reads as %v, and as typed %v", text, exact, typed)
		}
	})
}

func TestOtherTagsAreNotVersions(t *testing.T) {
	for source, tags := range map[string]string{
		"v{semver}":                             "latest 1.2.3 V1.2.3 v1.2 v1.2.3.4 v1.02.3 v1.2.3- v1.2.3-amd64 v1.2.3-rc.1-amd64 v1.2.3-gke.1 v1.2.1234567890",
		"v{semver}-k3s{build}":                  "v1.2.3 v1.2.3-k3s v1.2.3-k3s01 v1.2.3-k3s1-amd64 v1.2.3--k3s1 v1.2.3rc1-k3s1",
		"v{semver}-eks-{major}-{minor}-{build}": "v1.32.9-eks-1-31-24 v1.32.9-eks-1-32-latest",
	} {
		for tag := range strings.FieldsSeq(tags) {
			if v, ok := must(ParseTemplate(source)).Read(tag); ok {
				t.Errorf("%s reads %s as %v", source, tag, v)
			}
		}
	}
}

func TestGuess(t *testing.T) {
	for text, want := range map[string]Precision{
		"V1.33\r\n": MinorOnly, "1.33.0": CoreOnly, "v1.33.0+vmware.1": CoreOnly,
		"": Unreadable, "v": Unreadable, "1": Unreadable, "1.33.": Unreadable, "1.33.x": Unreadable, "1.33.0.1": Unreadable, "vv1.33.0": Unreadable,
	} {
		if v, got := Guess(text); got != want || got != Unreadable && v != (Version{Major: 1, Minor: 33}) {
			t.Errorf("%q: got %v with the precision %d, want %d", text, v, got, want)
		}
	}
}

// A template that says it is readable reads back what it writes.
func FuzzTemplate(f *testing.F) {
	for _, source := range append(templates, "{major}.{minor}.{patch}", "v0.{minor}.0", "{semver}{build}", "{nope", "{semver}.x") {
		f.Add(source, uint16(33), uint16(10))
	}
	f.Fuzz(func(t *testing.T, source string, minor, build uint16) {
		template, err := ParseTemplate(source)
		if err != nil {
			return
		}
		v := Version{Major: 1, Minor: uint32(minor), Patch: 4}
		if template.HasBuild() {
			v.Build = uint32(build)
		}
		text := template.Write(v)
		if got, _ := template.Read(text); got != v && template.CheckReadable() == nil && len(text) <= MaxLength {
			t.Fatalf("%s writes %v as %s, and reads that as %v", source, v, text, got)
		}
	})
}

// Text that is read is written back unchanged, and Guess sees the same core in it.
func FuzzVersion(f *testing.F) {
	for _, text := range []string{"v1.33.4", "1.2.3-rc.1", "v1.2.3-rc1+k3s1", "v1.2.3-beta.0-rc.1-k0s.0", "v1.32.9-eks-1-32-24", "V1.2", "v1.2.3+"} {
		f.Add(text)
	}
	var parsed []*Template
	for _, source := range templates[:5] {
		parsed = append(parsed, must(ParseTemplate(source)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		core, _ := Guess(text)
		for _, template := range parsed {
			if v, ok := template.Read(text); ok && (template.Write(v) != text || v.Core() != core) {
				t.Fatalf("%s reads %q as %v, and Guess as %v", template, text, v, core)
			}
			if v, ok := template.ReadTyped(text); ok && !strings.HasSuffix(strings.ToLower(text), strings.TrimPrefix(template.Write(v), "v")) {
				t.Fatalf("%s reads the typed %q as %v", template, text, v)
			}
		}
	})
}

func TestRanges(t *testing.T) {
	plain := must(ParseTemplate("{semver}"))
	for source, tc := range map[string]struct{ in, out string }{
		"1.33":                   {"1.33.0 1.33.99 1.33.1-rc.0", "1.32.9 1.34.0"},
		" >= V1.32,\t< 1.34 ":    {"1.32.0 1.33.9 1.32.0-rc.1", "1.31.9 1.34.0 1.34.0-rc.1"},
		">1.30 <=1.32":           {"1.31.0 1.32.9", "1.30.5 1.33.0"},
		"3.8 || 3.19":            {"3.8.1 3.19.0", "3.9.0 3.80.0"},
		">=1.30 !=1.31 !=1.32.1": {"1.30.0 1.32.0", "1.31.4 1.32.1"},
		"~> 1.2":                 {"1.2.0 1.9.9", "1.1.9 2.0.0"},
		"~> 1.2.3":               {"1.2.3 1.2.9", "1.2.2 1.3.0"},
		"1.33.0-rc.1":            {"1.33.0-rc.1", "1.33.0-rc.2 1.33.0"},
	} {
		for text := range strings.FieldsSeq(tc.in + " " + tc.out) {
			v, _ := plain.Read(text)
			if got := must(ParseRange(source)).Contains(v); got != strings.Contains(" "+tc.in+" ", " "+text+" ") {
				t.Errorf("%q contains %s: got %t", source, text, got)
			}
		}
	}
	for source, want := range map[string]string{
		"": "is not a range", "soon": "is not a range", ">=1.30.1+k3s1": `suffix "+k3s1"`, "1.30.1-rke2r1": `suffix "-rke2r1"`, strings.Repeat("1 ", 300): "at most 512",
	} {
		if _, err := ParseRange(source); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20q: got %v, want %q", source, err, want)
		}
	}
}

func TestNothingChangesAboveTheFloor(t *testing.T) {
	const bound = `(|>|>=|<|<=|!=|~|~>|\^)[0-2](\.x|\.[0-2](\.[0-2x])?)?`
	sources := rapid.StringMatching(bound + `(( | \|\| )` + bound + `){0,2}|\*|1\.1 - 2\.1`)
	rapid.Check(t, func(t *rapid.T) {
		r := must(ParseRange(sources.Draw(t, "range")))
		for i := range uint32(125) {
			v := Version{Major: i / 25, Minor: i / 5 % 5, Patch: i % 5}
			if floor := r.Floor(v); CompareCore(floor, v) > 0 || r.Contains(floor) != r.check(v) || r.Contains(v) != r.check(v) {
				t.Fatalf("%v has the floor %v", v, floor)
			}
		}
	})
}
