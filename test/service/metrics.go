package service

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// Metrics holds each series' value by its name and labels, as /metrics writes them.
type Metrics map[string]float64

// Metrics scrapes /metrics.
func (s *Service) Metrics(t testing.TB) Metrics {
	t.Helper()
	response, err := s.Do(http.MethodGet, "/metrics", "")
	if err != nil || response.Status != http.StatusOK {
		t.Fatalf("GET /metrics: status %d, error %v", response.Status, err)
	}
	metrics := Metrics{}
	for line := range strings.Lines(response.Body) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		gap := strings.LastIndexByte(line, ' ')
		if metrics[line[:gap]], err = strconv.ParseFloat(strings.TrimSpace(line[gap:]), 64); err != nil {
			t.Fatal(err)
		}
	}
	return metrics
}

// Sum adds up the series of a name whose labels contain some text, such as
// `verdict="unknown"`. The empty text takes them all.
func (m Metrics) Sum(name, label string) (sum float64) {
	for series, value := range m {
		if family, labels, _ := strings.Cut(series, "{"); family == name && strings.Contains(labels, label) {
			sum += value
		}
	}
	return sum
}
