package compute

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/sim/history"
)

type vm struct {
	meta
	batch            *batch
	status           string
	machineLink      string
	address          int
	protected        bool
	started, stopped time.Time

	maintenance *maintenance
	upkeep      timer

	work *history.Workload
	past *history.Machine // nil until it has run

	listedAs listingKey
	listed   []byte
}

// newVM adds a VM to a batch. In a regional group it is in no zone, and so in no list, until placeVM.
func (e *Engine) newVM(b *batch, s *scope, name string, age time.Duration) *vm {
	e.addresses++
	v := &vm{meta: e.newMeta(s, kindVMs, name, age), batch: b, status: b.status, address: e.addresses}
	b.vms = append(b.vms, v)
	if s.zonal() {
		e.placeVM(v, s)
	}
	return v
}

func (e *Engine) placeVM(v *vm, zone *scope) {
	first := v.machineLink == ""
	v.scope, v.machineLink = zone, zone.link()+"/machineTypes/"+v.batch.machine.name
	add(v)
	if g := v.batch.group; first && g != nil && !g.unlogged {
		e.logCreation(g.scope.project.groupAccount(), &v.meta)
	}
}

func (v *vm) encode(*Engine) []byte {
	b := v.batch
	body := vmBody{
		header: v.header("instance"), properties: *b.props, DeletionProtection: v.protected,
		Status: v.status, LastStart: stamp(v.started), LastStop: stamp(v.stopped),
	}
	body.MachineType, body.Disks, body.Interfaces, body.ServiceAccounts = v.machineLink, v.disks(), v.interfaces(), v.accounts()
	body.Metadata.Kind = "compute#metadata"
	if g := b.group; g != nil {
		body.Metadata.Items = append(slices.Clip(body.Metadata.Items), pair{"instance-template", g.template.numbered()}, pair{"created-by", g.numbered()})
	}
	status := &body.ResourceStatus
	status.Maintenance = v.maintenance
	if !b.ends.IsZero() {
		status.Scheduling.Termination = utcStamp(b.ends)
	}
	if v.status == statusStopping {
		status.Shutdown.StopState, status.Shutdown.TargetState = statusStopping, "STOPPED"
		if b.leaving {
			status.Shutdown.TargetState = "DELETED"
		}
	}
	if name := b.props.reservation(); name != "" && b.held != nil {
		status.Reservation.Consumed = v.scope.relative() + "/reservations/" + lastPart(name)
	}
	return encode(body)
}

// disks never gives initializeParams back, so a VM does not tell its image or its disk's type.
func (v *vm) disks() []disk {
	disks := slices.Clone(v.batch.props.Disks)
	for i, d := range disks {
		name := cmp.Or(d.Params.Name, strings.TrimSuffix(v.name+"-"+strconv.Itoa(i), "-0"))
		disks[i] = disk{
			Kind: "compute#attachedDisk", Type: cmp.Or(d.Type, "PERSISTENT"), Mode: cmp.Or(d.Mode, "READ_WRITE"),
			Source: cmp.Or(d.Source, v.scope.link()+"/disks/"+name), DeviceName: cmp.Or(d.DeviceName, "persistent-disk-"+strconv.Itoa(i)),
			Index: i, Boot: d.Boot, AutoDelete: d.AutoDelete, SizeGB: cmp.Or(d.Params.SizeGB, 10),
		}
	}
	return disks
}

// interfaces gives external addresses from a range that is set aside for tests.
func (v *vm) interfaces() []nic {
	nics, p := slices.Clone(v.batch.props.Interfaces), v.scope.project
	for i := range nics {
		n := &nics[i]
		n.Kind, n.Name = "compute#networkInterface", "nic"+strconv.Itoa(i)
		n.Network = p.absolute(cmp.Or(n.Network, "global/networks/default"))
		n.Subnetwork = p.absolute(cmp.Or(n.Subnetwork, "regions/"+v.scope.region()+"/subnetworks/"+lastPart(n.Network)))
		if v.status != statusPending {
			n.IP = fmt.Sprintf("10.%d.%d.%d", 128+(i*16+v.address/62500)%128, v.address/250%250, 2+v.address%250)
		}
		n.Access = slices.Clone(n.Access)
		if len(n.Access) > 0 && v.batch.held != nil && v.status != statusProvisioning {
			n.Access[0].NatIP = fmt.Sprintf("198.19.%d.%d", (i*64+v.address/250)%250, 2+v.address%250)
		}
	}
	return nics
}

func (v *vm) accounts() []serviceAccount {
	accounts := slices.Clone(v.batch.props.ServiceAccounts)
	for i, a := range accounts {
		if a.Email == "default" {
			accounts[i].Email = v.scope.project.defaultAccount()
		}
	}
	return accounts
}

// absolute completes a link, which may begin at its host, its project or its scope.
func (p *project) absolute(link string) string {
	if _, rest, ok := strings.Cut(link, "projects/"); ok {
		return linkBase + "projects/" + rest
	}
	return linkBase + "projects/" + p.id + "/" + link
}
