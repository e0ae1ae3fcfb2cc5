package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/server/internal/lazyconn"
)

const (
	// readTimeout covers the headers and a small body. A large one has its own pace.
	readTimeout  = 5 * time.Second
	writeTimeout = resolver.MaxTimeout + 2*readTimeout
	// idleTimeout is above the API server's 90 s, so that it is the one to hang up
	// and never sends a review down a closing connection.
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 32 << 10
	// maxConnections is for each listener. One takes 20 to 50 KiB.
	maxConnections = 2048
)

// Listener describes one address to serve.
type Listener struct {
	// Name is for logs and errors.
	Name, Address string
	Routes        Routes
	TLS           bool
}

// Serving is a server's open listeners.
type Serving struct {
	server  *Server
	running []*http.Server
	failed  chan error
}

// Listen opens the listeners and serves them in the background.
func (s *Server) Listen(ctx context.Context, listeners []Listener) (*Serving, error) {
	serving := &Serving{server: s, failed: make(chan error, len(listeners))}
	for _, l := range listeners {
		socket, err := new(net.ListenConfig).Listen(ctx, "tcp", l.Address)
		if err != nil {
			serving.Close()
			return nil, fmt.Errorf("the %s listener: %w", l.Name, err)
		}
		log := s.options.Log.With(zap.String("listener", l.Name))
		log.Info("listening", zap.Stringer("address", socket.Addr()))
		socket = lazyconn.Listener{TCPListener: socket.(*net.TCPListener)}
		if l.TLS {
			socket = tls.NewListener(socket, s.tlsConfig())
		}
		running := &http.Server{
			Handler: s.Handler(l.Routes), ErrorLog: stdlog.New(errorLog{log}, "", 0), ConnState: limitConnections(log), MaxHeaderBytes: maxHeaderBytes,
			ReadHeaderTimeout: readTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		}
		serving.running = append(serving.running, running)
		go func() {
			if err := running.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
				serving.failed <- fmt.Errorf("the %s listener: %w", l.Name, err)
			}
		}()
	}
	return serving, nil
}

// errorLog gives all of net/http's complaints one message, so that they are
// sampled together although each names another address.
type errorLog struct{ log *zap.Logger }

func (e errorLog) Write(line []byte) (int, error) {
	e.log.Warn("a connection failed", zap.ByteString("error", bytes.TrimSpace(line)))
	return len(line), nil
}

// limitConnections closes a connection past the limit, so that its caller fails
// at once and does not wait in the kernel's queue.
func limitConnections(log *zap.Logger) func(net.Conn, http.ConnState) {
	var open atomic.Int32
	return func(conn net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			open.Add(-1)
		} else if state == http.StateNew && open.Add(1) > maxConnections {
			log.Warn("refused a connection past the limit", zap.Int("limit", maxConnections))
			_ = conn.Close()
		}
	}
}

// Failed delivers the error of a listener that stops by itself.
func (s *Serving) Failed() <-chan error { return s.failed }

// Drain fails the readiness probe and serves on for delay, since a Service keeps
// sending requests for a while. Then it waits for the requests under way.
func (s *Serving) Drain(ctx context.Context, delay time.Duration) {
	s.server.draining.Store(true)
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(ctx, s.server.options.Backend().Resolver.Timeout()+time.Second)
	defer cancel()
	var all sync.WaitGroup
	for _, running := range s.running {
		all.Go(func() { _ = running.Shutdown(ctx) }) // what is left by then is a stalled caller
	}
	all.Wait()
}

// Close ends all listeners and connections at once.
func (s *Serving) Close() {
	for _, running := range s.running {
		_ = running.Close()
	}
}
