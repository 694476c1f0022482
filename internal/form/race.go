package form

import (
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// ZonesAreForRequests is why the form's race zones do not apply to Compute Engine.
const ZonesAreForRequests = "These zones are for queued resources. To race in Compute Engine, use Get chips."

// Race is nil for a draft that names no other zones.
func (d Draft) Race(spec *tpuspec.Spec, now time.Time) *fleet.Race {
	others, target := words(d.Text(fleet.FieldRaceZones)), d.Target()
	if len(others) == 0 {
		return nil
	}
	race := tpuspec.NewRace(target.Project, target.ID, append([]string{target.Zone}, others...), spec, time.Time{}, now)
	race.KeepWinner = d.Ticked(fleet.FieldKeepWinner)
	return &race
}
