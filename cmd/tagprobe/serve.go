package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/tagprobe/tagprobe/cmd/tagprobe/internal/demo"
	"github.com/tagprobe/tagprobe/server"
	"github.com/tagprobe/tagprobe/server/metrics"
	"github.com/tagprobe/tagprobe/server/reload"
)

// service holds the flags of serve.
type service struct {
	*setup
	listen, metricsListen, tlsListen, tokenFile string
	tls                                         server.TLSFiles
	tlsRoutes, logLevel                         *choice
	drainDelay                                  time.Duration
}

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the lookup API, the admission webhook and metrics",
		Long: `Serve the lookup API, the admission webhook and metrics.

The configuration, certificate and token files are reloaded when they change, and
on SIGHUP. SIGTERM drains; a second one ends the wait.`,
		Example: `  tagprobe serve --demo
  tagprobe serve --config tagprobe.yaml --metrics-listen :9585 \
    --tls-listen :8443 --tls-cert-file tls.crt --tls-key-file tls.key`,
		Args: cobra.NoArgs,
	}
	s, flags := &service{setup: setupFlags(cmd)}, cmd.Flags()
	flags.StringVar(&s.listen, "listen", "127.0.0.1:8585", "`address` for every route, or empty for none")
	flags.StringVar(&s.metricsListen, "metrics-listen", "", "`address` for metrics and probes")
	flags.StringVar(&s.tlsListen, "tls-listen", "", "`address` for admission and probes over TLS")
	flags.StringVar(&s.tls.CertFile, "tls-cert-file", "", "PEM `file` with the serving certificate")
	flags.StringVar(&s.tls.KeyFile, "tls-key-file", "", "PEM `file` with its key")
	flags.StringVar(&s.tls.ClientCAFile, "tls-client-ca-file", "", "PEM `file` with the authorities that TLS callers need a certificate from")
	flags.StringVar(&s.tokenFile, "token-file", "", "`file` with the bearer token that lookups and the status page need")
	flags.DurationVar(&s.drainDelay, "drain-delay", 5*time.Second, "how long to serve on after SIGTERM, while a Service stops sending requests")
	s.tlsRoutes = choiceFlag(cmd, "tls-routes", "", "routes of the TLS listener", "admission", "all")
	s.logLevel = choiceFlag(cmd, "log-level", "", "least level to log", "info", "warn", "error")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context()) }
	return cmd
}

func (s *service) listeners() ([]server.Listener, error) {
	secure := server.Listener{Name: "tls", Address: s.tlsListen, Routes: server.AdmissionRoutes, TLS: true}
	if s.tlsRoutes.String() == "all" {
		secure.Routes = server.AllRoutes
	}
	listeners := slices.DeleteFunc([]server.Listener{
		{Name: "api", Address: s.listen, Routes: server.AllRoutes},
		{Name: "metrics", Address: s.metricsListen, Routes: server.MetricsRoutes},
		secure,
	}, func(l server.Listener) bool { return l.Address == "" })
	switch {
	case s.tlsListen != "" && (s.tls.CertFile == "" || s.tls.KeyFile == ""):
		return nil, errors.New("--tls-listen needs --tls-cert-file and --tls-key-file")
	case s.tlsListen == "" && s.tls != server.TLSFiles{}:
		return nil, errors.New("the TLS files are of use only with --tls-listen; add it, as in --tls-listen :8443")
	case len(listeners) == 0:
		return nil, errors.New("there is nothing to serve; set --listen or --tls-listen")
	}
	return listeners, nil
}

func (s *service) run(ctx context.Context) error {
	listeners, err := s.listeners()
	if err != nil {
		return err
	}
	stops, hangups := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGTERM, syscall.SIGINT)
	signal.Notify(hangups, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(ctx) // background fetches end last
	defer cancel()

	log, counters := s.logger(), metrics.New(buildVersion())
	current, err := s.maintain(ctx, log, counters)
	if err != nil {
		return err
	}
	srv, err := server.New(server.Options{
		Backend: func() *server.Backend { return &current.Get().Backend },
		Metrics: counters, Log: log, Version: buildVersion(), TokenFile: s.tokenFile, TLS: s.tls,
	})
	if err != nil {
		return err
	}
	serving, err := srv.Listen(ctx, listeners)
	if err != nil {
		return err
	}
	defer serving.Close()
	files := srv.Files()
	if s.configFile != "" {
		files["configuration"] = current
	}
	go paceMemory(ctx)
	go reload.Watch(ctx, files, hangups, log, counters.Reloaded)
	go func() {
		current.Get().Resolver.Warm(ctx)
		srv.SetReady()
		log.Info("ready", zap.String("version", buildVersion()))
	}()
	select {
	case err := <-serving.Failed():
		return failure{err, exitRefused}
	case stop := <-stops:
		s.drain(ctx, serving, log, stop, stops)
		return nil
	}
}

// drain does not make a person who pressed Ctrl-C wait for a Service.
func (s *service) drain(ctx context.Context, serving *server.Serving, log *zap.Logger, first os.Signal, more <-chan os.Signal) {
	delay := s.drainDelay
	if first == syscall.SIGINT {
		delay = 0
	}
	log.Info("draining", zap.Duration("delay", delay))
	ctx, hurry := context.WithCancel(ctx)
	defer hurry()
	go func() {
		<-more
		hurry()
	}()
	serving.Drain(ctx, delay)
}

// maintain loads the configuration. Each good one takes over the upkeep of the
// caches from the one before.
func (s *service) maintain(ctx context.Context, log *zap.Logger, counters *metrics.Metrics) (*reload.Value[backend], error) {
	w, err := s.wire(ctx, log)
	if err != nil {
		return nil, err
	}
	if s.demo {
		log.Warn(demo.Notice)
	}
	w.registry.Observe, w.resolver.Observe = counters.Requested, counters.Answered
	retire := func(*backend) {}
	return reload.Load(func(contents [][]byte) (*backend, error) {
		b, err := w.build(ctx, contents[0])
		if err != nil {
			return nil, err
		}
		retire(b)
		tenure, end := context.WithCancel(ctx)
		retire = func(successor *backend) {
			end()
			b.client.Close()
			successor.Resolver.Inherit(b.Resolver)
		}
		counters.ExpectReviews(b.Reviewer.Kinds())
		go b.Resolver.Maintain(tenure)
		return b, nil
	}, s.configFile)
}

// logger writes JSON, and at most 20 lines of one kind in a second.
func (s *service) logger() *zap.Logger {
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime, encoding.EncodeDuration = zapcore.RFC3339TimeEncoder, zapcore.StringDurationEncoder
	level, _ := zapcore.ParseLevel(s.logLevel.String()) // each choice is a level
	core := zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(os.Stderr), level)
	return zap.New(zapcore.NewSamplerWithOptions(core, time.Second, 20, 0))
}
