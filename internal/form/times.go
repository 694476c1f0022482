package form

import (
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func momentFields() []fleet.Field {
	return []fleet.Field{fleet.FieldStartAfter, fleet.FieldDeadline, fleet.FieldRunTime, fleet.FieldLease}
}

func isDuration(typed string) bool {
	return !strings.ContainsAny(typed, "-/:") && strings.Count(typed, ".") < 2 && !text.IsTimeOfDay(typed)
}

// readTime keeps the zone that the time was typed in.
func (c Clock) readTime(typed string) (time.Time, error) {
	if text.IsTimeOfDay(typed) {
		return text.ParseTimeOfDay(typed, c.Now, c.Zone)
	}
	return text.ParseZonedTime(typed, c.Zone)
}

// Times has each field that holds a time and not a duration, in the zone that it was typed in.
func (d Draft) Times(clock Clock) map[fleet.Field]time.Time {
	times := map[fleet.Field]time.Time{}
	for _, field := range momentFields() {
		if t, err := clock.readTime(d.Text(field)); err == nil {
			times[field] = t
		}
	}
	return times
}

// Zoneless lists the fields whose time depends on the zone of whoever reads it.
func (d Draft) Zoneless() (fields []fleet.Field) {
	anywhere, withZone := d.Times(Clock{}), d.Times(Clock{Zone: time.UTC})
	for _, field := range momentFields() {
		_, fixed := anywhere[field]
		if _, readable := withZone[field]; readable && !fixed {
			fields = append(fields, field)
		}
	}
	return fields
}

// PinTimes writes the zone after each time that has none, so that it means the same to every reader. The zone may be nil.
func (d Draft) PinTimes(zone *time.Location) {
	if zone == nil {
		return
	}
	for _, field := range d.Zoneless() {
		d[field] = d.Text(field) + " " + zone.String()
	}
}
