package service

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/process"
)

// Service is a running "tagprobe serve".
type Service struct {
	*process.Process
	// URL is the API listener's, such as "http://127.0.0.1:40000".
	URL string
	// ConfigFile holds [Options.Config].
	ConfigFile string
	Client     *http.Client
}

// Start runs "tagprobe serve" on a free port and waits until it is ready. The
// test's end sends it SIGTERM and requires a clean exit.
//
// The service warms the kubernetes distribution, so options must point that at
// loopback. A request for any other host fails the test.
func Start(t testing.TB, options Options) *Service {
	t.Helper()
	options.Args = slices.Concat([]string{"serve", "--listen", "127.0.0.1:0", "--drain-delay", "0s"}, options.Args)
	cmd, configFile := command(t, options)
	s := &Service{
		Process:    process.Start(t, cmd),
		ConfigFile: configFile,
		Client:     &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 1000}},
	}
	s.URL = "http://" + s.Address(t, "api")
	if err := s.WaitUntil(func() bool {
		response, err := s.Do(http.MethodGet, "/readyz", "")
		return err == nil && response.Status == http.StatusOK
	}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Client.CloseIdleConnections()
		if err := s.Stop(); err != nil {
			t.Errorf("stopping tagprobe: %v", err)
		}
	})
	return s
}

// Address waits for the listener "api", "metrics" or "tls", and returns its host and port.
func (s *Service) Address(t testing.TB, listener string) string {
	t.Helper()
	var entry struct{ Msg, Listener, Address string }
	if err := s.WaitUntil(func() bool {
		for line := range strings.Lines(s.Log()) {
			if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg == "listening" && entry.Listener == listener {
				return true
			}
		}
		return false
	}); err != nil {
		t.Fatal(err)
	}
	return entry.Address
}
