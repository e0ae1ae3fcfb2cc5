package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/server/client"
	"github.com/tagprobe/tagprobe/server/reload"
)

// source holds the flags of a command that works on its own or asks a service.
type source struct {
	*setup
	server, tokenFile, caFile string
}

func sourceFlags(cmd *cobra.Command) *source {
	s := &source{setup: setupFlags(cmd)}
	cmd.Flags().DurationVar(&s.timeout, "timeout", oneShotTimeout, "how long to wait for an answer")
	cmd.Flags().StringVar(&s.server, "server", "", "ask the tagprobe service at this `URL`, under its configuration")
	cmd.Flags().StringVar(&s.tokenFile, "token-file", "", "`file` with the service's bearer token")
	cmd.Flags().StringVar(&s.caFile, "server-ca-file", "", "`file` with the authority of the service's certificate")
	return s
}

// connect returns either a client for the service or a backend of its own. Of a
// flag and a variable that conflict, the flag wins.
func (s *source) connect(cmd *cobra.Command) (*client.Client, *backend, error) {
	flags := cmd.Flags()
	local := flags.Changed("config") || flags.Changed("demo") && s.demo
	switch {
	case s.timeout <= 0 || s.timeout > resolver.MaxTimeout:
		return nil, nil, fmt.Errorf("--timeout: write a duration above zero and up to %s", resolver.MaxTimeout)
	case local && flags.Changed("server") && s.server != "":
		return nil, nil, errors.New("a service has its own configuration; leave out --server, or --config and --demo")
	case local || s.server == "":
		b, err := s.open(cmd.Context())
		return nil, b, err
	}
	c, err := s.client()
	return c, nil, err
}

func (s *source) client() (*client.Client, error) {
	token, err := reload.ReadFile(s.tokenFile)
	if err != nil {
		return nil, fmt.Errorf("--token-file: %w", err)
	}
	options := client.Options{Token: strings.TrimSpace(string(token)), Timeout: s.timeout}
	if s.caFile != "" {
		authorities, err := reload.ReadFile(s.caFile)
		if err != nil {
			return nil, fmt.Errorf("--server-ca-file: %w", err)
		}
		config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: x509.NewCertPool()}
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("--server-ca-file: %s holds no PEM certificate", s.caFile)
		}
		options.HTTPClient = &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, MaxIdleConnsPerHost: 16}}
	}
	c, err := client.New(s.server, options)
	if err != nil {
		return nil, fmt.Errorf("--server: %w", err)
	}
	return c, nil
}

// serviceError makes the service's silence an unknown verdict, and its refusal
// of the question a usage error.
func serviceError(err error) error {
	if refusal, ok := errors.AsType[*client.Error](err); err == nil || ok && refusal.Status < http.StatusInternalServerError {
		return err
	}
	return failure{fmt.Errorf("the service gave no answer: %w", err), exitUnknown}
}
