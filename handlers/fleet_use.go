package handlers

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/views"
)

// useOffer is nil where metrics are read already, or nothing runs.
func (s *Server) useOffer(snapshot *query.Snapshot) *views.UseOffer {
	scope, workers := s.Store.Scope(), snapshot.RunningWorkers()
	if scope.Reads(fleet.MetricsSource) || workers == 0 {
		return nil
	}
	var sources []string
	for _, source := range append(fleet.Sources(), fleet.TelemetrySources()...) {
		if scope.Reads(source) || source == fleet.MetricsSource {
			sources = append(sources, string(source))
		}
	}
	return &views.UseOffer{Source: strings.Join(sources, ","), Workers: workers, MonthlyUSD: BILL}
}

// hourlyCost spares a fleet with nothing idle the work of listing prices.
func (s *Server) hourlyCost(idle []*fleet.Entry, now time.Time) capacity.Use {
	if len(idle) == 0 {
		return capacity.Use{}
	}
	return capacity.NewPrices(s.Store.Policy()).Hourly(idle, now)
}

func (s *Server) addUse(c echo.Context, d *views.Detail) error {
	if whole := d.Entry.Whole(); whole.Use.Idle(s.Store.Now()) {
		d.IdleCost = capacity.NewPrices(s.Store.Policy()).Over(whole, whole.Use.Quiet())
	}
	snapshot, err := s.snapshot(c)
	if err == nil {
		d.UseOffer = s.useOffer(snapshot)
	}
	return err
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
