package review

import (
	_ "embed"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

var (
	//go:embed tenant.yaml
	tenantManifest string
	//go:embed status.yaml
	tenantStatus string
)

// TenantManifest returns a TenantControlPlane with every add-on, as its owner
// keeps it in a file.
func TenantManifest(name, version string) string {
	return strings.NewReplacer("NAME", name, "VERSION", fmt.Sprintf("%q", version)).Replace(tenantManifest)
}

// Tenant returns that manifest as the API server stores it once Kamaji has made
// it ready, with status and managed fields.
func Tenant(version string) *unstructured.Unstructured {
	tenant, status := parse(TenantManifest("payments", version)), parse(tenantStatus)
	applied := map[string]any{"spec": tenant["spec"]}
	tenant["status"] = status["status"]
	metadata := tenant["metadata"].(map[string]any)
	metadata["uid"], metadata["resourceVersion"], metadata["generation"] = "c41d7a52-08be-4f37-b1a9-6e3f5d2c8a10", "48213377", int64(7)
	metadata["creationTimestamp"], metadata["finalizers"] = "2026-03-02T09:14:07Z", []any{"finalizer.kamaji.clastix.io"}
	metadata["managedFields"] = []any{managedBy("kustomize-controller", "", applied), managedBy("kamaji", "status", status)}
	return &unstructured.Unstructured{Object: tenant}
}

// Upgrade returns the review of a [Tenant] whose version changes: about 16 KB.
func Upgrade(from, to string) string { return Encode(Tenant(to), Tenant(from)) }

// LargeUpgrade is an [Upgrade] that many small mounts swell to about size bytes.
// They stand before the version, so a reader must get past them all.
func LargeUpgrade(from, to string, size int) string {
	mount := func(i int) any {
		return map[string]any{"name": fmt.Sprintf("volume-%06d", i), "mountPath": fmt.Sprintf("/etc/extra/%06d", i), "readOnly": true}
	}
	mounts := make([]any, (size-len(Upgrade(from, to)))/2/len(encode(mount(0))+","))
	for i := range mounts {
		mounts[i] = mount(i)
	}
	object, old := Tenant(to), Tenant(from)
	for _, tenant := range []*unstructured.Unstructured{object, old} {
		if err := unstructured.SetNestedSlice(tenant.Object, mounts, "spec", "controlPlane", "deployment", "additionalVolumeMounts", "apiServer"); err != nil {
			panic(err)
		}
	}
	return Encode(object, old)
}

func managedBy(manager, subresource string, fields map[string]any) map[string]any {
	entry := map[string]any{
		"apiVersion": "kamaji.clastix.io/v1alpha1", "manager": manager, "operation": "Update", "time": "2026-09-21T16:40:52Z",
		"fieldsType": "FieldsV1", "fieldsV1": fieldSet(fields),
	}
	if subresource != "" {
		entry["subresource"] = subresource
	}
	return entry
}

func fieldSet(value any) map[string]any {
	set := map[string]any{}
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		set["f:"+name] = fieldSet(field)
	}
	return set
}

func parse(text string) (object map[string]any) {
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		panic(err) // The text is embedded.
	}
	return object
}
