package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

// manner holds the parameters that say how to answer, and not what is asked.
type manner struct {
	format, timeout string
	fail            bool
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

func (s *Server) check(w http.ResponseWriter, r *http.Request) int {
	var question answer.Question
	return lookup(s, w, r, &question, question.Params(), (*resolver.Resolver).Check)
}

func (s *Server) resolve(w http.ResponseWriter, r *http.Request) int {
	var question answer.Question
	return lookup(s, w, r, &question, question.Params(), (*resolver.Resolver).Resolve)
}

func (s *Server) versions(w http.ResponseWriter, r *http.Request) int {
	var question answer.VersionsQuestion
	return lookup(s, w, r, &question, question.Params(), (*resolver.Resolver).Versions)
}

func (s *Server) plan(w http.ResponseWriter, r *http.Request) int {
	var question answer.PlanQuestion
	return lookup(s, w, r, &question, question.Params(), (*resolver.Resolver).Plan)
}

// lookup fills a question from the query string, asks it, and writes the answer.
func lookup[Q, T any, R reply[T]](s *Server, w http.ResponseWriter, r *http.Request, question *Q, params answer.Params,
	ask func(*resolver.Resolver, context.Context, *Q) (R, error),
) int {
	var m manner
	err := params.Decode(r.URL.RawQuery,
		answer.Param{Name: "format", Text: &m.format}, answer.Param{Name: "fail", Flag: &m.fail}, answer.Param{Name: "timeout", Text: &m.timeout})
	if err != nil {
		return writeProblem(w, badRequest(err))
	}
	text := strings.EqualFold(m.format, "text")
	if !text && m.format != "" && !strings.EqualFold(m.format, "json") {
		return writeProblem(w, badRequest(fmt.Errorf("format takes json or text, not %.64q", m.format)))
	}
	ctx, cancel, err := within(r.Context(), m.timeout)
	if err != nil {
		return writeProblem(w, badRequest(err))
	}
	defer cancel()
	result, err := ask(s.options.Backend().Resolver, ctx, question)
	if err != nil {
		return writeProblem(w, badRequest(err))
	}
	status := http.StatusOK
	if m.fail {
		status = outcomeStatus[result.Outcome()]
	}
	if text {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		return write(w, status, textType, []byte(result.Text()))
	}
	return writeJSON(w, status, jsonType, (*T)(result))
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
