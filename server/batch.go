package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

const (
	batchExample = `{"checks":[{"version":"v1.33.4"}]}`

	// A question takes up to 10 KiB while it waits for a registry, so batches of
	// more than smallBatch share a budget.
	smallBatch  = 8
	batchBudget = 2 * resolver.MaxBatch
)

var errTooManyChecks = fmt.Errorf("send at most %d checks at once", resolver.MaxBatch)

func (s *Server) checkAll(w http.ResponseWriter, r *http.Request) int {
	var timeout string
	if err := (answer.Params{{Name: "timeout", Text: &timeout}}).Decode(r.URL.RawQuery); err != nil {
		return writeProblem(w, badRequest(err))
	}
	ctx, cancel, err := within(r.Context(), timeout)
	if err != nil {
		return writeProblem(w, badRequest(err))
	}
	defer cancel()
	backend := s.options.Backend()
	ctx, cancel = context.WithTimeout(ctx, backend.Resolver.Timeout())
	defer cancel()
	body, refusal := s.bodies.read(ctx, w, r, maxBatchBytes)
	defer body.release()
	if refusal != nil {
		return writeProblem(w, refusal)
	}
	questions, err := parseBatch(body.Bytes())
	if err != nil {
		return writeProblem(w, badRequest(err))
	}
	done, refusal := s.queue(ctx, len(questions))
	if refusal != nil {
		return writeProblem(w, refusal)
	}
	defer done()
	answers, err := backend.Resolver.CheckAll(ctx, questions)
	if err != nil {
		return writeProblem(w, badRequest(err))
	}
	return writeList(w, http.StatusOK, `{"results":[`, answers, appendAnswer, "]}")
}

// queue waits until a batch of that size may be answered. Call done once it is.
func (s *Server) queue(ctx context.Context, size int) (done func(), refusal *problem) {
	switch {
	case size > resolver.MaxBatch:
		return nil, badRequest(errTooManyChecks)
	case size <= smallBatch:
		return func() {}, nil
	case s.batches.Acquire(ctx, int64(size)) != nil:
		return nil, &problem{http.StatusServiceUnavailable, "too many large batches are being answered; try again"}
	}
	return func() { s.batches.Release(int64(size)) }, nil
}

func parseBatch(data []byte) ([]answer.Question, error) {
	var (
		batch answer.Batch
		count int
	)
	// Counting as they come keeps a megabyte of "{}," from becoming 80 MB of questions.
	counted := json.UnmarshalFromFunc(func(*jsontext.Decoder, *answer.Question) error {
		if count++; count > resolver.MaxBatch {
			return errTooManyChecks
		}
		return errors.ErrUnsupported
	})
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &batch, json.RejectUnknownMembers(true), json.WithUnmarshalers(counted))
	switch {
	case errors.Is(err, errTooManyChecks):
		return nil, errTooManyChecks
	case err != nil:
		return nil, fmt.Errorf("%s; send a body such as %s", describeJSON(err), batchExample)
	case batch.Checks == nil:
		return nil, errors.New("checks is missing; send a body such as " + batchExample)
	}
	return batch.Checks, nil
}

// describeJSON says what is wrong with a body, without naming Go types.
func describeJSON(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("the body is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || semantic.JSONPointer == "":
		return "the body is not a JSON object"
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("%.128q is an unknown name", semantic.JSONPointer)
	default:
		return fmt.Sprintf("%.128q has a value of the wrong type", semantic.JSONPointer)
	}
}
