package apis

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:generate go run ./internal/gen

//go:embed table.txt
var tableText string

// table is sorted by name, and its strings point into tableText.
var table = sync.OnceValue(func() []groupVersion {
	var versions []groupVersion
	for line := range strings.Lines(tableText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Fields(line)
		gv := groupVersion{entry: parseEntry(fields[0], span{})}
		for _, field := range fields[1:] {
			gv.resources = append(gv.resources, parseEntry(field, gv.span))
		}
		versions = append(versions, gv)
	}
	return versions
})

// span is a range of minors of Kubernetes 1, with both ends included.
type span struct{ first, last int }

// entry is a group version with the minors that know it, or a resource with the
// minors that serve it.
type entry struct {
	name string
	span
}

type groupVersion struct {
	entry
	resources []entry
}

func parseEntry(field string, fallback span) entry {
	name, minors, found := strings.Cut(field, ":")
	if !found {
		return entry{name, fallback}
	}
	first, last, _ := strings.Cut(minors, "-")
	return entry{name, span{mustAtoi(first), mustAtoi(last)}}
}

func mustAtoi(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic("apis: the generated table is damaged: " + err.Error())
	}
	return n
}

// lookup returns the zero value, which no minor has, for a name not in the table.
func lookup(name string) groupVersion {
	i, found := slices.BinarySearchFunc(table(), name, func(gv groupVersion, name string) int {
		return strings.Compare(gv.name, name)
	})
	if !found {
		return groupVersion{}
	}
	return table()[i]
}

// covered returns the minors that the table describes.
func covered() span { return lookup(coreVersion).span }

// resource returns the zero value for a resource that no minor serves.
func (gv groupVersion) resource(name string) entry {
	for _, resource := range gv.resources {
		if resource.name == name {
			return resource
		}
	}
	return entry{}
}

func (gv groupVersion) served(minor int) []string {
	var names []string
	for _, resource := range gv.resources {
		if resource.has(minor) {
			names = append(names, resource.name)
		}
	}
	return names
}

// siblings returns the versions of a group version's group that a minor knows.
func siblings(name string, minor int) []groupVersion {
	group, _, _ := strings.Cut(name, "/")
	var found []groupVersion
	for _, gv := range table() {
		if strings.HasPrefix(gv.name, group+"/") && gv.has(minor) {
			found = append(found, gv)
		}
	}
	return found
}

func (s span) has(minor int) bool { return s.first <= minor && minor <= s.last }

// String claims nothing about what lies beyond the table's ends.
func (s span) String() string {
	switch {
	case s.last == covered().last && s.first > covered().first:
		return fmt.Sprintf("from 1.%d", s.first)
	case s.first == covered().first && s.last < covered().last:
		return fmt.Sprintf("up to 1.%d", s.last)
	case s.first == s.last:
		return fmt.Sprintf("in 1.%d only", s.first)
	default:
		return fmt.Sprintf("from 1.%d to 1.%d", s.first, s.last)
	}
}

// display spells a group version as people do, with the core one as "v1".
func display(groupVersion string) string { return strings.TrimPrefix(groupVersion, "/") }
