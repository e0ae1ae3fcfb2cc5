package admission_test

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// object is a manifest that is never changed in place.
type object struct{ *unstructured.Unstructured }

var objects atomic.Int64

// sample reads a project's own sample, fills its placeholders as clusterctl would,
// and gives it a new name and no other metadata.
func sample(t *testing.T, file string) object {
	t.Helper()
	text := os.Expand(testData(t, "samples", file+".yaml"), func(name string) string {
		if _, fallback, found := strings.Cut(name, ":="); found {
			return fallback
		}
		if strings.HasSuffix(name, "_COUNT") {
			return "1"
		}
		return "default"
	})
	o := object{&unstructured.Unstructured{}}
	must(t, yaml.Unmarshal([]byte(text), o.Unstructured))
	return o.without("metadata").without("status").renamed()
}

// renamed returns a copy that is new to the cluster.
func (o object) renamed() object {
	return o.with("metadata.name", fmt.Sprint("object-", objects.Add(1)))
}

// with returns a copy in which a field, such as "spec.version", has a JSON value.
func (o object) with(path string, value any) object {
	o, names := object{o.DeepCopy()}, strings.Split(path, ".")
	parent := o.Object
	for _, name := range names[:len(names)-1] {
		if parent[name] == nil {
			parent[name] = map[string]any{}
		}
		parent = parent[name].(map[string]any)
	}
	parent[names[len(names)-1]] = runtime.DeepCopyJSONValue(value)
	return o
}

func (o object) without(path string) object {
	o = object{o.DeepCopy()}
	unstructured.RemoveNestedField(o.Object, strings.Split(path, ".")...)
	return o
}

func (o object) json(t *testing.T) string {
	t.Helper()
	data, err := o.MarshalJSON()
	must(t, err)
	return string(data)
}

// invalid is how kubectl begins a problem with a field.
func invalid(path, value string) string { return fmt.Sprintf("%s: Invalid value: %q", path, value) }
