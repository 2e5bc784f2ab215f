package relay

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// The outcomes of a send.
const (
	sendAccepted = "accepted"
	sendRefused  = "refused"
	sendFailed   = "failed"
)

// metrics are labelled by a route's pattern, never by what a client wrote, so
// their number is bounded.
type metrics struct {
	page     http.Handler
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	messages *prometheus.CounterVec
}

func newMetrics(conns *connCount) *metrics {
	m := &metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "aicl_relay_requests_total", Help: "Requests, by route and status.",
		}, []string{"route", "status"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "aicl_relay_request_duration_seconds", Help: "Time to answer, waits included, by route.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
		}, []string{"route"}),
		messages: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "aicl_relay_messages_total", Help: "Posted messages: accepted, refused, or failed in the store.",
		}, []string{"outcome"}),
	}
	for _, outcome := range []string{sendAccepted, sendRefused, sendFailed} {
		m.messages.WithLabelValues(outcome)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.seconds, m.messages,
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "aicl_relay_open_connections", Help: "Connections that are open.",
		}, func() float64 { return float64(conns.open.Load()) }),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.page = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request) error {
	m.page.ServeHTTP(w, r)
	return nil
}

func (m *metrics) observe(w *response, r *http.Request, start time.Time) {
	route := cmp.Or(r.Pattern, "none")
	m.requests.WithLabelValues(route, strconv.Itoa(cmp.Or(w.status, http.StatusOK))).Inc()
	m.seconds.WithLabelValues(route).Observe(time.Since(start).Seconds())
}

func (m *metrics) sent(err error) {
	outcome := sendFailed
	if err == nil {
		outcome = sendAccepted
	} else if statusOf(err) < http.StatusInternalServerError {
		outcome = sendRefused
	}
	m.messages.WithLabelValues(outcome).Inc()
}
