package store

import (
	"reflect"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/jsonscan"
)

func (f *fixture) reopen() {
	must(f.t, f.Close())
	reopened, err := Open(f.t.Context(), f.opts)
	must(f.t, err)
	f.Store = reopened
}

func TestANewFactReachesARowWhoseDocumentHasNotChanged(t *testing.T) {
	for way, read := range map[string]func(*fixture, fleet.Observation){
		"get": func(f *fixture, item fleet.Observation) { must(f.t, f.SaveFound(f.t.Context(), item, f.Mark())) },
		"list": func(f *fixture, item fleet.Observation) {
			if !f.BeginListing(everywhere, fleet.Requests).Known(jsonscan.Digest(item.Document)) {
				f.list(f.Mark(), item)
			}
		},
	} {
		t.Run(way, func(t *testing.T) {
			f := open(t)
			began := f.now
			item := seen(began, active, `{"n":1}`)
			read(f, item)
			for _, learn := range []func(*fleet.Facts){
				func(facts *fleet.Facts) { facts.Calendar = true },
				func(facts *fleet.Facts) { facts.Request.RunFor = time.Hour },
			} {
				f.now = f.now.Add(time.Hour)
				f.reopen() // as a release that reads more from the same document
				learn(&item.Facts)
				read(f, item)
				inMemory := f.find().Facts
				f.reopen()
				if stored := f.find().Facts; !reflect.DeepEqual(inMemory, item.Facts) || !reflect.DeepEqual(stored, item.Facts) {
					t.Errorf("in memory %+v\nstored %+v\nwant %+v", inMemory, stored, item.Facts)
				}
			}
			events, err := f.Timeline(t.Context(), f.find().Lineage, 10)
			if err != nil || len(events) != 1 || !f.find().StateSince.Equal(began) {
				t.Errorf("it counts as a change: since %s, events %+v, %v", f.find().StateSince, events, err)
			}
		})
	}
}
