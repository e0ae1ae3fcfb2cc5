// Package manifest reads Kubernetes objects from YAML and JSON as kubectl does,
// and finds the line of each of their fields.
package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is one object in a file.
type Document struct {
	APIVersion, Kind, Namespace, Name string
	node                              *yaml.Node
}

// Read yields the objects in a file, those of a List too. It passes over documents
// that are no objects, and ends at the first error of syntax.
func Read(text []byte) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) {
		for tree, err := range Trees(text) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, node := range objects(tree) {
				if d := newDocument(node); d.Kind != "" && !yield(d, nil) {
					return
				}
			}
		}
	}
}

// objects returns the items of a list, or else the node itself.
func objects(node *yaml.Node) []*yaml.Node {
	if items := member(node, "items"); strings.HasSuffix(member(node, "kind").Value, "List") && items.Kind == yaml.SequenceNode {
		node = items
	}
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	var all []*yaml.Node
	for _, item := range node.Content {
		all = append(all, objects(item)...) // an alias is not followed, so this ends
	}
	return all
}

func newDocument(node *yaml.Node) *Document {
	metadata := member(node, "metadata")
	return &Document{
		APIVersion: member(node, "apiVersion").Value, Kind: member(node, "kind").Value,
		Namespace: member(metadata, "namespace").Value, Name: member(metadata, "name").Value, node: node,
	}
}

var absent yaml.Node

// member returns the value of a key, or an empty node.
func member(node *yaml.Node, name string) *yaml.Node {
	_, value := find(node, name, 0)
	return value
}

// maxMerges bounds the search through merge keys, which can refer to one another.
const maxMerges = 2

func find(node *yaml.Node, name string, merges int) (key, value *yaml.Node) {
	key, value = &absent, &absent
	if node = cmp.Or(node.Alias, node); node.Kind != yaml.MappingNode {
		return key, value
	}
	var merged *yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		switch pair[0].Value {
		case name:
			return pair[0], cmp.Or(pair[1].Alias, pair[1])
		case "<<":
			merged = pair[1]
		}
	}
	if merged == nil || merges == maxMerges {
		return key, value
	}
	for _, source := range append([]*yaml.Node{merged}, merged.Content...) {
		if key, value = find(source, name, merges+1); key != &absent {
			break
		}
	}
	return key, value
}

// Line returns the line of a field such as "spec.pools[1].version", or of its
// nearest parent that the file has.
func (d *Document) Line(path string) int {
	node, line := d.node, d.node.Line
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		key, value := find(node, step, 0)
		if i, err := strconv.ParseUint(strings.TrimSuffix(step, "]"), 10, 31); err == nil && node.Kind == yaml.SequenceNode && int(i) < len(node.Content) {
			key, value = node.Content[i], node.Content[i]
		}
		if key == &absent {
			break
		}
		node, line = value, key.Line
	}
	return line
}

// JSON returns the object as kubectl would send it, but with numbers as strings:
// a version of 1.30 is not to become 1.3.
func (d *Document) JSON() ([]byte, error) {
	retag(d.node, false)
	var object map[string]any
	if err := d.node.Decode(&object); err != nil {
		return nil, fmt.Errorf("line %d: %s", d.node.Line, strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	return json.Marshal(object)
}

// booleans holds those of YAML 1.1, which kubectl reads.
var booleans = map[string]string{
	"y": "true", "yes": "true", "on": "true", "true": "true",
	"n": "false", "no": "false", "off": "false", "false": "false",
}

// retag leaves only the kinds of scalars that JSON has. It also makes text of a
// template's "{{ value }}", which YAML reads as a map whose key is a map.
func retag(node *yaml.Node, isKey bool) {
	truth := booleans[strings.ToLower(node.Value)]
	switch {
	case node.Kind == yaml.MappingNode && len(node.Content) == 2 && node.Content[0].Kind == yaml.MappingNode && len(node.Content[0].Content) > 0:
		node.Kind, node.Tag, node.Value, node.Content = yaml.ScalarNode, "!!str", "{{ "+node.Content[0].Content[0].Value+" }}", nil
	case node.Kind != yaml.ScalarNode:
		for i, child := range node.Content {
			retag(child, node.Kind == yaml.MappingNode && i%2 == 0)
		}
	case node.Tag == "!!merge", node.ShortTag() == "!!null" && !isKey:
	case node.Style == 0 && truth != "" && !isKey:
		node.Tag, node.Value = "!!bool", truth
	default:
		node.Tag = "!!str"
	}
}
