package lint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/server/client"
)

// malformed is a fault of one object, which does not end the run.
type malformed struct{ error }

// Local judges objects in this process.
type Local struct{ *admission.Reviewer }

// Decide implements [Judge].
func (l Local) Decide(ctx context.Context, object, old []byte) (admission.Decision, error) {
	review, err := admission.ParseReview(reviewOf(object, old))
	if err != nil {
		return admission.Decision{}, malformed{errors.Unwrap(err)}
	}
	return l.Review(ctx, review), nil
}

// Remote has a service judge objects, under its configuration.
type Remote struct{ *client.Client }

// Checks implements [Judge]. Only the service knows its kinds, so it is sent all
// objects but those that hold secrets.
func (Remote) Checks(_, kind string) bool { return kind != "Secret" }

// Decide implements [Judge].
func (r Remote) Decide(ctx context.Context, object, old []byte) (admission.Decision, error) {
	content, err := r.Review(ctx, reviewOf(object, old))
	if refusal, ok := errors.AsType[*client.Error](err); ok && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusRequestEntityTooLarge) {
		return admission.Decision{}, malformed{err}
	} else if err != nil {
		return admission.Decision{}, err
	}
	var reply admission.Reply
	if json.Unmarshal(content, &reply) != nil || reply.Response.UID != uid {
		return admission.Decision{}, errors.New("the reply is not an AdmissionReview")
	}
	return reply.Response.Decision(), nil
}

const uid = "lint"

func reviewOf(object, old []byte) []byte {
	operation := "UPDATE"
	if old == nil {
		operation, old = "CREATE", []byte("null")
	}
	return fmt.Appendf(nil, `{"apiVersion":%q,"kind":"AdmissionReview","request":{"uid":%q,"operation":%q,"object":%s,"oldObject":%s}}`,
		admission.ReviewVersion, uid, operation, object, old)
}
