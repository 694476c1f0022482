package fleet

import (
	"slices"
	"time"
)

// UseState sorts running hardware by its use. It is empty for what does not run.
type UseState string

const (
	UseIdle    UseState = "idle"
	UseQuiet   UseState = "quiet" // no use now, but not yet for --idle-after
	UseBusy    UseState = "busy"
	UseUnknown UseState = "unknown"
)

func UseStates() []UseState { return []UseState{UseIdle, UseQuiet, UseBusy, UseUnknown} }

// Whole is the entry that has the Use: a member's parent, or else itself.
func (e *Entry) Whole() *Entry {
	if e.Parent != nil {
		return e.Parent
	}
	return e
}

// UseState is the parent's for a member.
func (e *Entry) UseState(now time.Time) UseState {
	switch whole := e.Whole(); {
	case e.Deleted() || whole.Phase() != Running || whole.HoldsNothing():
		return ""
	case !whole.Use.Known(now):
		return UseUnknown
	case whole.Use.Idle(now):
		return UseIdle
	case !whole.Use.QuietSince.IsZero():
		return UseQuiet
	}
	return UseBusy
}

// Quiet is the time for which no use has been measured, up to the latest read.
func (u *Use) Quiet() Period {
	if u.QuietSince.IsZero() {
		return Period{}
	}
	return Period{Start: u.QuietSince, End: u.AsOf}
}

// StalledBelow is the percentage under which a worker is far behind the rest: a tenth of the mean of those that report.
func (u *Use) StalledBelow() float64 {
	sum, reporting := 0.0, 0
	for _, worker := range u.Workers {
		if worker.Missing == "" {
			sum += worker.Percent
			reporting++
		}
	}
	return sum / float64(max(reporting, 1)) / 10
}

// ReadsUse reports whether the settings name metrics.
func (f Feeds) ReadsUse() bool {
	return slices.ContainsFunc(f.Projects, func(project string) bool {
		_, read := f.TelemetryOf(MetricsSource, project)
		return read
	})
}

// ShowsUse reports whether there can be any use to show: metrics are read, and not refused in every project.
func (f Feeds) ShowsUse() bool {
	return slices.ContainsFunc(f.Projects, func(project string) bool {
		feed, read := f.TelemetryOf(MetricsSource, project)
		return read && !feed.Off()
	})
}

// Stalled takes the limit from StalledBelow.
func (w WorkerUse) Stalled(limit float64) bool { return w.Missing == "" && w.Percent < limit }

// StalledWorkers is zero for a pool, whose VMs need not work together.
func (e *Entry) StalledWorkers(now time.Time) (count int) {
	if e.Pool || e.UseState(now) != UseBusy || e.Use == nil {
		return 0
	}
	limit := e.Use.StalledBelow()
	for _, worker := range e.Use.Workers {
		count += CountTrue(worker.Stalled(limit) && (e.Parent == nil || worker.Machine == e.Name))
	}
	return count
}
