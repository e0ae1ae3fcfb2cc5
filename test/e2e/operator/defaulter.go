package main

import (
	"context"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/server/client"
)

// defaulter completes a version such as "v1.33" or "latest" to the newest
// release that the registry holds.
type defaulter struct{ tagprobe *client.Client }

// Default acts on creation alone: on an update, applying the same file again
// would upgrade the cluster whenever a patch had come out.
func (d defaulter) Default(ctx context.Context, cp *controlPlane) error {
	request, err := admission.RequestFromContext(ctx)
	if err != nil || request.Operation != admissionv1.Create {
		return err
	}
	release := releaseOf(cp)
	if release.version == "" || release.preloaded || strings.Contains(release.version, "+") {
		return nil
	}
	// The CRD takes only a whole version, so a failure here can only be a refusal.
	reply, err := d.tagprobe.Resolve(ctx, release.question())
	if err != nil {
		return invalidVersion(cp, "cannot complete it: "+err.Error())
	}
	if reply.Outcome() != answer.OK {
		return invalidVersion(cp, reply.Message)
	}
	return unstructured.SetNestedField(cp.Object, reply.Version, "spec", "version")
}
