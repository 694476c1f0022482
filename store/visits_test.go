package store

import (
	"testing"
	"time"

	"tpuboard/internal/query"
)

func TestALookSoonAfterAnotherDoesNotWaitForAWrite(t *testing.T) {
	f := open(t)
	began := f.now
	must(t, f.NoteLook(t.Context(), "ann"))
	f.now = f.now.Add(30 * time.Second)
	must(t, f.write(t.Context(), func(*tx) error { return f.NoteLook(t.Context(), "ann") }))

	f.now = f.now.Add(query.AwayAfter)
	must(t, f.NoteLook(t.Context(), "ann"))
	absences, err := f.Absences(t.Context(), "ann")
	must(t, err)
	if len(absences) != 1 || !absences[0].Began.Equal(began) {
		t.Errorf("the absences are %v, want one from %v", absences, began)
	}
}
