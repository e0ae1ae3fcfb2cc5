package server

import (
	"context"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/tagprobe/tagprobe/server/admission"
)

// validate answers an AdmissionReview. A body that cannot be read has no uid to
// answer to, so it gets an HTTP error and the webhook's failure policy decides.
func (s *Server) validate(w http.ResponseWriter, r *http.Request) int {
	backend := s.options.Backend()
	ctx, cancel := context.WithTimeout(r.Context(), reviewBudget(r, backend.Resolver.Timeout()))
	defer cancel()
	body, refusal := s.bodies.read(ctx, w, r, maxReviewBytes)
	defer body.release()
	if refusal != nil {
		return writeProblem(w, refusal)
	}
	review, err := admission.ParseReview(body.Bytes())
	if err != nil {
		return writeProblem(w, badRequest(err))
	}
	decision := backend.Reviewer.Review(ctx, review)
	s.options.Metrics.Reviewed(&decision)
	s.logReview(review, &decision)
	return writeJSON(w, http.StatusOK, jsonType, new(review.Reply(&decision)))
}

// reviewBudget cuts our own timeout to the time that the API server is sure to
// wait. It rounds what it states up to a whole second.
func reviewBudget(r *http.Request, own time.Duration) time.Duration {
	stated, err := time.ParseDuration(r.URL.Query().Get("timeout"))
	if err != nil || stated <= 0 {
		return own
	}
	return min(own, max(stated-time.Second, stated/2))
}

// logReview is quiet about objects that simply pass.
func (s *Server) logReview(review *admission.Review, decision *admission.Decision) {
	if decision.Result != admission.Denied && decision.Result != admission.Unchecked {
		return
	}
	if entry := s.options.Log.Check(zap.InfoLevel, "admission "+string(decision.Result)); entry != nil {
		entry.Write(zap.String("uid", review.UID), zap.String("kind", decision.Kind), zap.String("namespace", review.Object.Namespace()),
			zap.String("name", review.Object.Name()), zap.String("field", decision.Findings[0].Field), zap.String("message", decision.Findings[0].Message))
	}
}
