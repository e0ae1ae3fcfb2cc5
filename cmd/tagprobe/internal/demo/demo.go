// Package demo is a registry of sample data on loopback. It stands in for the
// public home of every built-in distribution, and the real client talks to it.
package demo

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

const (
	// Host is the name that messages give the registry. No real one can have it.
	Host = "demo.invalid"
	// Notice goes with every answer.
	Notice = "--demo answers from sample data, not from a real registry"
)

// Registry is the only place that its [Registry.RoundTrip] leads to.
type Registry struct {
	*catalog
	transport http.Transport
}

// Start serves the registry until ctx ends.
func Start(ctx context.Context) (*Registry, error) {
	content, err := newCatalog()
	if err != nil {
		return nil, err
	}
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the demo registry: %w", err)
	}
	r := &Registry{catalog: content}
	r.transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, socket.Addr().String())
	}
	server := &http.Server{Handler: http.HandlerFunc(r.serve), ReadHeaderTimeout: 5 * time.Second}
	go server.Serve(socket) //nolint:errcheck // a failure shows as an unreachable registry
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return r, nil
}

// Registries returns the configuration that makes it the only mirror of the public hosts.
func (r *Registry) Registries() registry.Config {
	config := registry.Config{Host: {PlainHTTP: true, RequestsPerSecond: 10_000, Auth: registry.Auth{Anonymous: true}}}
	for _, host := range r.hosts {
		config[host] = registry.Settings{Mirrors: []string{Host}, Fallback: new(false)}
	}
	return config
}

// RoundTrip implements [http.RoundTripper].
func (r *Registry) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host != Host {
		return nil, &registry.Error{Reason: answer.Unreachable, Detail: "--demo uses no network"}
	}
	return r.transport.RoundTrip(request)
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	path := strings.TrimPrefix(request.URL.Path, "/v2/")
	repository, listing := strings.CutSuffix(path, "/tags/list")
	repository, tag, _ := strings.Cut(repository, "/manifests/")
	tags, known := r.tags[repository]
	w.Header().Set("Content-Type", "application/json")
	switch {
	case !known:
		notFound(w, "NAME_UNKNOWN")
	case listing:
		_ = json.NewEncoder(w).Encode(map[string][]string{"tags": tags}) // the caller sees a broken reply
	case !slices.Contains(tags, tag):
		notFound(w, "MANIFEST_UNKNOWN")
	default:
		w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
		fmt.Fprintf(w, `{"schemaVersion":2,"manifests":[%s,%s]}`, entry(path, "amd64"), entry(path, "arm64"))
	}
}

func entry(image, architecture string) string {
	return fmt.Sprintf(`{"digest":"sha256:%x","platform":{"os":"linux","architecture":%q}}`, sha256.Sum256([]byte(image+architecture)), architecture)
}

func notFound(w http.ResponseWriter, code string) {
	w.WriteHeader(http.StatusNotFound)
	fmt.Fprintf(w, `{"errors":[{"code":%q}]}`, code)
}
