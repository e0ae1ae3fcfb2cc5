package version

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/Masterminds/semver/v3"
)

const maxRangeLength = 512

var (
	// In Terraform, "~> 1.2" lets the minor rise. The library reads it as "~1.2".
	pessimisticMinor = regexp.MustCompile(`~>\s*v?([0-9]+)\.([0-9]+)($|[\s,|])`)
	mentioned        = regexp.MustCompile(`([0-9]+)(?:\.([0-9]+))?(?:\.([0-9]+))?`)
	suffixed         = regexp.MustCompile(`[0-9][+-][0-9a-z.-]+`)
)

// Range is a set of versions, written as for Helm or Terraform: comparisons
// joined by spaces or commas, with "||" between alternatives. A version is
// matched by its core. A Range is safe for concurrent use.
type Range struct {
	source      string
	constraints *semver.Constraints
	// edges holds, in order, each core version at which membership can change.
	edges []Version
	// inside holds, for the stable versions from each edge on, what the library
	// said of one of them. It words an error for each comparison that fails.
	inside []atomic.Pointer[bool]
}

// ParseRange compiles a range such as ">=1.32 <1.34" or "3.8 || 3.19".
func ParseRange(source string) (*Range, error) {
	if len(source) > maxRangeLength {
		return nil, fmt.Errorf("a range has at most %d characters", maxRangeLength)
	}
	source = strings.Join(strings.Fields(source), " ")
	text := pessimisticMinor.ReplaceAllString(strings.ToLower(source), ">=$1.$2 <=$1.x$3")
	for _, match := range suffixed.FindAllString(text, -1) {
		if suffix := match[1:]; suffix != "-0" && !usualPre.MatchString(suffix) {
			return nil, fmt.Errorf("%q has the suffix %q, but ranges match X.Y.Z alone; remove it", source, suffix)
		}
	}
	constraints, err := semver.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf(`%q is not a range; write one such as "1.33", ">=1.32 <1.34" or "1.30 || 1.33"`, source)
	}
	r := &Range{source: source, constraints: constraints, edges: edges(text)}
	r.inside = make([]atomic.Pointer[bool], len(r.edges))
	return r, nil
}

// edges returns every bound that an operator can make of the numbers in text.
func edges(text string) []Version {
	all := []Version{{}, {Patch: 1}, {Minor: 1}, {Major: 1}} // those of a wildcard
	for _, match := range mentioned.FindAllStringSubmatch(text, -1) {
		var v Version
		for f, number := range match[1:] {
			n, _ := strconv.ParseUint(number, 10, 31) // zero if absent, the greatest if too large
			*v.number(field(f)) = uint32(n)
		}
		all = append(all, Version{Major: v.Major}, Version{Major: v.Major + 1}, v.Line(), v.NextLine(), v, v.NextPatch())
	}
	slices.SortFunc(all, CompareCore)
	return slices.Compact(all)
}

func (r *Range) String() string { return r.source }

// Contains reports whether v is in the range. A nil range holds nothing.
func (r *Range) Contains(v Version) bool {
	if r == nil {
		return false
	}
	inside := &r.inside[r.edgeBelow(v)]
	if inside.Load() == nil {
		inside.Store(new(r.check(v.Core())))
	}
	return *inside.Load() || v.Pre != "" && r.check(v)
}

func (r *Range) check(v Version) bool {
	return r.constraints.Check(semver.New(uint64(v.Major), uint64(v.Minor), uint64(v.Patch), v.Pre, ""))
}

// Floor returns a core version, at or below v's, such that the stable versions
// from it up to v are all in the range or all outside it. A search of sorted
// versions can skip there.
func (r *Range) Floor(v Version) Version { return r.edges[r.edgeBelow(v)] }

func (r *Range) edgeBelow(v Version) int {
	i, found := slices.BinarySearchFunc(r.edges, v, CompareCore)
	if !found {
		i--
	}
	return i
}
