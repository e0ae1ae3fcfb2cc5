package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

type providerRequest struct {
	Kind    string `json:"kind"`
	Request struct {
		Keys []string `json:"keys"`
	} `json:"request"`
}

type providerResponse struct {
	items       []providerItem
	systemError string
}

// providerItem has an answer, or else says what is wrong with its key.
type providerItem struct {
	key, fault string
	answer     *answer.Answer
}

// gatekeeper is an external data provider.
func (s *Server) gatekeeper(w http.ResponseWriter, r *http.Request) int {
	backend := s.options.Backend()
	ctx, cancel := context.WithTimeout(r.Context(), backend.Resolver.Timeout())
	defer cancel()
	body, refusal := s.bodies.read(ctx, w, r, maxBatchBytes)
	defer body.release()
	if refusal != nil {
		return refuseGatekeeper(w, refusal)
	}
	var request providerRequest
	if err := json.Unmarshal(body.Bytes(), &request); err != nil {
		return refuseGatekeeper(w, badRequest(errors.New(describeJSON(err))))
	}
	if request.Kind != "ProviderRequest" {
		return refuseGatekeeper(w, badRequest(errors.New("the body is not a ProviderRequest")))
	}
	done, refusal := s.queue(ctx, len(request.Request.Keys))
	if refusal != nil {
		return refuseGatekeeper(w, refusal)
	}
	defer done()
	response, err := provide(ctx, backend.Resolver, request.Request.Keys)
	if err != nil {
		return refuseGatekeeper(w, badRequest(err))
	}
	return writeProviderResponse(w, http.StatusOK, response)
}

// provide leaves out a key whose verdict a registry's failure has made unknown:
// Gatekeeper caches items, their errors too, but not systemError.
func provide(ctx context.Context, r *resolver.Resolver, keys []string) (response providerResponse, err error) {
	response.items = make([]providerItem, 0, len(keys))
	asked, questions := make([]string, 0, len(keys)), make([]answer.Question, len(keys))
	for _, key := range keys {
		if err := parseKey(r, key, &questions[len(asked)]); err != nil {
			response.items = append(response.items, providerItem{key: key, fault: err.Error()})
		} else {
			asked = append(asked, key)
		}
	}
	answers, err := r.CheckAll(ctx, questions[:len(asked)])
	for i := range answers {
		if a := &answers[i]; a.Outcome() == answer.Undecided && a.Reason != answer.RegistryNotAllowed {
			response.systemError = cmp.Or(response.systemError, a.Message)
		} else {
			response.items = append(response.items, providerItem{key: asked[i], answer: a})
		}
	}
	return response, err
}

// parseKey reads a query string, or else an image reference, which has no "=".
func parseKey(r *resolver.Resolver, key string, question *answer.Question) error {
	if *question = (answer.Question{}); !strings.Contains(key, "=") {
		question.Image = key
	} else if err := question.Params().Decode(strings.TrimPrefix(key, "?")); err != nil {
		return err
	}
	return r.Validate(question)
}

// refuseGatekeeper words an error for Gatekeeper, which ignores the status and
// would read any other body as an empty success.
func refuseGatekeeper(w http.ResponseWriter, p *problem) int {
	return writeProviderResponse(w, p.status, providerResponse{systemError: p.detail})
}

func writeProviderResponse(w http.ResponseWriter, status int, response providerResponse) int {
	const head = `{"apiVersion":"externaldata.gatekeeper.sh/v1beta1","kind":"ProviderResponse","response":{"idempotent":true,"items":[`
	return writeList(w, status, head, response.items, appendProviderItem, string(appendText(nil, `],"systemError":`, response.systemError))+"}}")
}

func appendProviderItem(b []byte, item *providerItem) []byte {
	if b = appendText(b, `{"key":`, item.key); item.answer == nil {
		return append(appendText(b, `,"error":`, item.fault), '}')
	}
	return append(appendAnswer(append(b, `,"value":`...), item.answer), '}')
}
