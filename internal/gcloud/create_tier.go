package gcloud

import (
	"cmp"
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

func reservationHosts() []string { return []string{"project", "folder", "organization"} }

// readTier leaves out the STANDARD that gcloud's alpha track adds by itself, which Google refuses beside spot.
func (c *create) readTier() {
	spec := c.Spec
	spec.ProvisioningModel = c.choice(fleet.FieldTier, "--provisioning-model", c.value("provisioning-model"),
		"standard", "spot", "reservation-bound", "flex-start")
	if c.switchedOn("spot") {
		spec.Spot = &tpu.Spot{}
	}
	if c.switchedOn("best-effort") {
		spec.BestEffort = &tpu.BestEffort{}
	}
	reserved, minimum := c.switchedOn("reserved"), wireDuration(c.durationFlag("min-duration"))
	if c.switchedOn("guaranteed") || reserved || c.given("min-duration") {
		spec.Guaranteed = &tpu.Guaranteed{Reserved: reserved, MinDuration: minimum}
	}
	if length := c.durationFlag("max-run-duration"); length != 0 {
		spec.RunDuration = &tpu.RunDuration{MaxRunDuration: wireDuration(length)}
	}
	// The form shows only one tier, so a second would go unnoticed.
	tiers := 0
	for _, asked := range []bool{
		spec.Spot != nil || spec.ProvisioningModel == "SPOT", spec.BestEffort != nil, spec.ProvisioningModel == "FLEX_START",
		spec.Guaranteed != nil || c.given("reservation") || spec.ProvisioningModel == "RESERVATION_BOUND",
		spec.Spot != nil && spec.ProvisioningModel == "STANDARD",
	} {
		if asked {
			tiers++
		}
	}
	if tiers > 1 {
		c.Problems.Addf(fleet.FieldTier, "The command asks for more than one tier. Choose the one that you mean.")
	}
}

func (c *create) readReservation() {
	c.exclusive("reservation", "reservation-host-project", "reservation-host-folder", "reservation-host-organization")
	owner, name := "projects/"+c.Target.Project, c.value("reservation")
	if strings.Contains(name, "/") {
		c.Spec.ReservationName = name
		return
	}
	for _, kind := range reservationHosts() {
		if host := c.value("reservation-host-" + kind); host != "" {
			owner, name = kind+"s/"+host, "-"
		}
	}
	if name != "" && (owner == "projects/" || c.Target.Zone == "") {
		c.Problems.Addf(fleet.FieldReservation, "The reservation cannot be named without the project and the zone. Fill it in once you have chosen them.")
	} else if name != "" {
		c.Spec.ReservationName = owner + "/locations/" + c.Target.Zone + "/reservations/" + name
	}
}

func (c *create) durationFlag(name string) time.Duration {
	return c.parseDuration(c.last(name).field, "--"+name, c.value(name))
}

// windowBound reads one end of the window, as a wait or as a time.
func (c *create) windowBound(name string) (time.Duration, time.Time) {
	c.exclusive(name+"-time", name+"-duration")
	wait, moment := c.durationFlag(name+"-duration"), c.parseTime(c.last(name+"-time").field, "--"+name+"-time", c.value(name+"-time"))
	if !moment.IsZero() {
		return 0, moment
	}
	return wait, moment
}

func (c *create) readWindow() {
	afterWait, after := c.windowBound("valid-after")
	untilWait, until := c.windowBound("valid-until")
	switch hasStart, hasEnd := afterWait != 0 || !after.IsZero(), untilWait != 0 || !until.IsZero(); {
	case hasStart && hasEnd: // the API takes both bounds only as times
		c.Spec.QueueingPolicy = &tpu.QueueingPolicy{ValidInterval: &tpu.Interval{
			StartTime: cmp.Or(wireTime(after), wireTime(c.opts.Now.Add(afterWait))),
			EndTime:   cmp.Or(wireTime(until), wireTime(c.opts.Now.Add(untilWait))),
		}}
	case hasStart || hasEnd:
		c.Spec.QueueingPolicy = &tpu.QueueingPolicy{
			ValidAfterDuration: wireDuration(afterWait), ValidAfterTime: wireTime(after),
			ValidUntilDuration: wireDuration(untilWait), ValidUntilTime: wireTime(until),
		}
	}
}
