package admission

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// ReviewVersion is the API version of the AdmissionReviews that are read and written.
const ReviewVersion = "admission.k8s.io/v1"

// Review is the request of an AdmissionReview.
type Review struct {
	UID, Operation, SubResource string
	// Object is empty in a deletion, and OldObject in a creation.
	Object, OldObject *Object
}

// ParseReview reads an AdmissionReview. The result refers to data.
func ParseReview(data []byte) (*Review, error) {
	var (
		review           = Review{Object: &Object{}, OldObject: &Object{}}
		apiVersion, kind string
	)
	err := decode(data, func(d decoder) error {
		return d.members("it", func(name []byte) error {
			switch string(name) {
			case `"apiVersion"`:
				return d.text(name, &apiVersion)
			case `"kind"`:
				return d.text(name, &kind)
			case `"request"`:
				return d.members("its request", func(name []byte) error { return review.read(d, name) })
			}
			return d.skip()
		})
	})
	switch {
	case errors.Is(err, io.EOF):
		err = errors.New("it is empty")
	case err != nil:
	case apiVersion != ReviewVersion || kind != "AdmissionReview":
		err = fmt.Errorf("its apiVersion is %.64q and its kind %.64q", apiVersion, kind)
	case review.UID == "" || len(review.UID) > maxText:
		err = errors.New("it has no valid request.uid")
	case review.Operation == "":
		err = errors.New("it has no request.operation")
	case review.writes() && review.Object.Kind == "":
		err = errors.New("it has no request.object with a kind")
	}
	if err != nil {
		return nil, fmt.Errorf("the body is not an AdmissionReview of %s: %w", ReviewVersion, err)
	}
	return &review, nil
}

func (r *Review) read(d decoder, name []byte) (err error) {
	switch string(name) {
	case `"uid"`:
		return d.text(name, &r.UID)
	case `"operation"`:
		return d.text(name, &r.Operation)
	case `"subResource"`:
		return d.text(name, &r.SubResource)
	case `"object"`:
		r.Object, err = d.object()
	case `"oldObject"`:
		r.OldObject, err = d.object()
	default:
		err = d.skip()
	}
	return err
}

// writes reports whether the request creates or updates an object itself.
func (r *Review) writes() bool {
	return r.SubResource == "" && (r.Operation == "CREATE" || r.Operation == "UPDATE")
}

// Review decides a request.
func (r *Reviewer) Review(ctx context.Context, review *Review) Decision {
	switch {
	case !review.writes():
		return Decision{Kind: OtherKind, Result: Skipped}
	case review.OldObject.Kind == "":
		return r.Judge(ctx, review.Object, nil)
	default:
		return r.Judge(ctx, review.Object, review.OldObject)
	}
}
