package main

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// controlPlane stands in for the operator's own API type.
type controlPlane = unstructured.Unstructured

// release is the part of a control plane that says what its nodes will pull.
type release struct {
	version, registry string
	// preloaded nodes pull nothing, so no registry can speak for them.
	preloaded bool
}

// releaseOf reads a field of the wrong type as absent: the CRD's schema refuses it.
func releaseOf(cp *controlPlane) (r release) {
	r.version, _, _ = unstructured.NestedString(cp.Object, "spec", "version")
	r.registry, _, _ = unstructured.NestedString(cp.Object, "spec", "agentConfig", "systemDefaultRegistry")
	r.preloaded, _, _ = unstructured.NestedBool(cp.Object, "spec", "agentConfig", "airGapped")
	return r
}

func (r release) question() answer.Question {
	return answer.Question{Distribution: "rke2", Version: r.version, Registry: r.registry}
}

// invalidVersion returns the error that kubectl prints with the field's path.
func invalidVersion(cp *controlPlane, message string) error {
	return apierrors.NewInvalid(cp.GroupVersionKind().GroupKind(), cp.GetName(), field.ErrorList{
		field.Invalid(field.NewPath("spec", "version"), releaseOf(cp).version, message),
	})
}
