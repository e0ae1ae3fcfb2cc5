package admission

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxText bounds what is taken from one field. No valid version, name or
// reference is as long, so a text that is cut stays invalid.
const maxText = 1024

// field is a value in an object, with the path at which users know it. Its JSON
// is empty if it is absent.
type field struct{ json, path string }

func (f field) get(path string) field {
	found := field{gjson.Get(f.json, path).Raw, path}
	if f.path != "" {
		found.path = f.path + "." + path
	}
	return found
}

// firstSet returns the first of some fields that has text, or else the last.
func (f field) firstSet(paths ...string) (found field) {
	for _, path := range paths {
		if found = f.get(path); found.filled() {
			break
		}
	}
	return found
}

// items calls visit for each item of a list.
func (f field) items(visit func(field)) {
	if !strings.HasPrefix(f.json, "[") {
		return
	}
	gjson.Parse(f.json).ForEach(func(index, item gjson.Result) bool {
		visit(field{item.Raw, f.path + "[" + strconv.Itoa(int(index.Num)) + "]"})
		return true
	})
}

// walk goes on with [Object.each] from f, which is a list if repeats is true.
func (f field) walk(path string, repeats bool, item field, visit func(found, item field)) {
	if !repeats {
		if f.set() {
			visit(f, item)
		}
		return
	}
	head, rest, repeats := strings.Cut(strings.TrimPrefix(path, "."), "[]")
	f.items(func(item field) {
		found := item
		if head != "" {
			found = item.get(head)
		}
		found.walk(rest, repeats, item, visit)
	})
}

// set reports whether the field has any value, even false.
func (f field) set() bool { return f.json != "" && f.json != "null" }

// filled reports whether the field has a value that is not false or empty.
func (f field) filled() bool {
	switch f.json {
	case "", "null", "false", `""`, "[]", "{}":
		return false
	}
	return true
}

// string returns a string's content, and the JSON of any other value.
func (f field) string() string {
	switch {
	case !f.set():
		return ""
	case f.json[0] == '"':
		return gjson.Parse(f.json).Str
	}
	return f.json
}

// text is string, as a bounded copy: it may end up in a cache, where it must not
// keep its whole object alive.
func (f field) text() string {
	text := f.string()
	return strings.Clone(text[:min(len(text), maxText)])
}

// withText returns the field with text shown as its value.
func (f field) withText(text string) field { return field{strconv.Quote(text), f.path} }
