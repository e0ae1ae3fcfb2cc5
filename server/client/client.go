// Package client asks a running tagprobe service. It imports the standard library
// and the answer types alone.
//
// Every verdict, "unknown" too, is an answer. An error means that the service
// could not be asked or that the question was malformed.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

const (
	// DefaultTimeout is above the time that a service with default settings takes.
	DefaultTimeout = 5 * time.Second
	// maxReplyBytes is above the size of a list of 250,000 versions.
	maxReplyBytes = 64 << 20
)

// Options holds the optional settings of a [Client].
type Options struct {
	// Token is the bearer token, if the service wants one.
	Token string
	// Timeout bounds each call. It defaults to [DefaultTimeout].
	Timeout time.Duration
	// HTTPClient carries the calls. Set it for a private CA or a client certificate.
	HTTPClient *http.Client
}

// Client is safe for concurrent use. It tells the service each call's deadline,
// so that a slow registry gives an "unknown" answer in time, and not an error.
type Client struct {
	base    string
	options Options
}

// Error is a reply that is no answer. Status 400 means a malformed question.
type Error struct {
	Status int    `json:"-"`
	Detail string `json:"detail"`
}

func (e *Error) Error() string {
	return cmp.Or(e.Detail, fmt.Sprintf("the service answered %d %s", e.Status, http.StatusText(e.Status)))
}

// New returns a client for the service at a URL such as "http://127.0.0.1:8585".
func New(baseURL string, options Options) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.RawQuery+base.Fragment != "" {
		return nil, errors.New("the service's address is not a URL such as http://127.0.0.1:8585")
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	if options.HTTPClient == nil {
		// The default transport keeps two connections, too few for a busy webhook.
		options.HTTPClient = &http.Client{Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute,
		}}
	}
	return &Client{strings.TrimRight(base.String(), "/"), options}, nil
}

// Check asks whether one version or image exists and may be used.
func (c *Client) Check(ctx context.Context, question answer.Question) (*answer.Answer, error) {
	return get(ctx, c, "/v1/check", question.Params(), func(a *answer.Answer) answer.Verdict { return a.Verdict })
}

// Resolve answers for the newest complete, allowed version that matches
// question.Version: a minor, a range, "latest" or "default".
func (c *Client) Resolve(ctx context.Context, question answer.Question) (*answer.Answer, error) {
	return get(ctx, c, "/v1/resolve", question.Params(), func(a *answer.Answer) answer.Verdict { return a.Verdict })
}

// Versions lists the versions that the registry has, newest first.
func (c *Client) Versions(ctx context.Context, question answer.VersionsQuestion) (*answer.Versions, error) {
	return get(ctx, c, "/v1/versions", question.Params(), func(v *answer.Versions) answer.Verdict { return v.Verdict })
}

// Plan finds the upgrade path between two versions.
func (c *Client) Plan(ctx context.Context, question answer.PlanQuestion) (*answer.Plan, error) {
	return get(ctx, c, "/v1/plan", question.Params(), func(p *answer.Plan) answer.Verdict { return p.Verdict })
}

// CheckAll answers up to 1,000 questions in one call, in order.
func (c *Client) CheckAll(ctx context.Context, questions []answer.Question) ([]answer.Answer, error) {
	body, err := json.Marshal(answer.Batch{Checks: append([]answer.Question{}, questions...)})
	if err != nil {
		return nil, err
	}
	var results answer.Results
	if err := c.call(ctx, http.MethodPost, "/v1/check", "", body, &results); err != nil {
		return nil, err
	}
	if len(results.Results) != len(questions) {
		return nil, errNotTagprobe
	}
	return results.Results, nil
}

// Review sends an AdmissionReview in JSON, and returns the one that answers it.
func (c *Client) Review(ctx context.Context, review []byte) (reply json.RawMessage, err error) {
	err = c.call(ctx, http.MethodPost, "/v1/admission/validate", "", review, &reply)
	return reply, err
}

var errNotTagprobe = errors.New("the reply is not one of tagprobe's; check the service's address")

func get[T any](ctx context.Context, c *Client, path string, params answer.Params, verdict func(*T) answer.Verdict) (*T, error) {
	reply := new(T)
	if err := c.call(ctx, http.MethodGet, path, params.Encode(), nil, reply); err != nil {
		return nil, err
	}
	if verdict(reply) == "" {
		return nil, errNotTagprobe
	}
	return reply, nil
}

func (c *Client) call(ctx context.Context, method, path, query string, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	deadline, _ := ctx.Deadline()
	target := fmt.Sprintf("%s%s?timeout=%dms&%s", c.base, path, max(1, time.Until(deadline).Milliseconds()), query)
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(target, "&"), bytes.NewReader(body))
	if err != nil {
		return err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.options.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.options.Token)
	}
	response, err := c.options.HTTPClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	switch {
	case err != nil:
		return fmt.Errorf("reading the reply: %w", err)
	case response.StatusCode != http.StatusOK:
		refusal := &Error{Status: response.StatusCode}
		_ = json.Unmarshal(content, refusal) // a proxy's page has no detail to show
		return refusal
	case json.Unmarshal(content, reply) != nil:
		return errNotTagprobe
	}
	return nil
}
