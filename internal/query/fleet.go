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
	"SUSPENDING": {"Ending"}, "SUSPENDED": {"Ended", "Preempted"}, "TERMINATED": {"Ended"},
}

// inOrderOfState lists a set of entries that have no parent. Each collection but the nodes has them in that order already, so they are merged and not sorted.
func (s *Snapshot) inOrderOfState(set positions) (rows []*fleet.Entry) {
	for _, collection := range fleet.Collections() {
		part := s.positionsOf(collection)
		part.keepOnly(set)
		entries := s.index.appendEntries(nil, part)
		if collection == fleet.Nodes || collection == fleet.Instances && !slices.IsSortedFunc(entries, byState) { // a VM whose group is not listed
			slices.SortFunc(entries, byState)
		}
		rows = merge(rows, entries)
	}
	return rows
}

func byState(a, b *fleet.Entry) int { return compareStates(a.Resource, b.Resource) }

// merge searches the longer list for each entry of the shorter.
func merge(long, short []*fleet.Entry) []*fleet.Entry {
	if len(long) < len(short) {
		long, short = short, long
	}
	if len(short) == 0 {
		return long
	}
	merged := make([]*fleet.Entry, 0, len(long)+len(short))
	for _, e := range short {
		before, _ := slices.BinarySearchFunc(long, e, byState)
		merged, long = append(append(merged, long[:before]...), e), long[before:]
	}
	return append(merged, long...)
}
