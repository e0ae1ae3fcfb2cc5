package lazyconn

import (
	"errors"
	"flag"
	"net"
	"os"
	"testing"
	"time"

	"golang.org/x/net/nettest"
	"pgregory.net/rapid"
)

func TestConformsToNetConn(t *testing.T) {
	nettest.TestConn(t, func() (accepted, dialed net.Conn, stop func(), err error) {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, nil, nil, err
		}
		defer listener.Close()
		if dialed, err = net.Dial("tcp", listener.Addr().String()); err != nil {
			return nil, nil, nil, err
		}
		accepted, err = Listener{listener}.Accept()
		return accepted, dialed, func() { _ = errors.Join(accepted.Close(), dialed.Close()) }, err
	})
}

// Deadlines change at random, between calls and during them.
func TestACallRunsUnderTheLatestDeadline(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	longAgo := time.Unix(1, 0)
	times := rapid.SampledFrom([]time.Time{
		{}, longAgo, start, start.Add(1), start.Add(Slack), start.Add(Slack + 1), start.Add(2 * Slack), start.Add(time.Minute),
	})
	rapid.Check(t, func(t *rapid.T) {
		var wanted, armed time.Time
		d := deadline{arm: func(at time.Time) error { armed = at; return nil }}
		change := func(t *rapid.T) {
			wanted = times.Draw(t, "deadline")
			if err := d.set(wanted); err != nil {
				t.Fatal(err)
			}
		}
		hold := func() {
			if late := armed.Sub(wanted); armed.IsZero() != wanted.IsZero() || late < 0 || late > Slack {
				t.Fatalf("the socket's deadline is %v, want %v", armed, wanted)
			}
		}
		t.Repeat(map[string]func(*rapid.T){"change": change, "call": func(t *rapid.T) {
			passed := wanted.Equal(longAgo)
			_, err := d.enforce(func([]byte) (int, error) {
				for hold(); rapid.Bool().Draw(t, "change"); hold() {
					change(t)
				}
				return 0, nil
			}, nil)
			if errors.Is(err, os.ErrDeadlineExceeded) != passed {
				t.Fatalf("got %v, where the deadline had passed: %t", err, passed)
			}
		}})
	})
}

func TestRequestsInQuickSuccessionShareATimer(t *testing.T) {
	armings := 0
	d := deadline{arm: func(time.Time) error { armings++; return nil }}
	for at := time.Duration(0); at <= Slack; at += time.Millisecond {
		for _, next := range []time.Time{start.Add(time.Minute + at), time.Unix(1, 0)} {
			_ = errors.Join(d.set(time.Time{}), d.set(next))
			_, _ = d.enforce(func([]byte) (int, error) { return 0, nil }, nil)
		}
	}
	if armings != 1 {
		t.Errorf("the socket's deadline was set %d times, want once", armings)
	}
}
