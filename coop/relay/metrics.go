package relay

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/inspect/overview"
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

func newMetrics(conns *connCount, index *overview.Index) *metrics {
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
	registry.MustRegister(m.requests, m.seconds, m.messages, usageMetrics{index},
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "aicl_relay_open_connections", Help: "Connections that are open.",
		}, func() float64 { return float64(conns.open.Load()) }),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.page = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

// getMetrics answers with the usage that it knows if the store does not tell more in time.
func (s *server) getMetrics(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), healthTimeout)
	defer cancel()
	_ = s.index.Sync(ctx)
	s.metrics.page.ServeHTTP(w, r)
	return nil
}

// mostUsageLabels bounds the agents and the conversations that have a series of their own.
const mostUsageLabels = 100

var (
	agentUsage = prometheus.NewDesc("aicl_relay_agent_usage_tokens",
		"The :usage in stored messages, by sender; under an empty name, of all but the 100 largest.", []string{"agent", "direction"}, nil)
	convUsage = prometheus.NewDesc("aicl_relay_conversation_usage_tokens",
		"The :usage in each of the 100 conversations that had a message last.", []string{"conversation", "direction"}, nil)
)

type usageMetrics struct{ index *overview.Index }

func (usageMetrics) Describe(to chan<- *prometheus.Desc) {
	to <- agentUsage
	to <- convUsage
}

func (u usageMetrics) Collect(to chan<- prometheus.Metric) {
	report := func(desc *prometheus.Desc, label string, usage overview.Usage) {
		if usage != (overview.Usage{}) {
			to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(usage.In), label, "in")
			to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(usage.Out), label, "out")
		}
	}
	var rest overview.Usage
	used := u.index.UsageByAgent()
	for i, agent := range slices.SortedFunc(maps.Keys(used), func(a, b ast.Name) int {
		return cmp.Or(cmp.Compare(used[b].In+used[b].Out, used[a].In+used[a].Out), cmp.Compare(a, b))
	}) {
		if i < mostUsageLabels {
			report(agentUsage, string(agent), used[agent])
		} else {
			rest.In, rest.Out = rest.In+used[agent].In, rest.Out+used[agent].Out
		}
	}
	report(agentUsage, "", rest)
	for _, c := range u.index.List(overview.Query{Limit: mostUsageLabels}).Conversations {
		report(convUsage, string(c.Conv), c.Usage)
	}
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
