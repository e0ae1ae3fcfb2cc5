// Package lazyconn makes the deadlines of TCP connections cheap.
//
// With its timeouts on, net/http changes a connection's deadlines nine times for
// each request, and each change locks the socket and most move a timer. Yet few
// are in force during any read or write. So a connection here only notes a
// deadline, and hands it to the socket once a read or write depends on it.
package lazyconn

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// Slack is how late a deadline may take effect. It is never early. One timer
// thus serves all the requests that come within that time.
const Slack = 50 * time.Millisecond

// Listener accepts connections with lazy deadlines.
type Listener struct{ *net.TCPListener }

// Accept implements [net.Listener].
func (l Listener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &conn{socket: tcp, reads: deadline{arm: tcp.SetReadDeadline}, writes: deadline{arm: tcp.SetWriteDeadline}}, nil
}

// socket is what net/http needs of a [net.TCPConn]. It leaves out ReadFrom and
// WriteTo, which would pass the deadlines by.
type socket interface {
	net.Conn
	CloseWrite() error
}

type conn struct {
	socket
	reads, writes deadline
}

func (c *conn) Read(p []byte) (int, error)  { return c.reads.enforce(c.socket.Read, p) }
func (c *conn) Write(p []byte) (int, error) { return c.writes.enforce(c.socket.Write, p) }

func (c *conn) SetReadDeadline(t time.Time) error  { return c.reads.set(t) }
func (c *conn) SetWriteDeadline(t time.Time) error { return c.writes.set(t) }
func (c *conn) SetDeadline(t time.Time) error      { return errors.Join(c.reads.set(t), c.writes.set(t)) }

// deadline is that of one direction.
type deadline struct {
	// arm sets the socket's deadline.
	arm func(time.Time) error

	mu sync.Mutex // guards the fields below
	// wanted is the caller's deadline, and armed the socket's. Zero is none.
	wanted, armed time.Time
	// calls counts the reads or writes under way, which a change must reach at once.
	calls int
}

func (d *deadline) set(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.wanted = t; d.calls == 0 {
		return nil
	}
	return d.settle()
}

// settle gives the socket the wanted deadline, unless its own is near enough.
func (d *deadline) settle() error {
	switch {
	case d.wanted.IsZero() && d.armed.IsZero():
		return nil
	case d.wanted.IsZero():
		d.armed = time.Time{}
	case !d.armed.Before(d.wanted) && d.armed.Sub(d.wanted) <= Slack:
		return nil
	default:
		d.armed = d.wanted.Add(Slack)
	}
	return d.arm(d.armed)
}

// A deadline before the program's start has passed, whatever the clock says now.
// net/http sets one to call off a read after each request.
var start = time.Now()

// enforce makes one read or write under the deadline.
func (d *deadline) enforce(call func([]byte) (int, error), p []byte) (int, error) {
	d.mu.Lock()
	if !d.wanted.IsZero() && d.wanted.Before(start) {
		d.mu.Unlock()
		return 0, os.ErrDeadlineExceeded
	}
	_ = d.settle() // it fails only on a closed socket, as the call then does
	d.calls++
	d.mu.Unlock()

	n, err := call(p)

	d.mu.Lock()
	d.calls--
	d.mu.Unlock()
	return n, err
}
