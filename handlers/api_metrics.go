package handlers

import (
	"slices"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/store"
)

// scrape builds one reply to Prometheus. Each request gets its own, so that it shows only the caller's projects.
type scrape struct{ promauto.Factory }

func (m scrape) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return m.NewGaugeVec(prometheus.GaugeOpts{Namespace: "tpuboard", Name: name, Help: help}, labels)
}

func (m scrape) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return m.NewCounterVec(prometheus.CounterOpts{Namespace: "tpuboard", Name: name, Help: help}, labels)
}

func (s *Server) metrics(c echo.Context) error {
	snapshot, err := s.snapshot(c)
	if err != nil {
		return err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := scrape{promauto.With(registry)}
	m.fleet(snapshot, s.Store.Now())
	m.compute(snapshot, s.Store.Now())
	m.polls(snapshot.Feeds.LeadStatus(s.Store.Now()), s.Store.Now())
	m.sources(snapshot.Feeds, s.Store.Now())
	m.telemetry(snapshot.Feeds, s.Store.Now())
	m.use(snapshot, capacity.NewPrices(s.Store.Policy()), s.Store.Now())
	m.counters(s.Store.Counters(), callerOf(c).Projects)
	m.counter("history_queries_total", "Reads of history for pages, lists and exports.").WithLabelValues().Add(float64(s.Store.HistoryQueries()))
	m.gauge("streams", "Open live pages.").WithLabelValues().Set(float64(s.viewers.Load()))
	m.gauge("database_failing", "1 while the database cannot be written.").WithLabelValues().Set(oneIf(s.Store.WriteFault() != nil))
	m.gauge("simulated", "1 when the fleet comes from a simulator.").WithLabelValues().Set(oneIf(s.simulated()))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(c.Response(), c.Request())
	return nil
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// fleet has no label for a name, an owner or a state that is new to us, so the number of series has a bound.
func (m scrape) fleet(snapshot *query.Snapshot, now time.Time) {
	labels := []string{"project", "zone", "state", "phase", "tier"}
	chips := m.gauge("chips", "Chips of requests and standalone nodes, as last seen. Those of an unknown accelerator are missing.", labels...)
	resources := m.gauge("resources", "Requests and standalone nodes, as last seen.", labels...)
	unhealthy := m.gauge("unhealthy_nodes", "Nodes that Google reports as unhealthy.", "project", "zone")
	for _, e := range slices.Concat(snapshot.Of(fleet.Nodes), snapshot.Of(fleet.Requests)) {
		if e.Name.HasWorkers() {
			unhealthy.WithLabelValues(e.Name.Project, e.Name.Zone).Add(oneIf(e.Health(now).Level == fleet.Alarm))
		}
		if e.Parent == nil {
			values := []string{e.Name.Project, e.Name.Zone, "OTHER", string(e.Phase()), string(e.Tier)}
			if e.State.Known() {
				values[2] = e.State.Word
			}
			chips.WithLabelValues(values...).Add(float64(e.Shape.Chips))
			resources.WithLabelValues(values...).Inc()
		}
	}
}

// compute has series of its own, so that those above go on meaning the Cloud TPU API alone.
func (m scrape) compute(snapshot *query.Snapshot, now time.Time) {
	labels := []string{"project", "zone", "phase", "cause", "tier", "managed_by"}
	chips := m.gauge("compute_chips", "Chips of Compute Engine's groups and standalone VMs, as last seen. A group that has no VMs and wants none has 0.", labels...)
	resources := m.gauge("compute_resources", "Compute Engine's groups and standalone VMs, as last seen.", labels...)
	unhealthy := m.gauge("compute_unhealthy_vms", "TPU VMs that Compute Engine reports as unhealthy.", "project", "zone")
	for _, e := range slices.Concat(snapshot.Of(fleet.Groups), snapshot.Of(fleet.Instances)) {
		if count := e.UnhealthyMachines(now); count > 0 || e.Name.HasWorkers() {
			unhealthy.WithLabelValues(e.Name.Project, e.ShownZone()).Add(float64(count))
		}
		if e.Parent == nil {
			values := []string{e.Name.Project, e.ShownZone(), e.PublicPhase(), string(e.State.Cause), string(e.Tier), e.Manager.Service}
			chips.WithLabelValues(values...).Add(float64(e.Shape.Chips) * oneIf(!e.HoldsNothing()))
			resources.WithLabelValues(values...).Inc()
		}
	}
}

func (m scrape) polls(statuses []fleet.ProjectStatus, now time.Time) {
	age := m.gauge("poll_age_seconds", "Time since a project's last good read. Absent before its first.", "project")
	stale := m.gauge("project_stale", "1 while no zone of a project is fresh.", "project")
	staleZones := m.gauge("stale_zones", "Zones that are stale on their own account.", "project")
	for _, status := range statuses {
		if !status.LastSuccess.IsZero() {
			age.WithLabelValues(status.Project).Set(now.Sub(status.LastSuccess).Seconds())
		}
		stale.WithLabelValues(status.Project).Set(oneIf(status.Stale))
		staleZones.WithLabelValues(status.Project).Set(float64(len(status.StaleZones)))
	}
}

// sources has no series for a source that is off.
func (m scrape) sources(feeds fleet.Feeds, now time.Time) {
	stale := m.gauge("source_stale", "1 while no zone of a project is fresh in a source.", "project", "source")
	staleZones := m.gauge("source_stale_zones", "Zones that are stale on their own account in a source.", "project", "source")
	for _, project := range feeds.Projects {
		for _, source := range feeds.SourcesOf(project) {
			if !feeds.Off(source, project) {
				status := feeds.StatusOf(source, project, now)
				stale.WithLabelValues(project, string(source)).Set(oneIf(status.Stale))
				staleZones.WithLabelValues(project, string(source)).Set(float64(len(status.StaleZones)))
			}
		}
	}
}

// counters lists the zeros too, or increase() would miss the first of each.
func (m scrape) counters(counters store.Counters, projects []string) {
	failures := m.counter("poll_errors_total", "Failed reads of a project or a zone.", "project", "kind")
	results := m.counter("actions_total", "Accepted actions that have ended.", "project", "verb", "status")
	for _, project := range projects {
		for _, kind := range fleet.Kinds() {
			failures.WithLabelValues(project, string(kind)).Add(float64(counters.ReadErrors[store.ReadError{Project: project, Kind: kind}]))
		}
		for _, verb := range fleet.Verbs() {
			for _, status := range []fleet.Status{fleet.StatusSucceeded, fleet.StatusFailed, fleet.StatusUnknown} {
				results.WithLabelValues(project, string(verb), string(status)).Add(float64(counters.Results[store.Result{Project: project, Verb: verb, Status: status}]))
			}
		}
	}
}
