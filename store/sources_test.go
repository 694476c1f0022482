package store

import (
	"reflect"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

// secondSource is everywhere in the same project, as a made-up source sees it.
var secondSource = fleet.Place{Source: "second", Project: name.Project, Zone: fleet.AllZones}

func (f *fixture) saveReading(reading Reading) {
	reading.Began = f.now
	must(f.t, f.SaveReading(f.t.Context(), reading))
}

func TestOneSourcesFeedsLeaveAnothersAlone(t *testing.T) {
	f := open(t)
	outage := fleet.Errorf(fleet.Unavailable, "down")
	f.saveReading(Reading{Place: everywhere, FailedZones: map[string]*fleet.Error{name.Zone: outage}})
	want, zone := f.Feeds().ByProject, secondSource.In(name.Zone)
	if len(want["lab"]) != 2 || !f.Feeds().StaleAt(secondSource, f.now) || !f.BeginListing(secondSource, fleet.Requests).firstRead {
		t.Fatalf("after a read of only the first source: %+v", want)
	}
	for _, c := range []struct {
		what  string
		do    func()
		stale bool // the second source's zone, afterwards
	}{
		{"a good read", func() { f.saveReading(Reading{Place: secondSource}) }, false},
		{"a failed read", func() { f.saveReading(Reading{Place: secondSource, Error: outage}) }, true},
		{"a split", func() { must(t, f.SplitFeeds(t.Context(), secondSource, []string{zone.Zone})) }, true},
		{"a read of a zone", func() { f.saveReading(Reading{Place: zone, IdleUntil: f.now.Add(time.Hour)}) }, false},
		{"the end of idling", func() { must(t, f.EndIdle(t.Context(), zone)) }, false},
		{"forgetting a zone", func() { must(t, f.ForgetFeed(t.Context(), zone)) }, true},
	} {
		c.do()
		for _, where := range []string{"in memory", "on disk"} {
			feeds := f.Feeds()
			if where == "on disk" {
				var err error
				feeds.ByProject, err = f.loadFeeds(t.Context(), f.Scope())
				must(t, err)
			}
			if !reflect.DeepEqual(feeds.Only(everywhere.Source).ByProject, want) || feeds.StaleAt(everywhere, f.now) || feeds.StaleAt(zone, f.now) != c.stale {
				t.Errorf("%s after %s: %+v", where, c.what, feeds.ByProject)
			}
		}
	}
}

func TestAGapBelongsToTheSourceThatWasNotRead(t *testing.T) {
	f := open(t)
	began := f.now
	f.saveReading(Reading{Place: secondSource})
	for range 10 {
		f.saveReading(Reading{Place: everywhere})
		f.now = f.now.Add(time.Second)
	}
	f.saveReading(Reading{Place: secondSource})
	if gaps, err := f.Gaps(t.Context(), began); err != nil || !reflect.DeepEqual(gaps, []fleet.Gap{{Place: secondSource, Began: began, Ended: f.now}}) {
		t.Errorf("gaps %+v: %v", gaps, err)
	}
}

func TestAnotherSourcesListCastsNoDoubtOnARow(t *testing.T) {
	f := open(t)
	f.list(f.Mark(), seen(f.now, active, `{}`))
	doubtful, err := f.BeginListing(secondSource, fleet.Requests).Finish(t.Context())
	if zones := f.OccupiedZones(secondSource); err != nil || len(doubtful) > 0 || len(zones) > 0 {
		t.Errorf("doubts about %v, occupied zones %v: %v", doubtful, zones, err)
	}
}

func TestEachSourceHasItsOwnCataloguesAndQuota(t *testing.T) {
	f := open(t)
	places := []fleet.Place{name.Place(), secondSource.In(name.Zone)}
	for i, place := range places {
		must(t, f.SaveCatalogue(t.Context(), place, fleet.Catalogue{Types: []string{string(place.Source)}}))
		must(t, f.SaveQuota(t.Context(), place.Source, "lab", []fleet.Limit{{Family: "v6e", Value: i}}, nil))
	}
	failures := []*fleet.Error{nil, fleet.Errorf(fleet.Permission, "denied")}
	must(t, f.SaveQuota(t.Context(), secondSource.Source, "lab", nil, failures[1]))
	for i, place := range places {
		catalogues, err := f.Catalogues(t.Context(), place.Source, "lab")
		if err != nil || len(catalogues) != 1 || !reflect.DeepEqual(catalogues[0].Types, []string{string(place.Source)}) {
			t.Errorf("the catalogues of %s: %+v, %v", place.Source, catalogues, err)
		}
		quota, err := f.Quota(t.Context(), place.Source, "lab")
		if want := (fleet.QuotaReading{Limits: []fleet.Limit{{Family: "v6e", Value: i}}, ReadAt: f.now, Error: failures[i]}); err != nil || !reflect.DeepEqual(quota, want) {
			t.Errorf("the quota of %s: %+v, %v", place.Source, quota, err)
		}
	}
}
