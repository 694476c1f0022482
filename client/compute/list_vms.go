package compute

import (
	"context"
	"net/url"
	"slices"
	"sync"

	"tpuboard/client"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

// tpuFilter saves listing every other VM. No use of a filter on this field is on record, so its answers are checked.
const tpuFilter = `machineType eq ".*\b(ct|tpu)[0-9][^/]*"`

// How many polls pass between checks of the filter against an unfiltered list.
const (
	auditUnproven = 60 // it has never matched anything
	auditProven   = 360
)

// filterTrust is what is known of how Google treats tpuFilter in a project.
type filterTrust struct {
	mu sync.Mutex
	filterRecord
}

type filterRecord struct {
	started bool
	broken  bool // it is refused, or misses TPUs
	proven  bool // it has matched a TPU VM
	small   bool // all of the project's VMs fit one page, so that a check is one call
	doubted bool // there is a sign of a VM that it has missed
	polls   int  // since the last whole check
}

func (t *filterTrust) update(change func(*filterRecord)) filterRecord {
	t.mu.Lock()
	defer t.mu.Unlock()
	if change != nil {
		change(&t.filterRecord)
	}
	return t.filterRecord
}

// doubt asks for a check at the next poll, unless the filter is known to match.
func (t *filterTrust) doubt() { t.update(func(r *filterRecord) { r.doubted = true }) }

func (r filterRecord) auditDue() bool {
	if r.proven || r.broken {
		return r.polls >= auditProven
	}
	return !r.started || r.small || r.doubted || r.polls >= auditUnproven
}

type vmList struct {
	coverage
	vms      []*listedVM
	filtered bool
}

func (l vmList) missesAny(ids []string) bool {
	listed := make(map[string]bool, len(l.vms))
	for _, v := range l.vms {
		listed[v.ID] = true
	}
	return slices.ContainsFunc(ids, func(id string) bool { return !listed[id] })
}

// listVMs lists the TPU VMs of a zone, or of fleet.AllZones, in the way that the polls have found to work.
func (s *survey) listVMs(ctx context.Context, zone string) (vmList, error) {
	return s.listVMsFiltered(ctx, zone, !s.memory.filter.update(nil).broken)
}

func (s *survey) listVMsFiltered(ctx context.Context, zone string, filtered bool) (vmList, error) {
	if filtered {
		list, err := s.listVMsWith(ctx, zone, url.Values{"filter": {tpuFilter}})
		if !fleet.IsKind(err, fleet.Invalid) || fleet.AsError(err).Subkind != "" {
			return list, err
		}
		s.memory.filter.update(func(r *filterRecord) { r.broken = true })
	}
	return s.listVMsWith(ctx, zone, nil)
}

func (s *survey) listVMsWith(ctx context.Context, zone string, query url.Values) (list vmList, err error) {
	request := listRequest{project: s.project, zone: zone, collection: string(fleet.Instances), query: query}
	list.filtered = query != nil
	list.coverage, err = s.eachListed(ctx, request, func(document []byte, digest uint64) error {
		v, err := s.takeVM(document, digest)
		if err == nil && computespec.IsTPUMachine(v.MachineType) {
			list.vms = append(list.vms, v)
		}
		return err
	})
	return list, err
}

// pollVMs is listVMs with, when that is due, a check of the filter beside it. A first read checks only
// one page, so that a large project starts quickly, and leaves the rest to the next.
func (s *survey) pollVMs(ctx context.Context) (vmList, error) {
	trust := &s.memory.filter
	before := trust.update(func(r *filterRecord) { r.polls++ })
	var audit audited
	var beside sync.WaitGroup
	if before.auditDue() {
		beside.Go(func() { audit = s.auditVMs(ctx, !before.started) })
	}
	list, err := s.listVMsFiltered(ctx, fleet.AllZones, !before.broken || before.auditDue())
	beside.Wait()
	missed := func() bool {
		return err == nil && list.filtered && len(list.unreachable) == 0 && list.missesAny(audit.tpus)
	}
	if missed() && len(list.vms) > 0 { // a VM may have been made between the two lists
		list, err = s.listVMsFiltered(ctx, fleet.AllZones, true)
	}
	// Only a whole check clears a filter that was found broken.
	if missed() || err == nil && list.filtered && before.broken && (!audit.whole || len(list.unreachable) > 0) {
		list, err = s.listVMsFiltered(ctx, fleet.AllZones, false)
	}
	if err == nil {
		trust.update(func(r *filterRecord) { r.note(before, audit, list) })
	}
	return list, err
}

func (r *filterRecord) note(before filterRecord, audit audited, list vmList) {
	r.started, r.broken, r.proven = true, !list.filtered, list.filtered && (r.proven || len(list.vms) > 0)
	if before.auditDue() {
		r.polls, r.doubted, r.small = 0, audit.cut, audit.whole && audit.count < largestPage
	}
	if r.broken && !before.broken { // the first TPU VM may have been made between the two lists, so it soon gets another chance
		r.polls = auditProven - auditUnproven
	}
}

const largestPage = 500

type audited struct {
	tpus       []string // their ids
	count      int
	whole, cut bool
}

// auditVMs lists all VMs, with as few fields as will do. Its failure only puts the check off.
func (s *survey) auditVMs(ctx context.Context, firstPageOnly bool) (audit audited) {
	request := listRequest{project: s.project, zone: fleet.AllZones, collection: string(fleet.Instances), firstPageOnly: firstPageOnly,
		query: url.Values{"fields": {"nextPageToken,unreachables,warning,items/*/warning,items/*/instances(id,machineType)"}}}
	covered, err := s.eachListed(ctx, request, func(document []byte, _ uint64) error {
		audit.count++
		if !mayBeTPU(document) {
			return nil
		}
		v, err := client.Decode[instance](document)
		if computespec.IsTPUMachine(v.MachineType) {
			audit.tpus = append(audit.tpus, v.ID)
		}
		return err
	})
	audit.whole, audit.cut = err == nil && !covered.cut, covered.cut
	return audit
}
