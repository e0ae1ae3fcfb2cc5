package admission

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Object is a Kubernetes object without its status and managed fields, which make
// up most of its size and none of what is checked. It refers to the data that it
// was read from.
type Object struct {
	// APIVersion is "group/version", or the version alone in the core group.
	APIVersion, Kind string

	spec []byte
	// root holds the other members, metadata among them.
	root, metadata field
}

// object reads an object, which is empty for null.
func (d decoder) object() (*Object, error) {
	var (
		o    Object
		kept strings.Builder
	)
	kept.Grow(1024)
	err := d.copyMembers("an object", &kept, func(name []byte) (err error) {
		switch string(name) {
		case `"apiVersion"`:
			return d.text(name, &o.APIVersion)
		case `"kind"`:
			return d.text(name, &o.Kind)
		case `"status"`:
			return d.skip()
		case `"spec"`:
			o.spec, err = d.raw()
			return err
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
	o.metadata = o.root.get("metadata")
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
		return field{gjson.GetBytes(o.spec, rest).Raw, path}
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
