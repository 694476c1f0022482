package fleet

import (
	"slices"
	"strings"
	"time"

	"tpuboard/internal/text"
)

const (
	MaxRaceZones        = 8
	DefaultRaceDeadline = text.Day
)

type Race struct {
	RequestID  string    `json:"requestId"`
	Zones      []string  `json:"zones"`
	Spec       RawSpec   `json:"spec,omitempty"`
	Shape      Shape     `json:"shape"`
	Deadline   time.Time `json:"deadline"`
	KeepWinner bool      `json:"keepWinner,omitempty"`
	Winner     string    `json:"winner,omitempty"` // a zone
	// LeaseUntil is the end of the lease that the winner gets, if any.
	LeaseUntil time.Time `json:"leaseUntil,omitzero"`
	// Spared are the zones whose losing requests tpuboard did not delete. It never tries again, as someone may be using them by then.
	Spared []string `json:"spared,omitempty"`
	// Refusals say, by zone, why an entrant dropped out before the race was decided.
	Refusals map[string]*Error `json:"refusals,omitempty"`
	// Warnings are the other uses of its names, as they were when it started.
	Warnings []string `json:"warnings,omitempty"`
}

// RaceZones trims, lowers and deduplicates typed zones. It keeps one more than MaxRaceZones, so that Problems can refuse the excess.
func RaceZones(typed []string) (zones []string) {
	for _, zone := range typed {
		zone = strings.ToLower(strings.TrimSpace(zone))
		if !slices.Contains(zones, zone) && len(zones) <= MaxRaceZones {
			zones = append(zones, zone)
		}
	}
	return zones
}

// Problems lists what is wrong with the race's zones and its deadline.
func (r Race) Problems(now time.Time) (p Problems) {
	if len(r.Zones) < 2 || len(r.Zones) > MaxRaceZones {
		p.Addf(FieldRaceZones, "A race takes from 2 to %d different zones.", MaxRaceZones)
		return p
	}
	if i := slices.IndexFunc(r.Zones, func(zone string) bool { return !ValidZone(zone) }); i >= 0 {
		p.Addf(FieldRaceZones, "%q is not a zone, such as us-east5-a.", r.Zones[i])
	}
	if !r.Deadline.After(now) {
		p.Addf(FieldDeadline, "The deadline, %s, has passed.", text.UTCText(r.Deadline))
	}
	return p
}
