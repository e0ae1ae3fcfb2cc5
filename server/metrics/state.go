package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tagprobe/tagprobe/resolver"
)

var (
	registryUp = prometheus.NewDesc("registry_up",
		"Whether the last request to a registry got a usable reply.", []string{"registry"}, nil)
	listedAt = prometheus.NewDesc("tag_list_last_success_timestamp_seconds",
		"When the tags of a configured repository were last listed, or 0 if never.", []string{"repository"}, nil)
	available = prometheus.NewDesc("version_available",
		"Whether a watched version was there when that was last known.", []string{"distribution", "version"}, nil)
)

// WatchResolver exports the state of whichever resolver is current at each
// scrape, so that a series ends with the configuration that named it.
func (m *Metrics) WatchResolver(current func() *resolver.Resolver) {
	m.registerer.MustRegister(state(current))
}

// WatchCertificate exports when the serving certificate expires.
func (m *Metrics) WatchCertificate(expiry func() time.Time) {
	m.registerer.MustRegister(prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "tls_certificate_expiry_timestamp_seconds", Help: "When the serving certificate expires."},
		func() float64 { return float64(expiry().Unix()) },
	))
}

type state func() *resolver.Resolver

func (state) Describe(out chan<- *prometheus.Desc) {
	out <- registryUp
	out <- listedAt
	out <- available
}

func (current state) Collect(out chan<- prometheus.Metric) {
	r := current()
	for _, health := range r.Health() {
		out <- prometheus.MustNewConstMetric(registryUp, prometheus.GaugeValue, number(health.Failure == nil), health.Host)
	}
	for _, age := range r.ListAges() {
		out <- prometheus.MustNewConstMetric(listedAt, prometheus.GaugeValue, float64(max(0, age.At.Unix())), age.Repository.String())
	}
	for pin, there := range r.Watched() {
		out <- prometheus.MustNewConstMetric(available, prometheus.GaugeValue, number(there), pin.Distribution, pin.Version)
	}
}
