package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// Create is the form for a new request, with the problems and advice for what has been typed so far.
type Create struct {
	Limit access.LimitUse
	Draft form.Draft
	Key   string
	Route form.Route
	// Spec is set for a queued resource, and Compute for a VM or a slice.
	Spec     *tpuspec.Spec
	Compute  *computespec.Spec
	Race     *fleet.Race // nil for a plain create
	Problems fleet.Problems
	Refused  bool // it was sent, and these problems stopped it
	Warnings fleet.Problems
	Saving   Saving
	// LeaseUntil is zero without a lease.
	LeaseUntil time.Time
	// Times are those that were typed as times, each in its own zone.
	Times     map[fleet.Field]time.Time
	Command   string
	Templates []*fleet.Template
	// Choices, Advice and the price of a chip-hour come from history, quota and the config.
	Choices  []ZoneChoice
	Advice   []capacity.Warning
	USD      float64
	Priced   bool
	Projects []string
	Zones    []ZoneOffer // the Cloud TPU API's
	// ComputeZones is empty in a project that cannot use Compute Engine.
	ComputeZones []ZoneOffer
}

type ZoneOffer struct {
	Zone string
	fleet.Catalogue
}

func (z ZoneOffer) families() (names []string) {
	for _, acceleratorType := range z.Types {
		if family := fleet.ShapeOfType(acceleratorType).Family; family != "" && !slices.Contains(names, family) {
			names = append(names, family)
		}
	}
	return names
}

// Offer is the chosen zone's catalogue. It is empty when we have none.
func (c Create) Offer() ZoneOffer { return offerIn(c.Zones, c.Draft.Target().Zone) }

func offerIn(zones []ZoneOffer, name string) ZoneOffer {
	for _, zone := range zones {
		if zone.Zone == name {
			return zone
		}
	}
	return ZoneOffer{}
}

func (c Create) suggestions(field fleet.Field) []option {
	switch field {
	case fleet.FieldZone:
		var options []option
		for _, zone := range c.suggestedZones() {
			options = append(options, option{zone.Zone, strings.Join(zone.families(), ", ")})
		}
		return options
	case fleet.FieldType:
		options := plainOptions(offerIn(c.suggestedZones(), c.Draft.Target().Zone).Types)
		for i := range options {
			options[i].label = fleet.ShapeOfType(options[i].value).Size()
		}
		return options
	case fleet.FieldLease:
		return quickLeases()
	case fleet.FieldRuntime:
		return plainOptions(c.Offer().Runtimes)
	case fleet.FieldReservation:
		var options []option
		for _, r := range c.reservations() {
			options = append(options, option{r.ID, fmt.Sprintf("%s · %d of %d %s in use · %s", r.Type, r.Used, r.Size, text.Keyword(r.Unit), text.Keyword(r.State))})
		}
		return options
	}
	return nil
}

// hint is the field's own, unless what has been filled in allows a more exact one.
func (c Create) hint(in input) string {
	shape, _ := c.shapeAndTier()
	switch {
	case in.field == fleet.FieldTier:
		return c.unsentHint()
	case in.field == form.FieldAPI:
		return c.Route.Why
	case in.field == fleet.FieldZone:
		return cmp.Or(c.zoneHint(), in.hint)
	case c.Compute != nil && in.field == fleet.FieldType && shape.Known():
		return shape.Size() + "."
	case c.Compute != nil:
		return cmp.Or(c.computeHint(in.field), in.hint)
	}
	return c.queuedHint(in, shape)
}

func (c Create) zoneHint() string {
	families := offerIn(c.suggestedZones(), c.Draft.Target().Zone).families()
	if len(families) == 0 {
		return ""
	}
	return "Offers " + strings.Join(families, ", ") + "."
}

func (c Create) queuedHint(in input, shape fleet.Shape) string {
	switch {
	case in.field == fleet.FieldType && shape.Known():
		return fleet.ShapeOfType(shape.Type).Size() + text.Plural(shape.Slices, ".", " in each slice.")
	case in.field == fleet.FieldReservation && len(c.Offer().Reservations) > 0:
		return "This zone has " + text.Count(len(c.Offer().Reservations), "reservation") + " to pick from. " + in.hint
	case in.field == fleet.FieldLabels && tpuspec.FirstNode(c.Spec).Labels["owner"] != "":
		return "The label is kept, but here you are the owner, as you create it."
	case in.field == fleet.FieldRuntime && shape.Known():
		return "Left empty, it is " + shape.DefaultRuntime() + "."
	}
	return in.hint
}

// unsentHint names what the chosen tier hides, so that nothing typed is left out in silence.
func (c Create) unsentHint() string {
	var labels []string
	for _, in := range allInputs() {
		if slices.Contains(c.Draft.Unsent(), in.field) {
			labels = append(labels, strings.ToLower(in.label))
		}
	}
	if len(labels) == 0 || c.Draft.Text(fleet.FieldTier) == "" {
		return ""
	}
	return "Not sent with this tier: " + strings.Join(labels, ", ") + "."
}

// isOpen unfolds a group that holds something, so that no value or fault is hidden.
func (c Create) isOpen(g group) bool {
	return slices.ContainsFunc(g.inputs, func(in input) bool { return c.Draft.Text(in.field) != "" || c.Problems.Of(in.field) != "" })
}

func (c Create) projectOptions() []option {
	projects := c.Projects
	if chosen := c.Draft.Target().Project; !slices.Contains(projects, chosen) {
		projects = append([]string{chosen}, projects...)
	}
	return plainOptions(projects)
}
