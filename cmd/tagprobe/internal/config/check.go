package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// check returns each place where a node does not fit a type. The YAML library
// finds the same faults, but names Go types where users need keys.
func check(node *yaml.Node, t reflect.Type, path string) (faults []error) {
	node = cmp.Or(node.Alias, node)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case node.ShortTag() == "!!null":
	case node.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map):
		return checkMembers(node, t, path)
	case node.Kind == yaml.SequenceNode && kind == reflect.Slice:
		for i, item := range node.Content {
			faults = append(faults, check(item, t.Elem(), path+"["+strconv.Itoa(i)+"]")...)
		}
	case node.Decode(reflect.New(t).Interface()) != nil:
		faults = append(faults, fault(node, path, "write "+describe(t)))
	}
	return faults
}

func checkMembers(node *yaml.Node, t reflect.Type, path string) (faults []error) {
	known := keysOf(t)
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		switch at := join(path, key.Value); {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			for _, merged := range value.Content {
				faults = append(faults, check(merged, t, path)...)
			}
		case key.ShortTag() == "!!merge":
			faults = append(faults, check(value, t, path)...)
		case t.Kind() == reflect.Map:
			faults = append(faults, check(value, t.Elem(), at)...)
		case known[key.Value] != nil:
			faults = append(faults, check(value, known[key.Value], at)...)
		default:
			faults = append(faults, fault(key, at, "unknown key; "+advise(key.Value, slices.Sorted(maps.Keys(known)))))
		}
	}
	return faults
}

// keysOf returns the type of each key of a struct.
func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if key := field.Tag.Get("yaml"); key != ",inline" {
				keys[key] = field.Type
			} else {
				maps.Copy(keys, keysOf(field.Type))
			}
		}
	}
	return keys
}

func advise(key string, known []string) string {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace(key)
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, plain) }); i >= 0 {
		return "write " + known[i]
	}
	return "the keys here are " + strings.Join(known, ", ")
}

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[time.Duration]() {
		return "a duration with its unit, such as 30s, 5m or 24h"
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "keys and values, as in {key: value}"
	case reflect.Slice:
		return "a list, as in [a, b]"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "one value, in quotes if it has brackets or braces"
	case reflect.Float64:
		return "a number, without quotes"
	default:
		return "a whole number that is not negative, without quotes"
	}
}

func join(path, key string) string {
	if strings.ContainsAny(key, "./: \r\n") {
		return fmt.Sprintf("%s[%q]", path, key)
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

// fault never quotes a value, which may be a secret in the wrong place.
func fault(node *yaml.Node, path, fix string) error {
	return fmt.Errorf("line %d: %s: %s", node.Line, cmp.Or(path, "the file"), fix)
}
