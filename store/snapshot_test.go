package store

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

// randomWrite makes one of the changes that a snapshot shows.
func (f *fixture) randomWrite(luck *rand.Rand, id string) {
	ctx, target := f.t.Context(), name.Sibling(fleet.Requests, fmt.Sprint("run-", luck.IntN(3)))
	before, _ := f.Snapshot(ctx)
	entry, action := before.Find(target), &fleet.Action{ID: id}
	action.Verb, action.Target, action.Spec = fleet.Requeue, target, fleet.RawSpec(`{}`)
	busy, running := f.mirror.annotations.Unfinished[target], luck.IntN(2) == 0
	switch kind := luck.IntN(9); {
	case kind == 0 && entry != nil:
		must(f.t, f.write(ctx, func(t *tx) error { return t.markDeleted(ctx, t.live(target), t.now) }))
	case kind == 1 && busy == nil:
		must(f.t, f.AddAction(ctx, action))
	case kind == 1:
		must(f.t, f.FinishAction(ctx, busy.ID, busy.Plan, fleet.StatusFailed, fleet.ReadOnlyRefusal()))
	case kind == 2 && busy != nil:
		must(f.t, f.SetForce(ctx, busy.ID, !busy.Force))
	case kind == 3:
		must(f.t, f.AddRefusal(ctx, action, fleet.ReadOnlyRefusal()))
	case kind == 4:
		f.toggleKeepAlive(target, id)
	case kind == 5 && entry != nil && len(entry.Acknowledgements) > 0:
		must(f.t, f.Withdraw(ctx, "me", target.String(), ""))
	case kind <= 6 && entry != nil && len(entry.Findings(f.now)) > 0:
		must(f.t, f.Acknowledge(ctx, fleet.Acknowledgement{Subject: target.String(), Time: f.now, Until: f.now.Add(time.Hour)}, entry.Findings(f.now)))
	default:
		f.observe(target, entry, busy, running)
	}
}

func (f *fixture) observe(target fleet.Name, entry *fleet.Entry, creator *fleet.Action, running bool) {
	item := seen(f.now, fleet.State{Word: "SUSPENDED", Stage: fleet.Ended}, fmt.Sprint(f.now.Unix()))
	item.Name = target
	if entry != nil {
		item.CreateTime = entry.CreateTime
	}
	if running {
		item.Facts.State = active
	}
	if creator != nil {
		item.Facts.Labels = map[string]string{fleet.ActionLabel: creator.ID}
	}
	f.list(f.Mark(), item)
}

func (f *fixture) toggleKeepAlive(target fleet.Name, id string) {
	rule, err := f.RuleInForce(f.t.Context(), fleet.KeepAliveRule, target.String())
	must(f.t, IgnoreNotFound(err))
	if err == nil {
		rule.Finished = f.now
	} else {
		rule = &fleet.Rule{ID: id, Kind: fleet.KeepAliveRule}
		rule.KeepAlive.Target = target
	}
	must(f.t, f.SaveRules(f.t.Context(), RuleChange{Rule: rule}))
}

func TestASnapshotEqualsWhatTheDatabaseHoldsAfterEachCommit(t *testing.T) {
	f, luck := open(t), rand.New(rand.NewPCG(1, 1))
	for round := range 250 {
		f.now = f.now.Add(time.Second)
		f.randomWrite(luck, fmt.Sprint("id-", round))
		loaded := &Store{opts: f.opts, reader: f.reader}
		loaded.policy.Store(f.Policy())
		loaded.scope.Store(f.scope.Load())
		must(t, loaded.loadMirror(t.Context()))
		got, _ := f.Snapshot(t.Context())
		want, _ := loaded.Snapshot(t.Context())
		if !reflect.DeepEqual(got.All, want.All) && len(got.All)+len(want.All) > 0 || !reflect.DeepEqual(got.PendingCreates, want.PendingCreates) {
			t.Fatalf("they differ in round %d", round)
		}
	}
}

func TestASnapshotNeedsNoConnection(t *testing.T) {
	f := open(t)
	f.list(f.Mark(), seen(f.now, active, "{}"))
	f.toggleKeepAlive(name, "rule")
	must(t, f.reader.Close())
	must(t, f.writer.Close())
	if !f.find().KeptAlive {
		t.Error("it lacks the last commit")
	}
}
