package service

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// Response is a whole HTTP reply.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends a request, with any body as JSON. Unlike the methods that take a test,
// it may be called from any goroutine.
func (s *Service) Do(method, path, body string) (Response, error) {
	req, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := s.Client.Do(req)
	if err != nil {
		return Response{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return Response{resp.StatusCode, resp.Header, string(data)}, err
}

// Fetch decodes the reply to a GET, which must have the status 200. It may be
// called from any goroutine.
func Fetch[T any](s *Service, path string) (reply T, err error) {
	response, err := s.Do(http.MethodGet, path, "")
	if err != nil {
		return reply, err
	}
	if response.Status != http.StatusOK {
		return reply, fmt.Errorf("GET %s: status %d: %s", path, response.Status, response.Body)
	}
	return reply, json.Unmarshal([]byte(response.Body), &reply)
}

func mustFetch[T any](t testing.TB, s *Service, path string) T {
	t.Helper()
	reply, err := Fetch[T](s, path)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// Check asks /v1/check, with a query such as "version=v1.33.4".
func (s *Service) Check(t testing.TB, query string) answer.Answer {
	t.Helper()
	return mustFetch[answer.Answer](t, s, "/v1/check?"+query)
}

// Resolve asks /v1/resolve.
func (s *Service) Resolve(t testing.TB, query string) answer.Answer {
	t.Helper()
	return mustFetch[answer.Answer](t, s, "/v1/resolve?"+query)
}

// Versions asks /v1/versions.
func (s *Service) Versions(t testing.TB, query string) answer.Versions {
	t.Helper()
	return mustFetch[answer.Versions](t, s, "/v1/versions?"+query)
}

// Expect checks that the answer to a query has one of the reasons, with the
// verdict that belongs to it and a message of one line.
func (s *Service) Expect(t testing.TB, query string, reasons ...answer.Reason) answer.Answer {
	t.Helper()
	got := s.Check(t, query)
	if !slices.Contains(reasons, got.Reason) || got.Verdict != verdictOf(got.Reason) {
		t.Errorf("%s: got %s %s (%s), want %v", query, got.Verdict, got.Reason, got.Message, reasons)
	}
	if got.Message == "" || strings.ContainsAny(got.Message, "\r\n") {
		t.Errorf("%s: got the message %q, want one line", query, got.Message)
	}
	return got
}

// Await repeats a query until its answer is accepted, for at most 20 seconds.
func (s *Service) Await(t testing.TB, query string, accept func(answer.Answer) bool) answer.Answer {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		got := s.Check(t, query)
		if accept(got) {
			return got
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s: still %s %s (%s), stale %t", query, got.Verdict, got.Reason, got.Message, got.Stale)
		}
	}
}

// Fresh accepts an answer that has the reason and is not stale, for [Service.Await].
func Fresh(reason answer.Reason) func(answer.Answer) bool {
	return func(got answer.Answer) bool { return got.Reason == reason && !got.Stale }
}

// Burst sends n copies of a query at once, and counts the answers by reason.
func (s *Service) Burst(t testing.TB, n int, query string) map[answer.Reason]int {
	t.Helper()
	var (
		wg     sync.WaitGroup
		mu     sync.Mutex
		counts = map[answer.Reason]int{}
	)
	for range n {
		wg.Go(func() {
			got, err := Fetch[answer.Answer](s, "/v1/check?"+query)
			if err != nil {
				t.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			counts[got.Reason]++
		})
	}
	wg.Wait()
	return counts
}

func verdictOf(reason answer.Reason) answer.Verdict {
	switch reason {
	case answer.Found:
		return answer.Exists
	case answer.VersionNotFound, answer.IncompleteRelease, answer.NotMirrored,
		answer.RepositoryNotFound, answer.PlatformMissing, answer.InvalidVersion:
		return answer.Missing
	default:
		return answer.Unknown
	}
}
