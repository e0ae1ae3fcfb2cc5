package metrics

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// outcome holds the labels of a check.
type outcome struct {
	distribution string
	verdict      answer.Verdict
	reason       answer.Reason
}

// checkCounters remembers the series that was used last. Most checks end alike,
// and finding a series takes several times as long as adding to it.
type checkCounters struct {
	all  *prometheus.CounterVec
	last atomic.Pointer[series]
}

type series struct {
	outcome
	prometheus.Counter
}

func (c *checkCounters) of(o outcome) prometheus.Counter {
	s := c.last.Load()
	if s == nil || s.outcome != o {
		s = &series{o, c.all.WithLabelValues(o.distribution, string(o.verdict), string(o.reason))}
		c.last.Store(s)
	}
	return s.Counter
}
