// Package metrics declares every Prometheus metric. Label values come from
// fixed lists in the code or from the config file, never from a request.
package metrics

import (
	"net/http"
	"runtime"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics are one process's instruments.
type Metrics struct {
	Deliveries      *prometheus.CounterVec
	ReplyDuration   prometheus.Histogram
	Refreshes       *prometheus.CounterVec
	StoreDuration   *prometheus.HistogramVec
	QueueDepth      prometheus.Gauge
	Outcomes        *prometheus.CounterVec
	PickupDuration  *prometheus.HistogramVec
	Forwards        *prometheus.CounterVec
	ForwardsPending *prometheus.GaugeVec
	JournalEntries  prometheus.Gauge
	JournalHealthy  prometheus.Gauge
	ConfigHealthy   prometheus.Gauge
	Objects         *prometheus.GaugeVec
	WatchHealthy    *prometheus.GaugeVec
	Probes          *prometheus.CounterVec

	registry *prometheus.Registry
}

// New registers the metrics in a registry of their own.
func New(version string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(prometheus.WrapRegistererWithPrefix("refnudge_", registry))

	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return factory.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{.001, .005, .025, .1, .25, .5, 1, 2, 5, 15, 60, 300}
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}

	gauge("build_info", "Always 1; the labels name the build.", "version", "goversion").
		WithLabelValues(version, runtime.Version()).Set(1)
	return &Metrics{
		Deliveries:      counter("deliveries_total", "Requests to the webhook.", "hook", "sender", "event", "outcome"),
		ReplyDuration:   seconds("reply_duration_seconds", "Time from a request's headers to its reply.").WithLabelValues().(prometheus.Histogram),
		Refreshes:       counter("refreshes_total", "Attempts to write a refresh to Kubernetes.", "kind", "result"),
		StoreDuration:   seconds("store_duration_seconds", "Time from a delivery to the write that follows it.", "kind"),
		QueueDepth:      gauge("queue_depth", "Objects that are owed a write for a delivery.").WithLabelValues(),
		Outcomes:        counter("refresh_outcomes_total", "What Argo CD made of stored refreshes.", "kind", "outcome"),
		PickupDuration:  seconds("pickup_duration_seconds", "Time from a write to Argo CD removing the annotation.", "kind"),
		Forwards:        counter("forwards_total", "Attempts to pass a delivery on to a target, and deliveries dropped.", "target", "result"),
		ForwardsPending: gauge("forwards_pending", "What this replica owes a target, one for each repository and ref.", "target"),
		JournalEntries:  gauge("journal_entries", "This replica's unfinished pushes, one for each repository and ref.").WithLabelValues(),
		JournalHealthy:  gauge("journal_healthy", "1 while the journal can be read and written.").WithLabelValues(),
		ConfigHealthy:   gauge("config_healthy", "0 while the config file is bad, and the last good one is in use.").WithLabelValues(),
		Objects:         gauge("objects_indexed", "Objects in the index.", "kind"),
		WatchHealthy:    gauge("watch_healthy", "1 while the watch works, or its CRD is not installed.", "kind", "namespace"),
		Probes:          counter("probes_total", "Health checks answered.", "path", "code"),
		registry:        registry,
	}
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
