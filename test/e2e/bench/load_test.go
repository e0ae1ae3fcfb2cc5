//go:build bench

package bench_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/service"
)

const connections = 32

// call is one request, a POST if it has a body, and the test of its reply.
type call struct {
	path, body string
	check      func(reply []byte) error
}

// load is the calls that wrk sends in turn to one server.
//
// wrk looks only at statuses, so that it costs every server the same. Verdicts
// are checked in three other ways: each call once before the first round, a
// sample during every round, and all of them by tagprobe's counters.
type load struct {
	name string
	server
	calls []call
	// outcome, if set, is the counter that every request must add to.
	outcome counter
	// connections defaults to the constant.
	connections int
}

// counter is the series of a metric that have one label.
type counter struct{ name, label string }

var (
	exists    = counter{"tagprobe_checks_total", `verdict="exists"`}
	missing   = counter{"tagprobe_checks_total", `verdict="missing"`}
	unknown   = counter{"tagprobe_checks_total", `verdict="unknown"`}
	allowed   = counter{"tagprobe_admission_reviews_total", `result="allowed"`}
	denied    = counter{"tagprobe_admission_reviews_total", `result="denied"`}
	unchecked = counter{"tagprobe_admission_reviews_total", `result="unchecked"`}
)

// round is wrk.lua's summary.
type round struct{ Requests, Micros, P99, Failures float64 }

func (r round) rate() float64 { return r.Requests / r.Micros * 1e6 }

// compare runs the loads in turn, round after round, so that a change in the
// machine's speed falls on all alike. It returns each load's rounds.
func compare(t *testing.T, rounds int, loads ...*load) map[*load][]round {
	t.Helper()
	files, results := map[*load]string{}, map[*load][]round{}
	for _, l := range loads {
		files[l] = l.prepare(t)
	}
	for range rounds {
		for _, l := range loads {
			results[l] = append(results[l], l.run(t, files[l]))
		}
	}
	return results
}

// prepare checks every call, which also warms the server, and writes wrk.lua's file.
func (l *load) prepare(t *testing.T) string {
	t.Helper()
	var file, request bytes.Buffer
	for _, c := range l.calls {
		must(t, l.send(c))
		request.Reset()
		must(t, l.request(c).Write(&request))
		fmt.Fprintf(&file, "%d\n%s", request.Len(), &request)
	}
	return service.WriteFile(t, "requests", file.String())
}

func (l *load) run(t *testing.T, file string) (r round) {
	t.Helper()
	var before service.Metrics
	if l.tagprobe != nil {
		before = l.tagprobe.Metrics(t)
	}
	ctx, stop := context.WithCancel(t.Context())
	sampled := make(chan error)
	go func() { sampled <- l.sample(ctx) }()
	out, err := exec.Command(harness.Program(t, "wrk"), "-t1", "-c", strconv.Itoa(cmp.Or(l.connections, connections)),
		"-d", strconv.Itoa(int(duration.Seconds())), "--timeout=30s", "-s", "wrk.lua", l.url, "--", file).CombinedOutput()
	stop()
	must(t, <-sampled)
	if err != nil || json.Unmarshal(out[bytes.LastIndexByte(bytes.TrimSpace(out), '\n')+1:], &r) != nil || r.Failures > 0 || r.Requests == 0 {
		t.Fatalf("%s: wrk ended with %v:\n%s", l.name, err, out)
	}
	if l.tagprobe != nil {
		l.audit(t, before, r)
	}
	return r
}

// sample checks about ten replies a second until ctx ends.
func (l *load) sample(ctx context.Context) error {
	for i := 0; ; i++ {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(100 * time.Millisecond):
			if err := l.send(l.calls[i%len(l.calls)]); err != nil {
				return err
			}
		}
	}
}

// audit holds a round against tagprobe's counters.
func (l *load) audit(t *testing.T, before service.Metrics, r round) {
	t.Helper()
	time.Sleep(100 * time.Millisecond) // Requests that wrk left behind must not count in the next round.
	after := l.tagprobe.Metrics(t)
	growth := func(c counter) float64 { return after.Sum(c.name, c.label) - before.Sum(c.name, c.label) }
	if n := growth(unknown) + growth(unchecked); n > 0 {
		t.Fatalf("%s: %.0f unknown verdicts", l.name, n)
	}
	if right, all := growth(l.outcome), growth(counter{name: l.outcome.name}); l.outcome.name != "" && (right != all || right < r.Requests) {
		t.Fatalf("%s: %.0f requests gave %.0f verdicts, of which %.0f have %s", l.name, r.Requests, all, right, l.outcome.label)
	}
}

var sampler = &http.Client{Timeout: time.Minute}

func trusting(ca *pki.CA) *http.Transport {
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: ca.Pool()}}
}

func (s server) request(c call) *http.Request {
	request, err := http.NewRequest(http.MethodGet, s.url+c.path, strings.NewReader(c.body))
	if err != nil {
		panic(err)
	}
	if c.body != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
	}
	return request
}

func (s server) send(c call) error {
	response, err := sampler.Do(s.request(c))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("status %d", response.StatusCode)
	}
	if err == nil {
		err = c.check(reply)
	}
	if err != nil {
		return fmt.Errorf("%s%s: %w, in %.500s", s.url, c.path, err, reply)
	}
	return nil
}
