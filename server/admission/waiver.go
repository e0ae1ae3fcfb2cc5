package admission

import "strings"

// skipAnnotation, set to "true", turns an object's denials into warnings.
const skipAnnotation = "tagprobe/skip"

const (
	veleroRestore = `metadata.labels.velero\.io/restore-name`
	veleroBackup  = `metadata.labels.velero\.io/backup-name`
	capiPaused    = `metadata.annotations.cluster\.x-k8s\.io/paused`
)

// waiver says why an object may not be denied, if so. An object that is moved or
// restored describes a cluster that already runs. The marks of that stay on the
// object, so they count only when they arrive.
func (k *kind) waiver(o, old *Object) string {
	arrives := func(path string) bool {
		mark := o.get(path)
		return mark.set() && (old == nil || old.get(path).json != mark.json)
	}
	switch {
	case strings.EqualFold(strings.TrimSpace(o.get("metadata.annotations."+skipAnnotation).string()), "true"):
		return "the object is annotated " + skipAnnotation
	case arrives(veleroRestore) || arrives(veleroBackup):
		return "the object is being restored by Velero"
	case old != nil:
		return ""
	case o.get(capiPaused).set() || k.isPaused(o):
		return "the object arrives paused"
	// clusterctl pauses the Cluster alone. What it owns comes with its finalizers,
	// which only a controller that has run it would have added.
	case o.get("metadata.finalizers").filled() && strings.Contains(o.get("metadata.ownerReferences").json, `cluster.x-k8s.io/`):
		return "the object is being moved from another cluster"
	}
	return ""
}

// isPaused takes an annotation by its presence, as controllers do.
func (k *kind) isPaused(o *Object) bool {
	if k.paused == "" {
		return false
	}
	paused := o.get(k.paused)
	return paused.set() && paused.json != "false"
}
