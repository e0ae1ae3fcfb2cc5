package soak_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
)

// dawdler is a client that opens a connection and never finishes its request.
type dawdler struct {
	name, url string
	// opening is sent at once, and drip once a second after that.
	opening, drip string
}

// dawdle opens such connections. tagprobe must hang up on each within the cycle.
func (s *soak) dawdle() {
	const copies = 20
	post := func(length int) string {
		return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: tagprobe\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n{", review.Path, length)
	}
	var clients sync.WaitGroup
	for _, d := range []dawdler{
		{"silent client", s.tagprobe.URL, "", ""},
		{"half a TLS handshake", s.webhook.URL, "\x16\x03\x01", ""},
		{"slow headers", s.tagprobe.URL, "GET /v1/check?version=v1.33.4 HTTP/1.1\r\nHost: tagprobe\r\n", "X-More: 1\r\n"},
		{"slow small body", s.tagprobe.URL, post(16 << 10), " "},
		{"stalled large body", s.tagprobe.URL, post(256 << 10), ""},
	} {
		for range copies {
			clients.Go(func() {
				began := time.Now()
				if err := d.hold(began.Add(s.cycle)); err != nil {
					s.t.Errorf("%s: %v", d.name, err)
					return
				}
				s.tally.add(d.name+": dropped", time.Since(began))
			})
		}
	}
	clients.Wait()
}

// hold returns nil if the server closes the connection before a time.
func (d dawdler) hold(until time.Time) error {
	_, address, _ := strings.Cut(d.url, "//")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	for text := d.opening; time.Now().Before(until); text = d.drip {
		if err := conn.SetDeadline(time.Now().Add(time.Second)); err != nil {
			return err
		}
		_, _ = io.WriteString(conn, text) // The read shows a closed connection too.
		if _, err := io.Copy(io.Discard, conn); !errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		}
	}
	return errors.New("the connection is still open")
}
