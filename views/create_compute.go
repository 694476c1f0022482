package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// RouteField carries RouteStamp. Its prefix keeps it out of drafts and templates.
const RouteField = "draft_route"

// RouteStamp is the API that the form names, then the inputs that it was chosen by.
func (c Create) RouteStamp() string {
	stamp := []string{string(c.Route.Target.Source())}
	for _, field := range []fleet.Field{fleet.FieldProject, fleet.FieldZone, fleet.FieldType, fleet.FieldFamily, fleet.FieldTopology, form.FieldAPI} {
		stamp = append(stamp, c.Draft.Lower(field))
	}
	return strings.Join(stamp, " ")
}

// ComputeOffer is what Compute Engine has in the chosen zone.
func (c Create) ComputeOffer() ZoneOffer { return offerIn(c.ComputeZones, c.Draft.Target().Zone) }

func (c Create) shapeAndTier() (fleet.Shape, fleet.Tier) {
	if c.Compute != nil {
		return computespec.Summarise(c.Route.Target, c.Compute).Shape, c.Compute.Tier
	}
	return tpuspec.ShapeOf(c.Spec), tpuspec.TierOf(c.Spec, tpuspec.V2Alpha1)
}

// suggestedZones are those of the API that the person chose, or else of both.
func (c Create) suggestedZones() []ZoneOffer {
	switch fleet.Source(c.Draft.Lower(form.FieldAPI)) {
	case fleet.TPUSource:
		return c.Zones
	case fleet.ComputeSource:
		return c.ComputeZones
	}
	zones := slices.Clone(c.Zones)
	for _, offer := range c.ComputeZones {
		i := slices.IndexFunc(zones, func(z ZoneOffer) bool { return z.Zone == offer.Zone })
		if i < 0 {
			zones = append(zones, offer)
			continue
		}
		more := slices.DeleteFunc(slices.Clone(offer.Types), func(t string) bool { return slices.Contains(zones[i].Types, t) })
		zones[i].Types = slices.Concat(zones[i].Types, more)
	}
	slices.SortFunc(zones, func(a, b ZoneOffer) int { return cmp.Compare(a.Zone, b.Zone) })
	return zones
}

func (c Create) reservations() []fleet.Reservation {
	if c.Compute != nil {
		return c.ComputeOffer().Reservations
	}
	return c.Offer().Reservations
}

// layout is zero until the type is one that Compute Engine creates.
func (c Create) layout() computespec.Layout {
	layout, _ := computespec.LayoutOf(c.Route.Target.Collection, c.Compute) // the form shows the problems beside their fields
	return layout
}

// computeHint replaces the hints that describe queued resources.
func (c Create) computeHint(field fleet.Field) string {
	switch field {
	case fleet.FieldID:
		return fmt.Sprintf("Up to %d lower-case letters, digits and hyphens.", computespec.MaxID(c.Route.Target.Collection))
	case fleet.FieldDeadline:
		return "A duration from 90s to 2h, or 0s not to wait. Left empty, it is 2h."
	case fleet.FieldRunTime:
		return "A duration. Flex-start runs for 10m to 7d."
	case fleet.FieldReservation:
		return "Its name. For one shared from another project: projects/P/reservations/NAME."
	case fleet.FieldRaceZones:
		return form.ZonesAreForRequests
	case fleet.FieldBootSize:
		return fmt.Sprintf("Left empty, it is %d.", computespec.DefaultDiskGB)
	case fleet.FieldBootImage:
		return "Left empty, it is Google's Ubuntu for this generation. Or projects/P/global/images/NAME."
	case fleet.FieldAccount:
		return "Write none to attach no account."
	}
	return ""
}

func (c Create) summaryOf(g group) string {
	if c.Route.IsCompute() {
		return g.computeSummary
	}
	return g.summary
}

// routeLabel says what would be made, and through which API.
func (c Create) routeLabel() string {
	switch c.Route.Target.Collection {
	case fleet.Instances:
		return "Compute Engine, as a single VM"
	case fleet.Groups:
		return "Compute Engine, as a slice"
	}
	return "Cloud TPU API, as a queued resource"
}

// computeWait says what happens while Google has no capacity.
func (c Create) computeWait() string {
	switch {
	case c.Route.Target.Collection == fleet.Groups:
		return "Waits until it starts or you cancel it"
	case c.Compute.Tier == fleet.FlexStart && c.Compute.WaitTime() > 0:
		return "Waits for up to " + text.ExactDuration(c.Compute.WaitTime())
	}
	return "Fails at once"
}

// CanCopy reports a resource that a clone or a gcloud command could create again.
func CanCopy(e *fleet.Entry) bool {
	return e.Name.Collection == fleet.Requests || e.Name.Source() == fleet.ComputeSource && e.Standalone() && !e.Managed()
}

func (c Create) computeSells(tier fleet.Tier) bool {
	return len(c.ComputeZones) > 0 && slices.Contains(computespec.Tiers(), tier)
}

func (z ZoneChoice) lacksRoomFor(shape fleet.Shape) bool {
	if z.Line.Source == fleet.ComputeSource {
		return z.Free < shape.Chips
	}
	return z.Free < shape.Cores
}
