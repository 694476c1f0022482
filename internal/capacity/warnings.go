package capacity

import (
	"fmt"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Warning is a reason why a request may be refused, or cost more than expected. It never blocks.
type Warning struct {
	Message string
	// Reclaim is where deleting dead requests would help. Its Family is empty when any of the zone's would.
	Reclaim *Account
	// Place is the zone or region that Message names after "in", if it could name several there.
	Place   string
	OfQuota bool
	// Parts are the warnings that it sums up.
	Parts []Warning
}

// ManyWorkers is where a slice's external addresses start to matter against a region's quota, which we cannot read.
const ManyWorkers = 16

// Warnings takes a target of the ledger's source.
func (l Ledger) Warnings(target fleet.Name, spec fleet.SpecSummary, allowances []fleet.Allowance) []Warning {
	quotaWarnings := l.coreWarnings
	if l.Source == fleet.ComputeSource {
		quotaWarnings = l.chipWarning
	}
	warnings := quotaWarnings(target, spec)
	for i := range warnings {
		warnings[i].OfQuota = true
	}
	if addresses := spec.ExternalIPs; addresses >= ManyWorkers {
		warnings = append(warnings, Warning{Place: fleet.Region(target.Zone), Message: fmt.Sprintf(
			"Needs %d external IP addresses. If fewer are left in %s (the IN_USE_ADDRESSES quota), it fails only after its wait.", addresses, fleet.Region(target.Zone))})
	}
	if warning := l.outsideGrant(target, spec.Shape, spec.Tier, allowances); warning.Message != "" {
		warnings = append(warnings, warning)
	}
	return warnings
}

func (l Ledger) coreWarnings(target fleet.Name, spec fleet.SpecSummary) []Warning {
	own := AccountOf(target, spec.Shape, spec.Tier)
	account := own.Charged(spec.Calendar)
	warnings := slices.Concat(l.zoneWarning(account, spec.Shape), l.regionWarning(account, spec.Shape))
	if account != own && len(warnings) > 0 {
		warnings[0].Message += " A reserved request can draw on on-demand quota."
	}
	return append(warnings, l.countWarning(target)...)
}

func (l Ledger) zoneWarning(account Account, shape fleet.Shape) []Warning {
	line := l.Line(account)
	if !line.Limit.Known || shape.Cores <= line.Free() {
		return nil
	}
	warning := Warning{Message: fmt.Sprintf("Needs %s, %s %s free", text.Count(shape.Cores, "core"), text.Number(line.Free()), text.Plural(line.Free(), "is", "are"))}
	reclaimable := line.Reclaimable()
	if dead := len(reclaimable.Entries); dead > 0 {
		warning.Message += fmt.Sprintf("; %s %s %s", text.Count(dead, "ended request"), text.Plural(dead, "holds", "hold"), text.Number(reclaimable.Amount))
	}
	if l.canReclaimIn(account) {
		warning.Reclaim = &account
	}
	warning.Message += "."
	if shape.Cores > line.Limit.Value {
		warning.Message += fmt.Sprintf(" The whole limit in %s is %s.", account.Zone, text.Number(line.Limit.Value))
		warning.Reclaim, warning.Place = nil, account.Zone
	}
	return []Warning{warning}
}

func (l Ledger) regionWarning(account Account, shape fleet.Shape) []Warning {
	region := l.RegionCap(account)
	if !region.Limit.Known || region.Used+shape.Cores <= region.Limit.Value {
		return nil
	}
	return []Warning{{Message: fmt.Sprintf("Needs %s, and the region %s has %s free of its limit of %s.",
		text.Count(shape.Cores, "core"), fleet.Region(account.Zone), text.Number(max(region.Limit.Value-region.Used, 0)), text.Number(region.Limit.Value))}}
}

func (l Ledger) countWarning(target fleet.Name) []Warning {
	requests, dead := l.RequestCap(target.Project, target.Zone), l.requests[target.Place()].dead
	if !requests.Limit.Known || requests.Used < requests.Limit.Value {
		return nil
	}
	warning := Warning{Message: fmt.Sprintf("%s allows %s, and has %d, of which %d ended.", target.Zone, text.Count(requests.Limit.Value, "request"), requests.Used, dead)}
	if zone := (Account{Project: target.Project, Zone: target.Zone}); l.canReclaimIn(zone) {
		warning.Reclaim = &zone
	}
	return []Warning{warning}
}

// outsideGrant warns of a request that no research grant covers. It is empty for a project that has no grants.
func (l Ledger) outsideGrant(target fleet.Name, shape fleet.Shape, tier fleet.Tier, allowances []fleet.Allowance) (warning Warning) {
	for _, allowance := range allowances {
		switch covers := allowance.Covers(target.Zone, shape, tier); {
		case allowance.Project != target.Project:
		case covers && (allowance.Until.IsZero() || l.now.Before(allowance.Until)):
			return Warning{}
		case covers:
			warning = Warning{Message: "The grant for this ended on " + allowance.Until.Format("2006-01-02") + ", so it would be billed."}
		case warning.Message == "":
			warning = Warning{Place: target.Zone, Message: fmt.Sprintf("No grant of %s covers %s %s in %s, so it would be billed.", target.Project, tier, shape.Type, target.Zone)}
		}
	}
	return warning
}
