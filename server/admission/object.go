package admission

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxText bounds what is taken from one field. No valid version, name or
// reference is as long, so a text that is cut stays invalid.
const maxText = 1024

// Object is a Kubernetes object without its status and managed fields, which make
// up most of its size and none of what is checked.
type Object struct {
	// APIVersion is "group/version", or the version alone in the core group.
	APIVersion, Kind string

	root, metadata, spec field
}

// ParseObject reads an object from JSON.
func ParseObject(data []byte) (object *Object, err error) {
	err = decode(data, func(d decoder) (err error) {
		object, err = d.object()
		return err
	})
	return object, err
}

// object reads an object, which is empty for null.
func (d decoder) object() (*Object, error) {
	var (
		o    Object
		kept strings.Builder
	)
	kept.Grow(2048)
	err := d.copyMembers("an object", &kept, func(name []byte) error {
		switch string(name) {
		case `"apiVersion"`:
			return d.text(name, &o.APIVersion)
		case `"kind"`:
			return d.text(name, &o.Kind)
		case `"status"`:
			return d.skip()
		case `"metadata"`:
			writeName(&kept, name)
			return d.copyMembers("metadata", &kept, func(name []byte) error {
				if string(name) == `"managedFields"` {
					return d.skip()
				}
				return d.copyMember(&kept, name)
			})
		}
		return d.copyMember(&kept, name)
	})
	o.root = field{json: kept.String()}
	o.metadata, o.spec = o.root.get("metadata"), o.root.get("spec")
	return &o, err
}

// copyMembers writes an object with the members that each writes.
func (d decoder) copyMembers(what string, to *strings.Builder, each func(quotedName []byte) error) error {
	to.WriteByte('{')
	defer to.WriteByte('}')
	return d.members(what, each)
}

func (d decoder) copyMember(to *strings.Builder, quotedName []byte) error {
	writeName(to, quotedName)
	value, err := d.ReadValue()
	to.Write(value)
	return err
}

func writeName(to *strings.Builder, quotedName []byte) {
	if !strings.HasSuffix(to.String(), "{") {
		to.WriteByte(',')
	}
	to.Write(quotedName)
	to.WriteByte(':')
}

// Name returns the object's name, or the prefix from which one is generated.
func (o *Object) Name() string {
	return o.metadata.firstSet("name", "generateName").text()
}

// Namespace returns the object's namespace, if it states one.
func (o *Object) Namespace() string { return o.metadata.get("namespace").text() }

// get returns the field at a path of keys. A dot within a key is escaped.
func (o *Object) get(path string) field {
	if rest, ok := strings.CutPrefix(path, "spec."); ok {
		return field{gjson.Get(o.spec.json, rest).Raw, path}
	}
	if rest, ok := strings.CutPrefix(path, "metadata."); ok {
		return field{gjson.Get(o.metadata.json, rest).Raw, path}
	}
	return o.root.get(path)
}

// each calls visit for every field that is set at a path, in which "[]" stands
// for each item of a list. Item is the innermost such item.
func (o *Object) each(path string, visit func(found, item field)) {
	head, rest, repeats := strings.Cut(path, "[]")
	o.get(head).walk(rest, repeats, field{}, visit)
}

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
