package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/tagprobe/tagprobe/cmd/tagprobe/internal/config"
	"github.com/tagprobe/tagprobe/cmd/tagprobe/internal/demo"
	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/evidence"
	"github.com/tagprobe/tagprobe/server"
	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/server/reload"
)

const (
	// oneShotTimeout is long, since a command has no cache and no caller to hurry it.
	oneShotTimeout = 15 * time.Second
	// minReplyTimeout lets a registry that is slower than callers fill the cache.
	minReplyTimeout = 6 * time.Second
)

// setup holds the flags that say what to ask, and under which configuration.
type setup struct {
	configFile, registry string
	demo                 bool
	// distribution is the one that registry is for.
	distribution string
	// timeout, if set, replaces the configured one.
	timeout time.Duration
}

func setupFlags(cmd *cobra.Command) *setup {
	s := &setup{}
	cmd.Flags().StringVar(&s.configFile, "config", "", "configuration `file`")
	cmd.Flags().StringVar(&s.registry, "registry", "", "registry `prefix` to ask in place of the distribution's; http:// in front asks for plain HTTP")
	cmd.Flags().BoolVar(&s.demo, "demo", false, "ask an embedded registry of sample data, with no network")
	return s
}

// wiring holds what outlives a reload of the configuration.
type wiring struct {
	*setup
	registry registry.Options
	resolver resolver.Options
	sample   *demo.Registry
}

// wire prepares to build backends, whose work ends with ctx.
func (s *setup) wire(ctx context.Context, log *zap.Logger) (w *wiring, err error) {
	w = &wiring{
		setup:    s,
		registry: registry.Options{UserAgent: "tagprobe/" + buildVersion(), Log: log, Hosts: &registry.Hosts{}},
		resolver: resolver.Options{Store: evidence.NewStore(ctx, log), PublicImages: admission.PublicImages()},
	}
	if !s.demo {
		return w, nil
	}
	if s.registry != "" {
		return nil, errors.New("--demo brings its own registry; leave out --registry or --demo")
	}
	w.sample, err = demo.Start(ctx)
	w.registry.Transport, w.resolver.Notice = w.sample, demo.Notice
	return w, err
}

// backend is a configuration at work.
type backend struct {
	server.Backend
	client *registry.Client
}

// build makes a backend from the text of the configuration file. It contacts nothing.
func (w *wiring) build(ctx context.Context, text []byte) (*backend, error) {
	file, err := config.Parse(text)
	if err != nil {
		return nil, w.inFile(err)
	}
	if w.setup.registry != "" {
		if err := file.UseRegistry(w.distribution, w.setup.registry); err != nil {
			return nil, fmt.Errorf("--registry: %w", err)
		}
	}
	if w.sample != nil {
		file.Registries = w.sample.Registries()
	}
	file.Timeout = cmp.Or(w.timeout, file.Timeout)
	b, err := w.assemble(ctx, file)
	return b, w.inFile(err)
}

func (w *wiring) assemble(ctx context.Context, file *config.File) (b *backend, err error) {
	clientOptions, resolverOptions := w.registry, w.resolver
	clientOptions.ReplyTimeout = max(minReplyTimeout, file.Timeout)
	b = &backend{}
	if b.client, err = registry.New(file.Registries, clientOptions); err != nil {
		return nil, err
	}
	resolverOptions.Client = b.client
	if b.Resolver, err = resolver.New(file.Config, resolverOptions); err == nil {
		b.Reviewer, err = admission.New(file.Admission, b.Resolver)
	}
	return b, errors.Join(err, b.client.CheckFiles(ctx))
}

// inFile puts the file's name in front of each line of an error.
func (s *setup) inFile(err error) error {
	if err == nil || s.configFile == "" {
		return err
	}
	return errors.New(s.configFile + ": " + strings.ReplaceAll(err.Error(), "\n", "\n"+s.configFile+": "))
}

// open builds the backend of a command that runs once.
func (s *setup) open(ctx context.Context) (*backend, error) {
	text, err := reload.ReadFile(s.configFile)
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	w, err := s.wire(ctx, zap.NewNop())
	if err != nil {
		return nil, err
	}
	return w.build(ctx, text)
}
