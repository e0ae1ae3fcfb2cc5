package resolver

import (
	"context"
	"fmt"
	"sync"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/evidence"
)

// MaxBatch is the most questions in one batch.
const MaxBatch = 1000

// Check answers one question.
func (r *Resolver) Check(ctx context.Context, question *answer.Question) (*answer.Answer, error) {
	return r.CheckInto(ctx, question, new(answer.Answer))
}

// CheckInto is Check for a caller that is done with an earlier answer. It
// overwrites and returns that one, and reuses its lists.
func (r *Resolver) CheckInto(ctx context.Context, question *answer.Question, a *answer.Answer) (*answer.Answer, error) {
	c, err := r.answer(ctx, &Request{Question: *question}, registry.Lookup, a)
	if err != nil {
		return nil, err
	}
	c.release()
	return a, nil
}

// Inspect answers a controller's request, from admission's share of the limits.
func (r *Resolver) Inspect(ctx context.Context, request *Request) (*Report, error) {
	report := new(Report)
	c, err := r.answer(ctx, request, registry.Admission, &report.Answer)
	if err != nil {
		return nil, err
	}
	defer c.release()
	report.Problems = c.itemize(report.Images)
	return report, nil
}

func (r *Resolver) answer(ctx context.Context, request *Request, lane registry.Lane, a *answer.Answer) (*inspection, error) {
	var q query
	if err := r.parse(&q, request, lane == registry.Lookup); err != nil {
		return nil, err
	}
	in := r.inquire(ctx, lane)
	c := r.inspect(ctx, &in, &q, a)
	r.observe(a, &in)
	return c, nil
}

// CheckAll answers several questions in order, under one deadline.
func (r *Resolver) CheckAll(ctx context.Context, questions []answer.Question) ([]answer.Answer, error) {
	if len(questions) > MaxBatch {
		return nil, fmt.Errorf("there are %d checks; send at most %d at once", len(questions), MaxBatch)
	}
	queries := make([]query, len(questions))
	for i := range questions {
		if err := r.parse(&queries[i], &Request{Question: questions[i]}, true); err != nil {
			return nil, fmt.Errorf("checks[%d]: %w", i, err)
		}
	}
	answers, patient := make([]answer.Answer, len(queries)), r.inquire(ctx, registry.Lookup)
	var waiting sync.WaitGroup
	for i := range queries {
		// Only a question that the cache cannot answer costs a goroutine.
		in := patient.Hurried()
		if r.inspect(ctx, &in, &queries[i], &answers[i]).release(); !in.Waited() {
			r.observe(&answers[i], &in)
			continue
		}
		waiting.Go(func() {
			own := patient
			r.inspect(ctx, &own, &queries[i], &answers[i]).release()
			r.observe(&answers[i], &in)
		})
	}
	waiting.Wait()
	return answers, nil
}

// Validate reports whether a question is well formed, without answering it.
func (r *Resolver) Validate(question *answer.Question) error {
	return r.parse(new(query), &Request{Question: *question}, true)
}

// check returns the answer to a query.
func (r *Resolver) check(ctx context.Context, in *evidence.Inquiry, q query) *answer.Answer {
	a := new(answer.Answer)
	r.inspect(ctx, in, &q, a).release()
	return a
}
