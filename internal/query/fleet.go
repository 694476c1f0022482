package query

import (
	"slices"

	"tpuboard/internal/fleet"
)

// Fleet stands in for a collection, and lists whatever has no parent, from every source.
const Fleet fleet.Collection = "fleet"

// Count is how many entries a collection, or Fleet, lists without a filter.
func (s *Snapshot) Count(collection fleet.Collection) int { return s.positionsOf(collection).count() }

// HasCompute reports whether anything of Compute Engine is listed.
func (s *Snapshot) HasCompute() bool { return len(s.Of(fleet.Groups))+len(s.Of(fleet.Instances)) > 0 }

// plainState is empty for the Cloud TPU API, whose rows show Google's word.
func plainState(e *fleet.Entry) string {
	if !e.InCompute() {
		return ""
	}
	return e.StateLabel()
}

// stateWord is Google's word, unless that would mislead: Compute Engine calls a slice FAILED however it lost its VMs.
func stateWord(e *fleet.Entry) string {
	if e.InCompute() && e.State.Word == "FAILED" && !e.State.HasFailed() {
		return ""
	}
	return e.State.Word
}

// plainStatesFor lets the words of the Cloud TPU API find what stands the same way in Compute Engine.
func plainStatesFor(words []string) []string {
	plain := slices.Clone(words)
	for _, word := range words {
		plain = append(plain, equalStates[word]...)
	}
	return plain
}

var equalStates = map[string][]string{
	"ACTIVE": {"Running", "Repairing", "Restarting"}, "READY": {"Running"}, "WAITING_FOR_RESOURCES": {"Waiting"},
	"SUSPENDING": {"Ending"}, "SUSPENDED": {"Ended", "Preempted"}, "TERMINATED": {"Ended"}, "FAILED": {"Expired"},
}

// appendByState appends a set of entries that have no parent, in order of state.
func (x *index) appendByState(rows []*fleet.Entry, set positions) []*fleet.Entry {
	if set.empty() {
		return rows
	}
	x.ordering.Do(func() { x.rootsByState = x.mergeRoots() })
	for _, i := range x.rootsByState {
		if set.has(i) {
			rows = append(rows, x.entries[i])
		}
	}
	return rows
}

// mergeRoots hardly sorts, as each collection but the nodes has them in order of state already.
func (x *index) mergeRoots() (roots []int) {
	compare := func(a, b int) int { return byState(x.entries[a], x.entries[b]) }
	for _, collection := range fleet.Collections() {
		set := noPositions(len(x.entries))
		set.addAll(x.byValue[byList][string(Fleet)])
		set.keepOnly(x.meeting(condition{wanted: []string{string(collection)}, facets: []Facet{byCollection}}))
		part := slices.AppendSeq(make([]int, 0, set.count()), set.all())
		if collection == fleet.Nodes || collection == fleet.Instances && !slices.IsSortedFunc(part, compare) { // a VM whose group is not listed
			slices.SortFunc(part, compare)
		}
		roots = merge(roots, part, compare)
	}
	return roots
}

func byState(a, b *fleet.Entry) int { return compareStates(a.Resource, b.Resource) }

// merge searches the longer list for each item of the shorter.
func merge(long, short []int, compare func(a, b int) int) []int {
	if len(long) < len(short) {
		long, short = short, long
	}
	if len(short) == 0 {
		return long
	}
	merged := make([]int, 0, len(long)+len(short))
	for _, item := range short {
		before, _ := slices.BinarySearchFunc(long, item, compare)
		merged, long = append(append(merged, long[:before]...), item), long[before:]
	}
	return append(merged, long...)
}
