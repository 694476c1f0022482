package compute

import (
	"errors"
	"strings"
	"time"
)

// Reservation describes chips that are set aside, apart from the zone's and outside quota.
type Reservation struct {
	Project, Zone, ID, Family string
	Chips                     int
	MachineType               string        // makes it a specificReservation, which counts VMs of this type
	StartsIn                  time.Duration // until then it is only a future reservation
	EndsIn                    time.Duration // its VMs end with it; default never
}

type reservation struct {
	meta
	stock
	family  family
	machine machine
	ends    time.Time
}

// AddReservation adds a reservation, or changes the size of one.
func (e *Engine) AddReservation(seed Reservation) error {
	defer e.edit()()
	f, err := familyNamed(seed.Family)
	switch {
	case err != nil:
		return err
	case !projectPattern.MatchString(seed.Project) || !zonePattern.MatchString(seed.Zone) || !namePattern.MatchString(seed.ID):
		return errors.New("a project id, a zone and an id are required")
	case seed.Chips < 0 || (seed.EndsIn > 0 && seed.EndsIn <= seed.StartsIn):
		return errors.New("chips must not be negative, and it must end after it starts")
	case seed.MachineType != "" && machineNamed(seed.MachineType).family.name != f.name:
		return errors.New("the machine type must be of the family")
	}
	e.offer(seed.Zone, f.name)
	s := e.project(seed.Project).zone(seed.Zone)
	if old, ok := find[*reservation](s, kindReservations, seed.ID); ok {
		old.size = seed.Chips
		e.grantWaiting()
		return nil
	}
	r := &reservation{meta: e.newMeta(s, kindReservations, seed.ID, 0), stock: stock{size: seed.Chips}, family: f, machine: machineNamed(seed.MachineType)}
	if seed.EndsIn > 0 {
		r.ends = e.host.Now().Add(seed.EndsIn)
		e.after(seed.EndsIn, func() { drop(r) })
	}
	if seed.StartsIn <= 0 {
		add(r)
		return nil
	}
	add(&futureReservation{e.newMeta(s, kindFuture, seed.ID, 0), r, e.host.Now().Add(seed.StartsIn)})
	e.after(seed.StartsIn, func() {
		add(r)
		e.grantWaiting()
	})
	return nil
}

// reservation returns the id, or projects/P/reservations/ID, that the properties name.
func (p *properties) reservation() string {
	if p.Affinity.Type != "SPECIFIC_RESERVATION" || len(p.Affinity.Values) == 0 {
		return ""
	}
	return p.Affinity.Values[0]
}

func (e *Engine) reservationOf(p *project, zone string, props *properties) (*reservation, bool) {
	name := props.reservation()
	if parts := strings.Split(name, "/"); len(parts) > 2 && parts[0] == "projects" {
		p = e.projects[parts[1]]
	}
	if p == nil || name == "" {
		return nil, false
	}
	r, ok := find[*reservation](p.zone(zone), kindReservations, lastPart(name))
	return r, ok && r.family.name == machineNamed(lastPart(props.MachineType)).family.name
}

type reservedChips struct {
	Accelerator struct {
		Count int    `json:"acceleratorCount"`
		Type  string `json:"acceleratorType"`
	} `json:"accelerator"`
}

type aggregateReservation struct {
	Family   string          `json:"vmFamily"`
	Reserved []reservedChips `json:"reservedResources"`
	InUse    []reservedChips `json:"inUseResources,omitempty"`
}

type specificReservation struct {
	Count      long `json:"count"`
	InUse      long `json:"inUseCount"`
	Properties struct {
		MachineType string `json:"machineType"`
	} `json:"instanceProperties"`
}

// aggregate names the project by number in one list and by id in the other, as Google may.
func (r *reservation) aggregate(used int) *aggregateReservation {
	chips := func(project string, count int) []reservedChips {
		var c reservedChips
		c.Accelerator.Count, c.Accelerator.Type = count, "projects/"+project+"/"+r.scope.path+"/acceleratorTypes/"+r.family.prefix
		return []reservedChips{c}
	}
	a := &aggregateReservation{Family: "VM_FAMILY_CLOUD_TPU_" + r.family.vmFamily, Reserved: chips(r.scope.project.number, r.size)}
	if used > 0 {
		a.InUse = chips(r.scope.project.id, used)
	}
	return a
}

func (r *reservation) encode(*Engine) []byte {
	body := struct {
		header
		Status    string                `json:"status"`
		Required  bool                  `json:"specificReservationRequired"`
		DeleteAt  string                `json:"deleteAtTime,omitempty"`
		Aggregate *aggregateReservation `json:"aggregateReservation,omitempty"`
		Specific  *specificReservation  `json:"specificReservation,omitempty"`
	}{header: r.header("reservation"), Status: "READY", Required: true}
	if !r.ends.IsZero() {
		body.DeleteAt = utcStamp(r.ends)
	}
	if r.machine.chips == 0 {
		body.Aggregate = r.aggregate(r.used)
	} else {
		body.Specific = &specificReservation{Count: long(r.size / r.machine.chips), InUse: long(r.used / r.machine.chips)}
		body.Specific.Properties.MachineType = r.machine.name
	}
	return encode(body)
}

type futureReservation struct {
	meta
	becomes *reservation
	starts  time.Time
}

func (f *futureReservation) encode(e *Engine) []byte {
	var body struct {
		header
		Mode      string                `json:"reservationMode"`
		Aggregate *aggregateReservation `json:"aggregateReservation"`
		Window    struct {
			Start string `json:"startTime"`
			End   string `json:"endTime,omitempty"`
		} `json:"timeWindow"`
		Status struct {
			Procurement string   `json:"procurementStatus"`
			Created     []string `json:"autoCreatedReservations,omitempty"`
		} `json:"status"`
	}
	body.header, body.Mode, body.Aggregate = f.header("futureReservation"), "CALENDAR", f.becomes.aggregate(0)
	body.Window.Start, body.Window.End, body.Status.Procurement = stamp(f.starts), stamp(f.becomes.ends), "APPROVED"
	if !e.host.Now().Before(f.starts) {
		body.Status.Procurement, body.Status.Created = "FULFILLED", []string{f.becomes.link()}
	}
	return encode(body)
}
