package handlers

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/views"
)

// useOffer is nil where metrics are read already, where nothing runs, and for those who cannot turn them on.
func (s *Server) useOffer(c echo.Context, snapshot *query.Snapshot) *views.UseOffer {
	scope := s.Store.Scope()
	ofNodes, vms := snapshot.RunningWorkers()
	if scope.Reads(fleet.MetricsSource) || ofNodes+vms == 0 || !callerOf(c).Is(access.Admin) {
		return nil
	}
	var sources []string
	for _, source := range append(fleet.Sources(), fleet.TelemetrySources()...) {
		if scope.Reads(source) || source == fleet.MetricsSource {
			sources = append(sources, string(source))
		}
	}
	return &views.UseOffer{Source: strings.Join(sources, ","), Workers: ofNodes + vms, Bill: fleet.EstimateMetricsBill(ofNodes, vms)}
}

// hourlyCost spares a fleet with nothing idle the work of listing prices.
func (s *Server) hourlyCost(idle []*fleet.Entry, now time.Time) capacity.Use {
	if len(idle) == 0 {
		return capacity.Use{}
	}
	return capacity.NewPrices(s.Store.Policy()).Hourly(idle, now)
}

func (s *Server) addUse(c echo.Context, d *views.Detail) error {
	prices := capacity.NewPrices(s.Store.Policy())
	if e := d.Entry; e.Phase() == fleet.Running && e.Standalone() && !e.Deleted() && !e.LacksNodes() {
		d.HourlyCost = prices.Hourly([]*fleet.Entry{e}, s.Store.Now())
	}
	if whole := d.Entry.Whole(); whole.Use.Idle(s.Store.Now()) {
		d.IdleCost = prices.Over(whole, whole.Use.Quiet())
	}
	snapshot, err := s.snapshot(c)
	if err != nil {
		return err
	}
	d.Ties = s.tiesOf(d.Entry)
	for _, unmatched := range snapshot.UnmatchedUse(d.Name.Project, s.Store.Now()) {
		if zone := d.Entry.ShownZone(); unmatched.Zone == zone || d.Entry.Managed() && unmatched.Zone == fleet.Region(zone) {
			d.Unmatched = unmatched
		}
	}
	return nil
}

// tiesOf sorts the unmatched workers by why their VM is unknown. That is empty where the VM is known.
func (s *Server) tiesOf(e *fleet.Entry) map[fleet.HostGap][]fleet.WorkerUse {
	use := e.Whole().Use
	if use == nil || use.Missing == "" {
		return nil
	}
	machines, ties := map[fleet.Name]*fleet.Resource{}, map[fleet.HostGap][]fleet.WorkerUse{}
	for _, machine := range e.Members() {
		machines[machine.Name] = machine.Resource
	}
	for _, worker := range use.Workers {
		if machine := machines[worker.Machine]; machine != nil && worker.Missing == fleet.UseUnmatched {
			gap := s.Store.HostOf(machine, worker.Worker).Gap
			ties[gap] = append(ties[gap], worker)
		}
	}
	return ties
}

// useAsJSON is nil when the use is not known, and for a member.
func useAsJSON(e *fleet.Entry, now time.Time) *useJSON {
	if !e.Use.Known(now) {
		return nil
	}
	// Rounded up, so that 0 means no use at all.
	return &useJSON{Percent: math.Ceil(e.Use.Percent*100) / 100, IdleSince: orNull(e.Use.IdleSince), AsOf: e.Use.AsOf}
}

func useHeadings() []string { return []string{"use", "use_percent", "idle_since", "use_as_of"} }

func useCells(e *fleet.Entry, now time.Time) []string {
	state, use := string(e.UseState(now)), useAsJSON(e, now)
	if use == nil {
		return []string{state, "", "", ""}
	}
	return []string{state, strconv.FormatFloat(use.Percent, 'f', -1, 64), csvTime(e.Use.IdleSince), csvTime(use.AsOf)}
}
