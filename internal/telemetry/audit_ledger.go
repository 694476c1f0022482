package telemetry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"tpuboard/client/logging"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	// rememberFor is how long a call waits for its last entry, and for the fleet to show what it did.
	rememberFor = time.Hour
	// retryOldFor is the same for a call that was older than that when it was read.
	retryOldFor = 3 * time.Minute
	// hostPrefix starts the names of the VMs behind the Cloud TPU API's nodes.
	hostPrefix = "t1v-n-"
)

// ledger holds one project's recent calls in memory, by the name that they are about and then by operation.
type ledger map[fleet.Name]map[string]*loggedCall

func (l ledger) add(project string, entry logging.Entry, now time.Time) {
	m, known := methodOf(entry.Audit.MethodName)
	name, named := targetOf(project, entry.Audit.ResourceName)
	if !known || !named {
		return
	}
	if l[name] == nil {
		l[name] = map[string]*loggedCall{}
	}
	id := m.suffix + " " + cmp.Or(entry.Operation.ID, entry.Timestamp.String()+entry.InsertID)
	if l[name][id] == nil {
		l[name][id] = &loggedCall{heard: now}
	}
	l[name][id].add(entry, m)
}

func (l ledger) forgetOld(now time.Time) {
	for name, calls := range l {
		maps.DeleteFunc(calls, func(_ string, c *loggedCall) bool {
			return now.Sub(cmp.Or(c.began, c.heard)) > rememberFor && now.Sub(c.heard) > retryOldFor
		})
		if len(calls) == 0 {
			delete(l, name)
		}
	}
}

func (l ledger) callsOn(name fleet.Name) []*loggedCall {
	return slices.SortedFunc(maps.Values(l[name]), func(a, b *loggedCall) int {
		return cmp.Or(a.began.Compare(b.began), cmp.Compare(a.by.Name, b.by.Name))
	})
}

// credits ties the calls that are still open to what the store has.
func (l ledger) credits(ctx context.Context, db *store.Store) (credits []fleet.Credit, err error) {
	for name := range l {
		s := story{calls: l.callsOn(name)}
		open := slices.IndexFunc(s.calls, func(c *loggedCall) bool { return !c.done && c.counts(c.verb) })
		if open < 0 {
			continue
		}
		if s.namesakes, err = incarnations(ctx, db, name, s.calls[open].began.Add(-createLead)); err != nil {
			return nil, err
		}
		credits = append(credits, slices.DeleteFunc(s.credits(db.Now()), l.followsParent)...)
	}
	// Creators come first, since they decide who is told of the rest.
	slices.SortFunc(credits, func(a, b fleet.Credit) int { return cmp.Or(cmp.Compare(a.Verb, b.Verb), a.Time.Compare(b.Time)) })
	return credits, nil
}

// incarnations takes the VM behind a worker for its node.
func incarnations(ctx context.Context, db *store.Store, name fleet.Name, since time.Time) ([]*fleet.Resource, error) {
	if name.Collection != fleet.Instances || !strings.HasPrefix(name.ID, hostPrefix) {
		return db.Namesakes(ctx, name, since)
	}
	node, err := db.NodeOfHost(ctx, name.Project, name.Zone, name.ID)
	if err != nil {
		return nil, store.IgnoreNotFound(err)
	}
	return []*fleet.Resource{node.Resource}, nil
}

// followsParent reports the delete of a member that Google may have logged in the name of whoever deleted its parent.
func (l ledger) followsParent(credit fleet.Credit) bool {
	member := credit.Resource
	if credit.Verb != fleet.LoggedDelete || member.Standalone() {
		return false
	}
	return story{calls: l.callsOn(member.PartOf)}.between(fleet.LoggedDelete, member.CreateTime.Add(-time.Nanosecond), credit.Time.Add(fleet.LogSkew))
}
