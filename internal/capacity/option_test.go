package capacity

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

const homeZone = "us-east5-a"

// testMarket sells the types in each zone of one project, which has the ended requests and the limits.
func testMarket(zones []string, types string, ended []*fleet.Entry, limits ...fleet.Limit) Market {
	now, all := time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC), fleet.Place{Source: fleet.TPUSource, Project: "lab", Zone: fleet.AllZones}
	held := Holdings{map[Account]*Line{}, map[fleet.Place]requestCount{}}
	for _, e := range ended {
		held.hold(e, fleet.Dead)
		held.requests[e.Name.Place()] = requestCount{all: held.requests[e.Name.Place()].all + 1}
	}
	feeds := fleet.Feeds{Interval: time.Minute, Projects: []string{"lab"}, ByProject: map[string][]fleet.Feed{"lab": {{Place: all, LastSuccess: now}}}}
	m := Market{
		Ledgers: map[fleet.Source]Ledger{fleet.TPUSource: NewLedger(held, feeds, Limits{Source: fleet.TPUSource, Configured: limits}, fleet.Scope{}, now)},
		Now:     now, WaitStatsByKind: WaitStatsByKind{},
		MayAsk: func(fleet.Offer) bool { return true }, MayDelete: func(*fleet.Entry) bool { return true }, OverLimit: func(fleet.Offer) string { return "" },
	}
	for _, zone := range zones {
		m.Shops = append(m.Shops, Shop{all.In(zone), fleet.Catalogue{Types: strings.Fields(types)}})
	}
	return m
}

func ask(t *testing.T, m Market, query string) Options {
	t.Helper()
	values, err := url.ParseQuery(query)
	must(t, err)
	wish, problems := ParseWish(values)
	must(t, problems.Err())
	return m.Options(wish)
}

