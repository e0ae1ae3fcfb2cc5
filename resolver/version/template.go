package version

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MaxLength is the length of the longest version, tag or template.
const MaxLength = 128

// field is a placeholder. The numeric ones come first.
type field int

const (
	major field = iota
	minor
	patch
	build
	pre
	literal
)

var (
	placeholders = map[string][]part{
		"{major}": {{field: major}},
		"{minor}": {{field: minor}},
		"{patch}": {{field: patch}},
		"{build}": {{field: build}},
		"{semver}": {
			{field: major}, {field: literal, text: "."}, {field: minor}, {field: literal, text: "."}, {field: patch}, {field: pre},
		},
	}
	token = regexp.MustCompile(`^(?:\{[^{}]*\}|[A-Za-z0-9._+-]+)`)

	// With no suffix to show where a pre-release ends, only the usual words make
	// one. Otherwise "-amd64", "-full" and "-gke.1" would all be pre-releases.
	usualPre = regexp.MustCompile(`^(?:-(?:alpha|beta|rc|pre|preview|snapshot|dev|nightly)[0-9]*(?:\.[0-9]+)*)+$`)
)

type part struct {
	field field
	text  string // of a literal
}

// Template both writes and reads one spelling of a version, such as
// "v{semver}+k3s{build}". It is safe for concurrent use.
type Template struct {
	source string
	parts  []part
}

// ParseTemplate compiles text with the placeholders {semver}, {major}, {minor},
// {patch} and {build}. {semver} is X.Y.Z and any pre-release.
func ParseTemplate(source string) (*Template, error) {
	if source == "" || len(source) > MaxLength {
		return nil, fmt.Errorf(`a template has 1 to %d characters, as in "v{semver}"`, MaxLength)
	}
	t := &Template{source: source}
	for rest := source; rest != ""; {
		next := token.FindString(rest)
		parts := []part{{field: literal, text: next}}
		if next == "" {
			return nil, fmt.Errorf("%q cannot go on with %q; use letters, digits, . _ - + and placeholders", source, rest)
		}
		if next[0] == '{' {
			if parts = placeholders[next]; parts == nil {
				return nil, fmt.Errorf("%q has the unknown placeholder %q; use {semver}, {major}, {minor}, {patch} or {build}", source, next)
			}
		}
		t.parts, rest = append(t.parts, parts...), rest[len(next):]
	}
	return t, nil
}

func (t *Template) String() string { return t.source }

// WithSuffix returns a template that also writes suffix, which is plain text.
func (t *Template) WithSuffix(suffix string) *Template {
	if suffix == "" {
		return t
	}
	return &Template{t.source + suffix, append(slices.Clone(t.parts), part{literal, suffix})}
}

// CheckReadable says why the template cannot read back what it writes, if so.
func (t *Template) CheckReadable() error {
	if !t.has(major) || !t.has(minor) || !t.has(patch) {
		return errors.New("it needs {semver}, or {major}, {minor} and {patch}")
	}
	if strings.Count(t.source, "{semver}") > 1 {
		return errors.New("it may hold {semver} only once")
	}
	for i, p := range t.parts[1:] {
		if t.parts[i].field != literal && (p.field < pre || digits(p.text) > 0) {
			return errors.New("a number must be followed by a letter or a sign, or its end cannot be found")
		}
	}
	return nil
}

// HasBuild reports whether the template holds {build}.
func (t *Template) HasBuild() bool { return t.has(build) }

// HasSuffix reports whether the template writes anything after X.Y.Z and its
// pre-release.
func (t *Template) HasSuffix() bool {
	last := t.parts[len(t.parts)-1].field
	return last != pre && last != patch
}

// HasV reports whether the template starts with a "v" and a number.
func (t *Template) HasV() bool { return strings.HasPrefix(t.source, "v{") }

func (t *Template) has(f field) bool {
	return slices.ContainsFunc(t.parts, func(p part) bool { return p.field == f })
}

func (v *Version) number(f field) *uint32 {
	switch f {
	case major:
		return &v.Major
	case minor:
		return &v.Minor
	case patch:
		return &v.Patch
	default:
		return &v.Build
	}
}

// Write spells v.
func (t *Template) Write(v Version) string {
	text := make([]byte, 0, 48)
	for _, p := range t.parts {
		switch {
		case p.field == literal:
			text = append(text, p.text...)
		case p.field != pre:
			text = strconv.AppendUint(text, uint64(*v.number(p.field)), 10)
		case v.Pre != "":
			text = append(append(text, '-'), v.Pre...)
		}
	}
	return string(text)
}

// Read parses text, if it is exactly what Write gives for some version.
func (t *Template) Read(text string) (Version, bool) {
	var m matcher
	if len(text) > MaxLength || !m.match(t.parts, text) {
		return Version{}, false
	}
	return m.version, true
}

// ReadTyped is Read for what a person typed: letter case and a "v" in front do
// not matter.
func (t *Template) ReadTyped(text string) (Version, bool) {
	parts := t.parts
	if t.HasV() {
		parts = parts[1:]
	}
	m := matcher{anyCase: true}
	if len(text) > MaxLength || !m.match(parts, trimV(strings.ToLower(text))) {
		return Version{}, false
	}
	return m.version, true
}

type matcher struct {
	version Version
	seen    [pre]bool // a number that comes twice must be the same both times
	anyCase bool
}

func (m *matcher) match(parts []part, text string) bool {
	for i, p := range parts {
		switch p.field {
		case literal:
			if len(text) < len(p.text) || !m.equal(text[:len(p.text)], p.text) {
				return false
			}
			text = text[len(p.text):]
		case pre:
			return m.matchPre(parts[i+1:], text)
		default:
			var number uint32
			rest, ok := cutNumber(text, &number)
			if !ok || m.seen[p.field] && *m.version.number(p.field) != number {
				return false
			}
			*m.version.number(p.field), m.seen[p.field], text = number, true, rest
		}
	}
	return text == ""
}

func (m *matcher) equal(a, b string) bool { return a == b || m.anyCase && strings.EqualFold(a, b) }

// matchPre takes the shortest pre-release after which the suffix matches.
func (m *matcher) matchPre(suffix []part, text string) bool {
	if len(suffix) == 0 {
		m.version.Pre = strings.TrimPrefix(text, "-")
		return text == "" || usualPre.MatchString(text)
	}
	for end := 0; ; end++ {
		attempt := *m
		attempt.version.Pre = text[min(1, end):end]
		if end != 1 && attempt.match(suffix, text[end:]) {
			*m = attempt
			return true
		}
		if end == len(text) || !isPreByte(text[end]) || text[0] != '-' {
			return false
		}
	}
}

func isPreByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '.' || c == '-'
}
