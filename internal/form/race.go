package form

import (
	"time"

	"tpuboard/internal/fleet"
)

// Race is nil for a draft that names no other zones.
func (d Draft) Race(spec *fleet.Spec, now time.Time) *fleet.Race {
	others, target := words(d.Text(fleet.FieldRaceZones)), d.Target()
	if len(others) == 0 {
		return nil
	}
	race := fleet.NewRace(target.ID, append([]string{target.Zone}, others...), spec, time.Time{}, now)
	race.KeepWinner = d.Ticked(fleet.FieldKeepWinner)
	return &race
}
