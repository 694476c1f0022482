package notify

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// addressPatience is how many poll intervals a message waits for the workers of what has started.
const addressPatience = 6

// started is what a granted announcement is about, or nil if it is another kind or that is gone.
func started(snapshot *query.Snapshot, a fleet.Announcement) *fleet.Entry {
	if a.Topic != fleet.TopicGranted {
		return nil
	}
	if e := snapshot.Find(a.Name); e != nil && (a.Resource == 0 || a.Resource == e.Key) {
		return e
	}
	return nil
}

// awaitsAddresses reports something that has started since a moment, and whose workers have not all been read yet.
func awaitsAddresses(snapshot *query.Snapshot, waiting []fleet.Announcement, since time.Time) bool {
	return slices.ContainsFunc(waiting, func(a fleet.Announcement) bool {
		e := started(snapshot, a)
		return e != nil && a.Time.After(since) && e.Phase() == fleet.Running && !e.Reachable()
	})
}

// addressesOf is nil for any announcement but granted. It is empty unless every worker has one, as a launcher would take a part for the whole.
func addressesOf(snapshot *query.Snapshot, a fleet.Announcement) []fleet.Address {
	if a.Topic != fleet.TopicGranted {
		return nil
	}
	if e := started(snapshot, a); e != nil && e.Reachable() {
		return e.Addresses()
	}
	return []fleet.Address{}
}
