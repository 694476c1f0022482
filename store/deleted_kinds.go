package store

import (
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// lastCause is why the resource n ended. deleted_index lacks it, so it is read only for the kinds where it decides.
const lastCause = `(SELECT cause FROM events WHERE resource = n.resource AND kind IN ('appeared', 'state') ORDER BY key DESC LIMIT 1)`

// ofKind is met by the kinds that a filter picks. What a state means depends on the source and on the cause, so each pair is judged.
func (f *deletedFilter) ofKind(filter query.Filter) string {
	ways := []string{"false"}
	for _, source := range fleet.Sources() {
		places := f.keysOf(query.Filter{Sources: []string{string(source)}}, f.places)
		switch len(places) {
		case 0:
		case len(f.places):
			return f.ofKindIn(source, filter)
		default:
			ways = append(ways, f.oneOf("+p.key", places)+` AND `+f.ofKindIn(source, filter))
		}
	}
	return anyOf(ways...)
}

func (f *deletedFilter) ofKindIn(source fleet.Source, filter query.Filter) string {
	if source == fleet.TPUSource && len(filter.Causes) == 0 {
		return f.among("n.kind", filter, f.kinds)
	}
	causes := append(fleet.Causes(), "")
	picked, times := make([][]int64, len(causes)), map[int64]int{}
	for i, cause := range causes {
		picked[i] = f.keysOf(filter, f.kindsAs(source, cause))
		for _, key := range picked[i] {
			times[key]++
		}
	}
	always := func(key int64) bool { return times[key] == len(causes) }
	ways := []string{f.oneOf("n.kind", slices.DeleteFunc(slices.Clone(picked[0]), func(key int64) bool { return !always(key) }))}
	for i, cause := range causes {
		if some := slices.DeleteFunc(picked[i], always); len(some) > 0 {
			ways = append(ways, f.oneOf("n.kind", some)+` AND `+lastCause+` = `+f.arg(string(cause)))
		}
	}
	return anyOf(ways...)
}

// kindsAs are the kinds as they would be in a source, after ending by a cause.
func (f *deletedFilter) kindsAs(source fleet.Source, cause fleet.Cause) []*fleet.Entry {
	kinds := make([]*fleet.Entry, len(f.kinds))
	for i, kind := range f.kinds {
		r := *kind.Resource
		if source == fleet.ComputeSource {
			r.Name.Collection = fleet.Instances
			if r.State.Stage == fleet.Stopped {
				r.Name.Collection = fleet.Groups // only a group can rest, when it is scaled to 0
			}
		}
		if r.State.Phase() == fleet.Dead {
			r.State.Cause = cause
		}
		kinds[i] = &fleet.Entry{Resource: &r}
	}
	return kinds
}

// inZones also takes a regional group whose VMs were in one of the zones.
func (f *deletedFilter) inZones() string {
	zones := query.Filter{Zones: f.Zones}
	groups := slices.DeleteFunc(slices.Clone(f.places), func(e *fleet.Entry) bool {
		return e.Name.Collection != fleet.Groups || fleet.ValidZone(e.Name.Zone)
	})
	own := f.among("+p.key", zones, f.places)
	if len(groups) == 0 {
		return own
	}
	return anyOf(own, f.among("+p.key", query.Filter{}, groups)+` AND EXISTS (
		SELECT 1 FROM resource_rows g JOIN resource_rows m ON m.lineage = g.lineage WHERE g.key = n.resource AND `+f.among("+m.place", zones, f.places)+`)`)
}
