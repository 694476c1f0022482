package fleet

import (
	"fmt"
	"testing"
	"time"
)

func TestWhichSourceIsOffAndWhichOutagesShow(t *testing.T) {
	now := time.Unix(1e9, 0)
	denied, down := Errorf(Permission, "no"), Errorf(Unavailable, "down")
	states := map[string]Feed{
		"untried": {}, "ok": {LastSuccess: now}, "refused": {Error: denied}, "silent": {Error: down},
		"revoked": {LastSuccess: now, Error: denied}, "down": {LastSuccess: now, Error: down},
	}
	for _, c := range []struct {
		tpu, compute string
		resting      Source
		stale        bool
		outages      string
	}{
		{"ok", "refused", ComputeSource, false, "[]"},
		{"refused", "ok", TPUSource, false, "[]"},
		{"ok", "untried", "", false, "[]"},
		{"refused", "untried", "", true, "[]"},
		{"untried", "refused", "", true, "[]"},
		{"refused", "refused", "", true, "[tpu:]"},
		{"silent", "silent", "", true, "[tpu:]"},
		{"down", "refused", ComputeSource, true, "[tpu:]"},
		{"refused", "silent", "", true, "[tpu: compute:Compute Engine]"},
		{"ok", "silent", "", false, "[compute:Compute Engine]"},
		{"ok", "revoked", "", true, "[compute:Compute Engine]"},
		{"revoked", "ok", "", true, "[tpu:Cloud TPU API]"},
		{"down", "down", "", true, "[tpu:Cloud TPU API and Compute Engine]"},
		{"revoked", "revoked", "", true, "[tpu:Cloud TPU API compute:Compute Engine]"},
	} {
		tpu, compute := states[c.tpu], states[c.compute]
		tpu.Place, compute.Place = Place{TPUSource, "lab", AllZones}, Place{ComputeSource, "lab", AllZones}
		feeds := Feeds{Interval: time.Second, Projects: []string{"lab"}, Sources: Sources(), ByProject: map[string][]Feed{"lab": {tpu, compute}}}
		var outages []string
		for _, feed := range feeds.Outages(now) {
			outages = append(outages, string(feed.Source)+":"+feeds.SourcesOut(feed, now))
		}
		if stale := feeds.Status(now)[0].Stale; stale != c.stale || fmt.Sprint(outages) != c.outages {
			t.Errorf("%+v: stale %v, outages %v", c, stale, outages)
		}
		for _, source := range Sources() {
			if resting := feeds.Resting(source, "lab"); resting != (source == c.resting) {
				t.Errorf("%+v: %s resting is %v", c, source, resting)
			}
		}
	}
}
