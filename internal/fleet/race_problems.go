package fleet

import (
	"slices"
	"strings"
	"time"

	"tpuboard/internal/text"
)

// The fields that a race's faults are about, besides those of a spec.
const (
	FieldOptions Field = "options"
	FieldAgain   Field = "again"
)

// RaceZones trims, lowers and deduplicates typed zones. It keeps one more than MaxRaceOptions, so that Problems can refuse the excess.
func RaceZones(typed []string) (zones []string) {
	for _, zone := range typed {
		zone = strings.ToLower(strings.TrimSpace(zone))
		if !slices.Contains(zones, zone) && len(zones) <= MaxRaceOptions {
			zones = append(zones, zone)
		}
	}
	return zones
}

// ListProblems lists what is wrong with the list of options itself. With any, the options are not worth checking one by one.
func (r Race) ListProblems() (p Problems) {
	count := len(r.Options)
	switch {
	case r.ByZones && (count < 2 || count > MaxRaceOptions):
		p.Addf(FieldRaceZones, "A race takes from 2 to %d different zones.", MaxRaceOptions)
		return p
	case count < 1 || count > MaxRaceOptions:
		p.Addf(FieldOptions, "A race takes from 1 to %d options, and this has %d.", MaxRaceOptions, count)
		return p
	}
	for i, option := range r.Options {
		switch target := option.Target; {
		case r.ByZones && !ValidZone(target.Zone):
			p.Addf(FieldRaceZones, "%q is not a zone, such as us-east5-a.", target.Zone)
			return p
		case target.Collection != Requests && target.Source() != ComputeSource:
			p.Addf(FieldOptions, "An option is a queued resource, a VM or an instance group, and %s is not.", target)
		case r.Option(target) != &r.Options[i]:
			p.Addf(FieldOptions, "Two options are named %s in %s. Give them different ids.", target.ID, target.Zone)
		case len(option.Reclaim) > MaxBulk:
			p.Addf(FieldOptions, "An option reclaims up to %d requests.", MaxBulk)
		}
	}
	return p
}

// Problems lists what is wrong with a new race's name, deadline and delays.
func (r Race) Problems(now time.Time) (p Problems) {
	if !r.ByZones && !ValidID(r.RequestID) {
		p.Addf(FieldID, "Give the race a name of letters, digits and -.")
	}
	if r.KeepWinner && r.Again.On() {
		p.Addf(FieldAgain, "Choose one: race again after a preemption, or requeue the winner in its own zone.")
	}
	if !r.Deadline.After(now) {
		p.Addf(FieldDeadline, "The deadline, %s, has passed.", text.UTCText(r.Deadline))
		return p
	}
	for _, option := range r.Options {
		switch {
		case option.After < 0:
			p.Addf(FieldOptions, "A delay cannot be negative.")
		case option.After > 0 && option.Adopted:
			p.Addf(FieldOptions, "%s is already waiting, so it takes no delay.", option.Target.ID)
		case !now.Add(option.After).Before(r.Deadline):
			p.Addf(FieldDeadline, "The race would give up before an option is requested, after %s. Shorten that delay, or give up later.", text.ExactDuration(option.After))
		}
	}
	return p
}