func expectEach(t *testing.T, found Options, describe func(Option) string, want ...string) {
	t.Helper()
	var got []string
	for _, o := range found.All {
		got = append(got, describe(o))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWishIsReadAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	got, problems := ParseWish(url.Values{
		"chips": {" 1,024 Chips"}, "min": {"1K"}, "family": {"V5LitePod, Ironwood", "v6e"}, "tier": {"On Demand,flex_start", "ONDEMAND"}, "region": {"US East5,EU"}, "project": {" Lab "},
	})
	must(t, problems.Err())
	want := Wish{1024, 1024, []string{"v5e", "tpu7x", "v6e"}, []fleet.Tier{fleet.OnDemand, fleet.FlexStart, fleet.OnDemand}, []string{"us-east5", "europe"}, []string{"lab"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, bad := range []string{"chips=0", "chips=-8", "chips=1.5", "chips=0k", "chips=99k", "chips=128,256,5", "chips=99999999999999999999", "min=9", "min=x", "family=v6e-8", "tier=cheap", "region=us/east"} {
		values, _ := url.ParseQuery(bad + "&chips=8")
		field, _, _ := strings.Cut(bad, "=")
		if _, problems := ParseWish(values); len(problems) != 1 || problems[0].Field != fleet.Field(field) {
			t.Errorf("%s gives %v", bad, problems)
		}
	}
}

func TestRegionsMatchByWholeWordsAndNumbers(t *testing.T) {
	t.Parallel()
	m := testMarket([]string{"asia-south1-a", "asia-southeast1-b", "europe-west1-b", "europe-west12-a"}, "v6e-8", nil)
	for region, want := range map[string]string{
		"asia-south": "asia-south1-a", "europe-west1": "europe-west1-b", "europe": "europe-west1-b europe-west12-a", "europe-west12-a": "europe-west12-a", "us": "",
	} {
		expectEach(t, ask(t, m, "chips=8&tier=spot&region="+region), func(o Option) string { return o.Zone }, strings.Fields(want)...)
	}
}

func TestSizesLieWithinTheWishOrTheNoteSaysWhyNot(t *testing.T) {
	t.Parallel()
	m := testMarket([]string{homeZone}, "v5p-128 v5p-256 v5p-384 v5p-512 v5p-640 v6e-64 v6e-256 v9z-8", nil)
	for _, c := range []struct{ query, types, note string }{
		{"chips=330&min=100", "v5p-640 v6e-256 v5p-512 v5p-256", ""},
		{"chips=192", "v5p-384", ""},
		{"chips=100", "v6e-256 v5p-256", "No size has exactly 100 chips, so these are the next larger."},
		{"chips=512&family=v6e", "", "The largest slice has 256 chips."},
		{"chips=8&family=v4", "", "None of these zones sells v4."},
		{"chips=8&region=us-esat", "", "They are sold in us-east5."},
	} {
		found := ask(t, m, "tier=spot&"+c.query)
		expectEach(t, found, func(o Option) string { return o.Shape.Type }, strings.Fields(c.types)...)
		if !strings.Contains(found.Note, c.note) || c.note == "" && found.Note != "" {
			t.Errorf("%s has the note %q", c.query, found.Note)
		}
	}
}

func (all WaitStatsByKind) addWaits(zone, size string, tier fleet.Tier, count int, wait time.Duration) {
	e := WaitStats{Kind: Kind{fleet.TPUSource, zone, size, tier}}
	for range count {
		e.tallies.waits.Add([]Spell{{To: wait, Ended: true}})
	}
	e.Wait = e.tallies.waits.Curve()
	all[e.Kind] = e
}

func TestWaitsAreBorrowedFromSimilarSizesAndDecideTheOrder(t *testing.T) {
	t.Parallel()
	m := testMarket([]string{"a-b1-far", "a-b1-own", "a-b1-pooled"}, "v6e-64", nil)
	m.WaitStatsByKind.addWaits("a-b1-own", "v6e-64", fleet.Spot, 5, 3*time.Hour)
	m.WaitStatsByKind.addWaits("a-b1-own", "v6e-32", fleet.Spot, 50, time.Minute)
	m.WaitStatsByKind.addWaits("a-b1-pooled", "v6e-64", fleet.Spot, 2, time.Hour)
	m.WaitStatsByKind.addWaits("a-b1-pooled", "v6e-16", fleet.Spot, 4, 2*time.Hour)
	m.WaitStatsByKind.addWaits("a-b1-far", "v6e-8", fleet.Spot, 50, time.Minute)
	m.WaitStatsByKind.addWaits("a-b1-far", "2 × v6e-64", fleet.Spot, 50, time.Minute)
	m.WaitStatsByKind.addWaits("a-b1-far", "v6e-64", fleet.FlexStart, 1, time.Minute)
	expectEach(t, ask(t, m, "chips=64&tier=spot,flex-start"), func(o Option) string { return fmt.Sprintln(o.Zone, o.Tier, o.Wait.Value, o.Wait.Seen, o.Wait.Borrowed) },
		"a-b1-pooled spot 2h0m0s 6 true\n", "a-b1-own spot 3h0m0s 5 false\n", "a-b1-far spot 0s 0 false\n", "a-b1-far flex-start 0s 1 false\n")
}

func TestTheFullSizeIsTickedFirstAndOnDemandNever(t *testing.T) {
	t.Parallel()
	m := testMarket([]string{"a-b1-c", "a-b1-d"}, "v6e-32 v6e-64", nil,
		fleet.Limit{Family: "v6e", Pool: fleet.OnDemandPool, Value: 64}, fleet.Limit{Family: "v6e", Pool: fleet.PreemptiblePool, Value: 32},
		fleet.Limit{Family: "v6e", Pool: fleet.PreemptiblePool, Place: "a-b1-d", Value: 64})
	found := ask(t, m, "chips=64&min=32")
	found.All = slices.DeleteFunc(found.All, func(o Option) bool { return !o.Suggested })
	expectEach(t, found, func(o Option) string { return fmt.Sprint(o.Key(), " ", o.After) }, "lab/a-b1-d/tpu/v6e-64/spot 0s", "lab/a-b1-c/tpu/v6e-32/spot 2h0m0s")
	expectEach(t, ask(t, m, "chips=64&tier=on-demand"), func(o Option) string { return fmt.Sprint(o.Suggested) }, "false", "false")
}

func TestASmallerSizeIsTickedAsAFallbackOnlyIfItWouldStartFirst(t *testing.T) {
	t.Parallel()
	for wait, last := range map[time.Duration]string{time.Hour: "a-b1-f v6e-32 2h0m0s", 4 * time.Hour: "a-b1-e v6e-64 0s"} {
		m := testMarket([]string{"a-b1-c", "a-b1-d", "a-b1-e"}, "v6e-64", nil)
		m.Shops = append(m.Shops, testMarket([]string{"a-b1-f"}, "v6e-32", nil).Shops...)
		m.WaitStatsByKind.addWaits("a-b1-c", "v6e-64", fleet.Spot, 5, 5*time.Hour)
		m.WaitStatsByKind.addWaits("a-b1-f", "v6e-32", fleet.Spot, 5, wait)
		var got []string
		for _, o := range ask(t, m, "chips=64&min=32&tier=spot").All {
			if o.Suggested {
				got = append(got, fmt.Sprint(o.Zone, " ", o.Shape.Type, " ", o.After))
			}
		}
		slices.Sort(got)
		if want := []string{"a-b1-c v6e-64 0s", "a-b1-d v6e-64 0s", last}; !slices.Equal(got, want) {
			t.Errorf("with a wait of %s: got %q, want %q", wait, got, want)
		}
	}
}

func TestTheNoteSaysThatNoneHasRoom(t *testing.T) {
	t.Parallel()
	m := testMarket([]string{homeZone}, "v6e-32 v6e-64", nil, fleet.Limit{Family: "v6e", Pool: fleet.PreemptiblePool, Value: 32})
	for query, want := range map[string]bool{"chips=64": true, "chips=64&min=32": false} {
		if note := ask(t, m, "tier=spot&"+query).Note; strings.Contains(note, "None of these has room") != want {
			t.Errorf("%s has the note %q", query, note)
		}
	}
}

func TestAReclaimIsTheFewestThatMakeItFit(t *testing.T) {
	t.Parallel()
	random, zones, reclaims := rand.New(rand.NewPCG(1, 2)), []string{homeZone, "us-east5-b"}, 0
	for range 300 {
		var ended []*fleet.Entry
		for i := range 6 {
			ended = append(ended, &fleet.Entry{KeptAlive: random.IntN(6) == 0, Resource: &fleet.Resource{
				Name: fleet.Name{Project: "lab", Zone: zones[random.IntN(2)], Collection: fleet.Requests, ID: fmt.Sprint(i)},
				Facts: fleet.Facts{
					State: fleet.State{Stage: fleet.Ended}, Shape: fleet.ShapeOfType(fmt.Sprint("v6e-", 4<<random.IntN(4))),
					Tier: []fleet.Tier{fleet.Spot, fleet.Spot, fleet.OnDemand}[random.IntN(3)],
				},
			}})
		}
		limits := []fleet.Limit{
			{Family: "v6e", Pool: fleet.PreemptiblePool, Value: 8 + random.IntN(48)},
			{Family: "v6e", Pool: fleet.PreemptiblePool, Regional: true, Value: 8 + random.IntN(80)}, {Family: fleet.RequestCount, Value: 1 + random.IntN(5)},
		}
		optionWithout := func(gone func(i int) bool) Option {
			var left []*fleet.Entry
			for i, e := range ended {
				if !gone(i) || e.KeptAlive {
					left = append(left, e)
				}
			}
			return testMarket(zones[:1], "v6e-16", left, limits...).Options(Wish{Chips: 16, Min: 16, Tiers: []fleet.Tier{fleet.Spot}}).All[0]
		}
		fewest := len(ended) + 1
		for set := range uint(1) << len(ended) {
			if bits.OnesCount(set) < fewest && optionWithout(func(i int) bool { return set>>i&1 == 1 }).Fit == Fits {
				fewest = bits.OnesCount(set)
			}
		}
		got := optionWithout(func(int) bool { return false })
		after := optionWithout(func(i int) bool { return slices.Contains(got.Reclaim, ended[i]) })
		if possible := fewest <= len(ended); possible != (after.Fit == Fits) || possible && len(got.Reclaim) != fewest {
			t.Fatalf("%s with %d to reclaim, and then %s; the fewest is %d under %v", got.Fit, len(got.Reclaim), after.Fit, fewest, limits)
		}
		reclaims += fleet.CountTrue(got.Fit == FitsAfterReclaim)
	}
	if reclaims < 100 {
		t.Errorf("only %d trials had something to reclaim", reclaims)
	}
}
