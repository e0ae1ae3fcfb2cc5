//go:build bench

package bench_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/server/client"
)

// TestClient compares the Go client with a caller that throws the same replies
// away unread.
func TestClient(t *testing.T) {
	s := newSite(t)
	url := startTagprobe(t, s.config).url
	typed, err := client.New(url, client.Options{})
	must(t, err)
	plain := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	check := func(version string) error {
		reply, err := typed.Check(context.Background(), answer.Question{Version: version})
		if err == nil && !isFound(reply, version) {
			return fmt.Errorf("%w: %s", errWrong, reply.Message)
		}
		return err
	}
	get := func(version string) error {
		response, err := plain.Get(url + "/v1/check?version=" + version)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
		return err
	}

	heading("Go client", "Callers", "Checks/s", "net/http, reply discarded", "Ratio")
	for _, callers := range []int{1, connections} {
		var subject, base []round
		for range *rounds {
			base, subject = append(base, s.drive(t, callers, get)), append(subject, s.drive(t, callers, check))
		}
		_, cell := ratio(subject, base)
		row(fmt.Sprint(callers), rate(subject), rate(base), cell)
	}
}

// drive is one round from goroutines in place of wrk.
func (s *site) drive(t *testing.T, callers int, ask func(version string) error) round {
	t.Helper()
	var (
		group errgroup.Group
		asked atomic.Int64
	)
	began := time.Now()
	for range callers {
		group.Go(func() (err error) {
			for err == nil && time.Since(began) < *duration {
				err = ask(s.releases[int(asked.Add(1))%len(s.releases)])
			}
			return err
		})
	}
	must(t, group.Wait())
	return round{Requests: float64(asked.Load()), Micros: float64(time.Since(began).Microseconds())}
}
