package handlers

import (
	"slices"
	"strings"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/views"
)

// warn adds a warning about some options, or adds them to the same warning. With none, it is about all.
func (o *order) warn(message string, rows ...*views.GetOption) {
	i := slices.IndexFunc(o.Warnings, func(w views.GetWarning) bool { return w.Message == message })
	if i < 0 {
		i, o.Warnings = len(o.Warnings), append(o.Warnings, views.GetWarning{Message: message})
	}
	warning := &o.Warnings[i]
	warning.Options = append(warning.Options, rows...)
	if len(warning.Options) == len(o.Picked) && o.Widened == nil {
		warning.Options = nil
	}
}

func (o *order) warnOfOptions(grants []fleet.Allowance) {
	var regions []string
	if o.Widened != nil {
		regions = append(regions, fleet.Region(o.Widened.Name.Zone))
	}
	for _, row := range o.Picked {
		switch {
		case row.Gone:
			continue
		case row.OverLimit:
			o.warn(row.Why, row)
		case row.Fit == capacity.DoesNotFit:
			o.warn("There is not enough quota, so Google is likely to refuse it or leave it waiting.", row)
		case row.Fit != capacity.FitsAfterReclaim && row.Why != "":
			o.warn(row.Why, row)
		case o.crowdedOut(row):
			o.warn("These share quota, and it has no room for all of them at once.", row)
		}
		hasGrant := slices.ContainsFunc(grants, func(grant fleet.Allowance) bool { return grant.Project == row.Project })
		if hasGrant && (row.Billing == capacity.Billed || row.Billing == capacity.Unpriced) {
			o.warn("No grant covers it, so it would be billed.", row)
		}
		if workers := row.Shape.Workers; workers >= capacity.ManyWorkers && !o.Draft.Ticked(form.FieldInternalIPs) {
			o.Addresses = max(o.Addresses, workers)
		}
		if region := fleet.Region(row.Zone); !slices.Contains(regions, region) {
			regions = append(regions, region)
		}
	}
	if len(regions) > 1 && len(o.Wish.Regions) == 0 {
		o.warn("It may start in " + strings.Join(regions, " or ") + ". Reading data from another region is slow, and is billed.")
	}
}

// crowdedOut reports an option that fits alone, and not beside the others that draw on its quota.
func (o *order) crowdedOut(row *views.GetOption) bool {
	chips := 0
	for _, other := range o.Picked {
		if other.Place == row.Place && other.Shape.Family == row.Shape.Family && other.Tier.Pool() == row.Tier.Pool() && other.Fit == capacity.Fits {
			chips += other.Shape.Chips
		}
	}
	return row.Fit == capacity.Fits && row.FreeKnown && chips > row.Free
}

// warnOfShortLease is for someone who takes a lease for a run time. It counts from now, so the wait uses it up.
func (o *order) warnOfShortLease(now time.Time) {
	inTime := func(row *views.GetOption) bool {
		usualStart := now.Add(row.Delay)
		if row.Wait.Exact() {
			usualStart = usualStart.Add(row.Wait.Value)
		}
		return usualStart.Before(o.LeaseUntil)
	}
	if !o.LeaseUntil.IsZero() && len(o.Picked) > 0 && o.Widened == nil && !slices.ContainsFunc(o.Picked, inTime) {
		o.warn("The lease counts from now, and ends before the usual wait is over.")
	}
}
