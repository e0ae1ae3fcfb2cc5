package soak_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
	"github.com/tagprobe/tagprobe/test/service"
)

// madeUpEvery gives 100,000 made-up versions in ten minutes.
const madeUpEvery = 10 * time.Minute / 100_000

const (
	// wrong is the outcome of a reply that must never be given.
	wrong = "wrong"
	// limited is an expired release that tagprobe's limit on requests kept it from
	// confirming. It is wrong once the registry is seen to fail: a stale answer is due.
	limited = "rate-limited"
)

var inventions atomic.Int64

// madeUp returns a version that was never released, and never asked about before.
func madeUp() string {
	n := inventions.Add(1)
	return fmt.Sprintf("v1.%d.%d", 28+n%9, 100+n)
}

func (s *soak) release(n int) string { return s.releases[n%len(s.releases)] }

// pace makes one call for each interval of a cycle, with at most callers under way.
// A call that is behind its time is made late, and never left out.
func (s *soak) pace(interval time.Duration, callers int, call func(n int)) {
	var calls sync.WaitGroup
	began, slots := time.Now(), make(chan struct{}, callers)
	for n := 0; time.Duration(n)*interval < s.cycle && !s.t.Failed(); n++ {
		time.Sleep(time.Until(began.Add(time.Duration(n) * interval)))
		slots <- struct{}{}
		calls.Go(func() {
			call(n)
			<-slots
		})
	}
	calls.Wait()
}

// send makes a request, a POST if it has a body, and counts the outcome that judge names.
func (s *soak) send(to *service.Service, caller, path, body string, judge func(service.Response) string) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	began, before := time.Now(), s.registry.now()
	reply, err := to.Do(method, path, body)
	took, outcome := time.Since(began), wrong
	if err == nil {
		outcome = judge(reply)
	}
	if outcome == limited && s.registry.failingBefore(began.Add(-deadline)) {
		outcome = wrong
	}
	s.tally.add(caller+": "+outcome, took)
	if outcome == wrong || took > deadline+s.grace {
		s.t.Errorf("%s, %s: %s after %s (registry %s, then %s), with error %v, status %d and %.600s",
			caller, path, outcome, took, before, s.registry.now(), err, reply.Status, reply.Body)
	}
}

// decoded judges a JSON reply, which must have the status 200.
func decoded[T any](judge func(*T) string) func(service.Response) string {
	return func(reply service.Response) string {
		var value T
		if reply.Status != http.StatusOK || json.Unmarshal([]byte(reply.Body), &value) != nil {
			return wrong
		}
		return judge(&value)
	}
}

// found judges the answer about a release. It was listed before the first fault,
// so no fault of the registry's may make it unknown.
func found(a *answer.Answer) string {
	switch {
	case a.Verdict == answer.Unknown && a.Reason == answer.RateLimited:
		return limited
	case a.Verdict != answer.Exists || !a.Allowed:
		return wrong
	case a.Stale:
		return "stale"
	default:
		return "exists"
	}
}

func (s *soak) askReleases() {
	s.pace(10*time.Millisecond, 300, func(n int) {
		version := s.release(n)
		minor := version[:strings.LastIndexByte(version, '.')]
		switch n % 10 {
		case 0:
			s.send(s.tagprobe, "resolve", "/v1/resolve?version="+minor, "", decoded(found))
		case 1:
			s.send(s.tagprobe, "versions", "/v1/versions?constraint="+minor, "", decoded(func(v *answer.Versions) string {
				listed := slices.ContainsFunc(v.Versions, func(r answer.Release) bool { return r.Version == version })
				return found(&answer.Answer{Verdict: v.Verdict, Reason: v.Reason, Allowed: listed, Stale: v.Stale})
			}))
		case 2:
			s.send(s.tagprobe, "plan", "/v1/plan?from=v1.27.0&to="+version, "", decoded(func(p *answer.Plan) string {
				return found(&answer.Answer{Verdict: p.Verdict, Reason: p.Reason, Allowed: p.Allowed, Stale: p.Stale})
			}))
		case 3:
			body := fmt.Sprintf(`{"checks":[{"version":%q},{"version":%q}]}`, version, s.release(n+1))
			s.send(s.tagprobe, "batch", "/v1/check", body, decoded(func(r *answer.Results) string {
				if len(r.Results) != 2 || found(&r.Results[0]) == wrong {
					return wrong
				}
				return found(&r.Results[1])
			}))
		default:
			s.send(s.tagprobe, "release", "/v1/check?version="+version, "", decoded(found))
		}
	})
}

func (s *soak) askMadeUp() {
	s.pace(madeUpEvery, 500, func(int) {
		s.send(s.tagprobe, "made-up version", "/v1/check?version="+madeUp(), "", decoded(func(a *answer.Answer) string {
			if a.Verdict == answer.Exists || a.Allowed != (a.Verdict == answer.Unknown) {
				return wrong
			}
			return string(a.Verdict)
		}))
	})
}

// askNonsense sends new names that must become neither cache keys nor metric labels.
func (s *soak) askNonsense() {
	paths := []struct {
		format string
		status int
	}{
		{"/%s", http.StatusNotFound},
		{"/v1/check?version=v1.33.4&distribution=%s", http.StatusBadRequest},
		{"/v1/check?version=v1.33.4&fail=true&registry=%s.invalid", http.StatusServiceUnavailable},
	}
	s.pace(30*time.Millisecond, 10, func(n int) {
		path := paths[n%len(paths)]
		s.send(s.tagprobe, "nonsense", fmt.Sprintf(path.format, madeUp()), "", func(reply service.Response) string {
			if reply.Status != path.status {
				return wrong
			}
			return "refused"
		})
	})
}

// admitted judges the reply to a review of a release, or of a made-up version.
func admitted(release bool) func(service.Response) string {
	return func(reply service.Response) string {
		response, err := review.Decode([]byte(reply.Body))
		switch {
		case err != nil:
			return wrong
		case release && response.Allowed:
			return "allowed"
		case !release && !response.Allowed:
			return "denied"
		case !release && len(response.Warnings) > 0:
			return "unchecked"
		default:
			return wrong
		}
	}
}

func (s *soak) sendReviews() {
	const placeholder = "v0.0.0-next"
	upgrade := review.Upgrade("v1.28.0", placeholder)
	s.pace(50*time.Millisecond, 60, func(n int) {
		version, release := s.release(n), n%10 > 0
		if !release {
			version = madeUp()
		}
		s.send(s.webhook, "review", review.Path, strings.Replace(upgrade, placeholder, version, 1), admitted(release))
	})
}

// sendLargeReviews sends, in each burst, more bytes than tagprobe's whole memory limit.
func (s *soak) sendLargeReviews() {
	const burst, size = 24, 6 << 20
	body := review.LargeUpgrade("v1.33.3", "v1.33.4", size)
	s.pace(7*time.Second, 1, func(int) {
		var calls sync.WaitGroup
		for range burst {
			calls.Go(func() {
				s.send(s.webhook, "large review", review.Path, body, func(reply service.Response) string {
					if reply.Status == http.StatusServiceUnavailable {
						return "turned away"
					}
					return admitted(true)(reply)
				})
			})
		}
		calls.Wait()
	})
}
