package server

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"time"

	"github.com/tagprobe/tagprobe/server/reload"
)

// TLSFiles names the PEM files of the TLS listener.
type TLSFiles struct {
	CertFile, KeyFile string
	// ClientCAFile, if set, holds the authorities that callers must have a
	// certificate from.
	ClientCAFile string
}

// identity is the configuration for a handshake.
type identity = tls.Config

func (f TLSFiles) load() (*reload.Value[identity], error) {
	return reload.Load(func(contents [][]byte) (*identity, error) {
		pair, err := tls.X509KeyPair(contents[0], contents[1])
		if err != nil {
			return nil, err
		}
		config := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{pair}, NextProtos: []string{"http/1.1"}}
		if f.ClientCAFile == "" {
			return config, nil
		}
		// The kubelet's probes have no certificate, so the routes ask for one.
		config.ClientAuth, config.ClientCAs = tls.VerifyClientCertIfGiven, x509.NewCertPool()
		if !config.ClientCAs.AppendCertsFromPEM(contents[2]) {
			return nil, errors.New(f.ClientCAFile + " holds no PEM certificate")
		}
		return config, nil
	}, f.CertFile, f.KeyFile, f.ClientCAFile)
}

// tlsConfig hands each new connection the current certificates.
func (s *Server) tlsConfig() *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS12,
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return s.identity.Get(), nil },
	}
}

func (s *Server) certificateExpiry() time.Time { return s.identity.Get().Certificates[0].Leaf.NotAfter }
