// Package metrics defines what Prometheus scrapes. Every label value comes from
// the configuration or from a fixed set, so no caller can add a series at will.
package metrics

import (
	"net/http"
	"runtime"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/server/admission"
)

// Metrics is safe for concurrent use.
type Metrics struct {
	all        *prometheus.Registry
	registerer prometheus.Registerer

	checks                      checkCounters
	reviews, registryRequests   *prometheus.CounterVec
	hits, misses                prometheus.Counter
	requestTimes, registryTimes *prometheus.HistogramVec
	reloaded                    prometheus.Gauge
}

// New returns the metrics of one process.
func New(version string) *Metrics {
	m := &Metrics{all: prometheus.NewRegistry()}
	m.all.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.registerer = prometheus.WrapRegistererWithPrefix("tagprobe_", m.all)
	with := promauto.With(m.registerer)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	m.checks.all = counter("checks_total", "Answers to checks, from every interface.", "distribution", "verdict", "reason")
	m.reviews = counter("admission_reviews_total", "Admission reviews, by what came of them.", "kind", "result")
	m.registryRequests = counter("registry_requests_total", "Requests to registries. A not-found is ok.", "registry", "operation", "result")
	lookups := counter("cache_lookups_total", "Checks that the cache answered alone, and those that waited for a registry.", "result")
	m.hits, m.misses = lookups.WithLabelValues("hit"), lookups.WithLabelValues("miss")
	m.requestTimes = histogram("http_request_duration_seconds", "Time taken to answer HTTP requests.",
		[]float64{.0001, .0005, .001, .005, .025, .1, .5, 1, 2, 5}, "route", "code")
	m.registryTimes = histogram("registry_request_duration_seconds", "Time taken by requests to registries.",
		[]float64{.005, .025, .1, .25, .5, 1, 2, 5, 15}, "registry", "operation")
	m.reloaded = with.NewGauge(prometheus.GaugeOpts{
		Name: "config_last_reload_successful", Help: "Whether the configuration, certificate and token files in use are those on disk.",
	})
	m.reloaded.Set(1)
	with.NewGauge(prometheus.GaugeOpts{
		Name: "build_info", Help: "Always 1, labelled with the build.", ConstLabels: prometheus.Labels{"version": version, "goversion": runtime.Version()},
	}).Set(1)
	return m
}

// Handler serves the metrics. They are small, and a compressor would take more
// memory than all the caches.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.all, promhttp.HandlerOpts{DisableCompression: true})
}

// Answered counts one answer.
func (m *Metrics) Answered(a *answer.Answer, cached bool) {
	m.checks.of(outcome{a.Distribution, a.Verdict, a.Reason}).Inc()
	if cached {
		m.hits.Inc()
	} else {
		m.misses.Inc()
	}
}

// Reviewed counts one admission review.
func (m *Metrics) Reviewed(decision *admission.Decision) {
	m.reviews.WithLabelValues(decision.Kind, string(decision.Result)).Inc()
}

// ExpectReviews starts the series that alerts watch at zero, since Prometheus
// sees no increase in the first sample of a series.
func (m *Metrics) ExpectReviews(kinds []string) {
	for _, kind := range kinds {
		m.reviews.WithLabelValues(kind, string(admission.Denied))
		m.reviews.WithLabelValues(kind, string(admission.Unchecked))
	}
}

// Requested counts one request to a registry.
func (m *Metrics) Requested(host string, operation registry.Operation, err *registry.Error, took time.Duration) {
	result := "ok"
	if err != nil {
		result = string(err.Reason)
	}
	m.registryRequests.WithLabelValues(host, string(operation), result).Inc()
	m.registryTimes.WithLabelValues(host, string(operation)).Observe(took.Seconds())
}

// Route returns the function that records the requests of one route.
func (m *Metrics) Route(route string) func(status int, took time.Duration) {
	ok := m.requestTimes.WithLabelValues(route, "200")
	return func(status int, took time.Duration) {
		times := ok
		if status != http.StatusOK {
			times = m.requestTimes.WithLabelValues(route, strconv.Itoa(status))
		}
		times.Observe(took.Seconds())
	}
}

// Reloaded records whether every watched file is good.
func (m *Metrics) Reloaded(ok bool) { m.reloaded.Set(number(ok)) }

func number(truth bool) float64 {
	if truth {
		return 1
	}
	return 0
}
