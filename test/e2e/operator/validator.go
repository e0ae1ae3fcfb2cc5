package main

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tagprobe/tagprobe/server/client"
)

// validator refuses a version that nodes could not pull, or that policy forbids.
type validator struct{ tagprobe *client.Client }

func (v validator) ValidateCreate(ctx context.Context, cp *controlPlane) (admission.Warnings, error) {
	return v.check(ctx, cp)
}

// ValidateUpdate checks only a change of release. Otherwise a pruned tag would
// freeze every object that uses it, down to the removal of its finalizers.
func (v validator) ValidateUpdate(ctx context.Context, old, cp *controlPlane) (admission.Warnings, error) {
	if releaseOf(old) == releaseOf(cp) || cp.GetDeletionTimestamp() != nil {
		return nil, nil
	}
	return v.check(ctx, cp)
}

func (validator) ValidateDelete(context.Context, *controlPlane) (admission.Warnings, error) {
	return nil, nil
}

func (v validator) check(ctx context.Context, cp *controlPlane) (admission.Warnings, error) {
	release := releaseOf(cp)
	if release.version == "" || release.preloaded {
		return nil, nil
	}
	question := release.question()
	question.Exact = true // Nodes get the version as it is written.
	reply, err := v.tagprobe.Check(ctx, question)
	if err != nil {
		return admission.Warnings{"spec.version was not checked: " + err.Error()}, nil //nolint:nilerr // An outage must block no one.
	}
	if !reply.Allowed {
		return reply.Warnings, invalidVersion(cp, reply.Message)
	}
	return reply.Warnings, nil
}
