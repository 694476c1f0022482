package compute

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type reservation struct {
	Name                 string `json:"name"`
	Status               string `json:"status"`
	DeleteAtTime         string `json:"deleteAtTime"`
	AggregateReservation struct {
		ReservedResources []reservedResource `json:"reservedResources"`
		InUseResources    []reservedResource `json:"inUseResources"`
	} `json:"aggregateReservation"`
	SpecificReservation struct {
		Count              string `json:"count"`
		InUseCount         string `json:"inUseCount"`
		InstanceProperties struct {
			MachineType string `json:"machineType"`
		} `json:"instanceProperties"`
	} `json:"specificReservation"`
}

type reservedResource struct {
	Accelerator struct {
		AcceleratorType  string `json:"acceleratorType"`
		AcceleratorCount int    `json:"acceleratorCount"`
	} `json:"accelerator"`
}

const calendarMode = "CALENDAR"

type futureReservation struct {
	ReservationMode string `json:"reservationMode"`
	Status          struct {
		AutoCreatedReservations []string `json:"autoCreatedReservations"`
	} `json:"status"`
}

// ReservationsByZone lists the reservations of TPUs, in chips. With an error it may still return some zones.
func (c *Client) ReservationsByZone(ctx context.Context, project string) (map[string][]fleet.Reservation, error) {
	listed, err := listByZone(ctx, c, project, "reservations", nil, func(part offerPart) []reservation { return part.Reservations })
	byZone := map[string][]fleet.Reservation{}
	for zone, all := range listed {
		for _, wire := range all {
			if r, ofTPUs := wire.inChips(); ofTPUs {
				byZone[zone] = append(byZone[zone], r)
			}
		}
	}
	if len(byZone) == 0 {
		return nil, err
	}
	future, errFuture := listByZone(ctx, c, project, "futureReservations", nil, func(part offerPart) []futureReservation { return part.FutureReservations })
	for zone, all := range byZone {
		for i := range all {
			all[i].Calendar = slices.ContainsFunc(future[zone], func(f futureReservation) bool { return f.madeByCalendar(all[i].ID) })
		}
	}
	// That list needs a permission of its own. Without it, every reservation is taken to hold quota.
	if errFuture != nil && fleet.IsTransient(errFuture) {
		err = cmp.Or(err, errFuture)
	}
	return byZone, err
}

func (f futureReservation) madeByCalendar(id string) bool {
	return f.ReservationMode == calendarMode && slices.ContainsFunc(f.Status.AutoCreatedReservations, func(link string) bool { return fleet.LastSegment(link) == id })
}

// inChips reports false for a reservation of anything but TPUs.
func (r reservation) inChips() (fleet.Reservation, bool) {
	found := fleet.Reservation{ID: r.Name, State: r.Status, Unit: "CHIPS", End: text.ReadTime(r.DeleteAtTime)}
	machine := r.SpecificReservation.InstanceProperties.MachineType
	vms, _ := strconv.Atoi(r.SpecificReservation.Count) // both are absent from an aggregate reservation
	inUse, _ := strconv.Atoi(r.SpecificReservation.InUseCount)
	found.Size, found.Used = vms*computespec.ChipsPerVM(machine), inUse*computespec.ChipsPerVM(machine)
	for _, resource := range r.AggregateReservation.ReservedResources {
		machine, found.Size = resource.Accelerator.AcceleratorType, found.Size+resource.Accelerator.AcceleratorCount
	}
	for _, resource := range r.AggregateReservation.InUseResources {
		found.Used += resource.Accelerator.AcceleratorCount
	}
	family, _ := computespec.FamilyOfMachine(machine)
	found.Type = cmp.Or(family.Name, fleet.LastSegment(machine))
	return found, computespec.IsTPUMachine(machine)
}
