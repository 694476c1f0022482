package store

import (
	"context"
	"errors"
	"testing"

	"tpuboard/internal/access"
)

func TestAStoppedHandoverByRulesIsFinishedByTheNext(t *testing.T) {
	f := withEnded(t, handoverBatch+1)
	ownedBy := func(person string) *access.Policy {
		return &access.Policy{Owners: []access.OwnerRule{{Pattern: "ended-*", Person: person}}}
	}
	must(t, f.AdoptPolicy(t.Context(), ownedBy("ann"), ""))
	ctx, stop := context.WithCancel(t.Context())
	f.atEachWrite(stop) // a batch that has begun is finished
	if err := f.AdoptPolicy(ctx, ownedBy("bo"), ""); !errors.Is(err, context.Canceled) || f.countRows(`handovers`) != handoverBatch {
		t.Fatalf("%d handovers: %v", f.countRows(`handovers`), err)
	}
	f.atEachWrite(func() {})
	f.reopen()
	must(t, f.AdoptPolicy(t.Context(), ownedBy("bo"), ""))
	if got := f.countRows(`(SELECT DISTINCT resource FROM handovers WHERE previous = 'ann')`); got != handoverBatch+1 {
		t.Errorf("%d are handed over", got)
	}
	all := f.countRows(`handovers`)
	must(t, f.AdoptPolicy(t.Context(), ownedBy("bo"), ""))
	if got := f.countRows(`handovers`); got != all {
		t.Errorf("unchanged rules made %d handovers", got-all)
	}
}
