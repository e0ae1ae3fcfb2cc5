// Package version reads, writes and orders the versions of Kubernetes
// distributions.
//
// Plain semantic versioning gets vendor builds wrong: it ignores "+k3s3", takes
// "-k3s3" for a pre-release, and sorts "rke2r10" before "rke2r9". So a
// [Template] splits a version into its core, pre-release and build number, and
// the semver library is used for ranges alone.
package version

import (
	"cmp"
	"strconv"
	"strings"
)

// maxDigits keeps numbers within 32 bits.
const maxDigits = 9

// Version is a parsed version. Versions are comparable.
type Version struct {
	Major, Minor, Patch uint32
	// Build is the vendor's build number, or zero if the template has none.
	Build uint32
	// Pre is the pre-release text, such as "rc.1", or empty for a stable release.
	Pre string
}

// Stable reports whether v is not a pre-release. A vendor build is stable.
func (v Version) Stable() bool { return v.Pre == "" }

// Core returns X.Y.Z alone.
func (v Version) Core() Version { return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch} }

// Line returns X.Y.0, which stands for v's minor.
func (v Version) Line() Version { return Version{Major: v.Major, Minor: v.Minor} }

// NextLine returns the minor after v's.
func (v Version) NextLine() Version { return Version{Major: v.Major, Minor: v.Minor + 1} }

// NextPatch returns the core after v's.
func (v Version) NextPatch() Version {
	return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch + 1}
}

// LineName returns "X.Y".
func (v Version) LineName() string {
	return strconv.FormatUint(uint64(v.Major), 10) + "." + strconv.FormatUint(uint64(v.Minor), 10)
}

// CompareCore orders versions by X.Y.Z alone.
func CompareCore(a, b Version) int {
	if a.Major != b.Major {
		return cmp.Compare(a.Major, b.Major)
	}
	if a.Minor != b.Minor {
		return cmp.Compare(a.Minor, b.Minor)
	}
	return cmp.Compare(a.Patch, b.Patch)
}

// Compare orders versions by core, then pre-release, then build.
func Compare(a, b Version) int {
	if order := CompareCore(a, b); order != 0 {
		return order
	}
	return cmp.Or(comparePre(a.Pre, b.Pre), cmp.Compare(a.Build, b.Build))
}

// comparePre puts a release after its candidates, and compares runs of digits
// as numbers, so that "rc10" follows "rc9".
func comparePre(a, b string) int {
	if a == "" || b == "" {
		return cmp.Compare(len(b), len(a))
	}
	for a != "" && b != "" {
		m, n := max(1, digits(a)), max(1, digits(b))
		order := strings.Compare(a[:m], b[:n])
		if digits(a) > 0 && digits(b) > 0 {
			order = cmp.Or(cmp.Compare(m, n), order)
		}
		if order != 0 {
			return order
		}
		a, b = a[m:], b[n:]
	}
	return cmp.Compare(len(a), len(b))
}

// Precision says how much of a version some text gave.
type Precision int

// The precisions, from least to most.
const (
	// Unreadable text does not start with a version.
	Unreadable Precision = iota
	// MinorOnly text is "X.Y" and no more.
	MinorOnly
	// CoreOnly text starts with "X.Y.Z", and no template describes the whole.
	CoreOnly
	// Full text was read by a template.
	Full
)

// Guess reads what it can from the start of text, with or without a "v".
func Guess(text string) (Version, Precision) {
	var v Version
	rest, ok := cutNumber(trimV(strings.TrimSpace(text)), &v.Major)
	if ok {
		rest, ok = cutDotNumber(rest, &v.Minor)
	}
	if ok && rest == "" {
		return v, MinorOnly
	}
	if ok {
		rest, ok = cutDotNumber(rest, &v.Patch)
	}
	if !ok || strings.HasPrefix(rest, ".") {
		return Version{}, Unreadable
	}
	return v, CoreOnly
}

func trimV(text string) string {
	if len(text) > 1 && (text[0] == 'v' || text[0] == 'V') && digits(text[1:]) > 0 {
		return text[1:]
	}
	return text
}

// cutNumber reads a number with no leading zero, which therefore writes back
// as it was read.
func cutNumber(text string, number *uint32) (rest string, ok bool) {
	length := digits(text)
	if length == 0 || length > maxDigits || length > 1 && text[0] == '0' {
		return text, false
	}
	*number = 0
	for i := range length {
		*number = *number*10 + uint32(text[i]-'0')
	}
	return text[length:], true
}

func cutDotNumber(text string, number *uint32) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(text, "."); !ok {
		return text, false
	}
	return cutNumber(rest, number)
}

// digits returns the length of the run of digits that text starts with.
func digits(text string) int {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}
