package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

// manner holds the parameters that say how to answer, and not what is asked.
type manner struct {
	format, timeout string
	fail            bool
}

func (m *manner) params() answer.Params {
	return answer.Params{{Name: "format", Text: &m.format}, {Name: "fail", Flag: &m.fail}, {Name: "timeout", Text: &m.timeout}}
}

func (m *manner) validate() error {
	if m.format == "" || strings.EqualFold(m.format, "json") || strings.EqualFold(m.format, "text") {
		return nil
	}
	return fmt.Errorf("format takes json or text, not %.64q", m.format)
}

// outcomeStatus holds the statuses for fail=true.
var outcomeStatus = map[answer.Outcome]int{
	answer.OK:        http.StatusOK,
	answer.NotFound:  http.StatusNotFound,
	answer.Refused:   http.StatusUnprocessableEntity,
	answer.Undecided: http.StatusServiceUnavailable,
}

// reply is an answer of any shape.
type reply[T any] interface {
	*T
	Outcome() answer.Outcome
	Text() string
}

// form is a question with its parameters bound and room for its answer, which are
// worth keeping for the next request.
type form[Q, T any] struct {
	question Q
	manner   manner
	params   answer.Params
	spare    *T
}

// asker answers a question, and may do so by overwriting spare.
type asker[Q, T any] func(r *resolver.Resolver, ctx context.Context, question *Q, spare *T) (*T, error)

// afresh makes an asker of a method that has no use for a spare answer.
func afresh[Q, T any](ask func(*resolver.Resolver, context.Context, *Q) (*T, error)) asker[Q, T] {
	return func(r *resolver.Resolver, ctx context.Context, question *Q, _ *T) (*T, error) {
		return ask(r, ctx, question)
	}
}

// lookup returns the handler that fills a question from the query string and asks it.
func lookup[Q, T any, R reply[T]](s *Server, bind func(*Q) answer.Params, ask asker[Q, T]) handler {
	forms := sync.Pool{New: func() any {
		f := &form[Q, T]{spare: new(T)}
		f.params = append(bind(&f.question), f.manner.params()...)
		return f
	}}
	return func(w http.ResponseWriter, r *http.Request) int {
		f := forms.Get().(*form[Q, T])
		defer forms.Put(f)
		*f = form[Q, T]{params: f.params, spare: f.spare}
		if err := cmp.Or(f.params.Decode(r.URL.RawQuery), f.manner.validate()); err != nil {
			return writeProblem(w, badRequest(err))
		}
		ctx, cancel, err := within(r.Context(), f.manner.timeout)
		if err != nil {
			return writeProblem(w, badRequest(err))
		}
		defer cancel()
		result, err := ask(s.options.Backend().Resolver, ctx, &f.question, f.spare)
		if err != nil {
			return writeProblem(w, badRequest(err))
		}
		status := http.StatusOK
		if f.manner.fail {
			status = outcomeStatus[R(result).Outcome()]
		}
		if strings.EqualFold(f.manner.format, "text") {
			w.Header().Set("X-Content-Type-Options", "nosniff")
			return write(w, status, textType, []byte(R(result).Text()))
		}
		return writeJSON(w, status, jsonType, result)
	}
}

// within applies a caller's timeout, if it gave one.
func within(ctx context.Context, timeout string) (context.Context, context.CancelFunc, error) {
	if timeout == "" {
		return ctx, func() {}, nil
	}
	limit, err := time.ParseDuration(strings.TrimSpace(timeout))
	if err != nil || limit <= 0 {
		return nil, nil, fmt.Errorf("timeout takes a duration above zero, such as 500ms or 2s, not %.64q", timeout)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	return ctx, cancel, nil
}
