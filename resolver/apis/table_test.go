package apis

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The lifecycle file was extracted from k8s.io/api by other means, a row a kind.
func TestTableAgreesWithLifecycleData(t *testing.T) {
	dir := os.Getenv("TAGPROBE_TESTDATA")
	if dir == "" {
		t.Skip("TAGPROBE_TESTDATA is not set")
	}
	data, err := os.ReadFile(filepath.Join(dir, "api-lifecycle.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	minor := func(release string) int { return mustAtoi(strings.TrimPrefix(release, "1.")) }
	inSource, newest := map[string]span{}, 0
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		row := strings.Split(line, "\t")
		name, s := row[0], span{minor(row[2]), minor(row[3])}
		if name == "v1" {
			name = coreVersion
		}
		if other, ok := inSource[name]; ok {
			s = span{min(s.first, other.first), max(s.last, other.last)}
		}
		inSource[name], newest = s, max(newest, s.last)
	}
	if len(inSource) < 60 {
		t.Fatalf("read %d group versions, want at least 60", len(inSource))
	}
	for name, s := range inSource {
		for minor := covered().first; minor <= min(newest, covered().last); minor++ {
			want := s.has(minor) && !strings.HasPrefix(name, "apidiscovery.k8s.io/")
			if got := lookup(name).has(minor); got != want {
				t.Errorf("%s in 1.%d: known is %t, want %t", name, minor, got, want)
			}
		}
	}
}
