package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

type option struct {
	Project, Zone, Source, AcceleratorType, Tier string
	Fit, Why, Reservation, Billing, Target       string
	Chips, WaitsSeen                             int
	Free, Wait, Lifetime                         *int
	USDPerHour                                   *float64
	WaitBorrowed, Suggested                      bool
	Reclaim                                      []string
	Spec                                         json.RawMessage
}

func (o option) String() string {
	return fmt.Sprintf("%s %s %s %s %s: %s", o.Project, o.Zone, o.Source, o.AcceleratorType, o.Tier, o.Fit)
}

func (s site) options(query string) []option {
	return get[list[option]](s, "/options?limit=1000&"+query).Items
}

// optionsOnceRead waits for catalogues and limits, which are read after the fleet.
func (s site) optionsOnceRead(query string, ready func([]option) bool) (all []option) {
	s.t.Helper()
	eventually(s.t, "the options are as expected", func() bool {
		all = s.options(query)
		return ready(all)
	})
	return all
}

// wantOptions waits until the list is exactly this one.
func (s site) wantOptions(query string, want ...string) []option {
	s.t.Helper()
	var got []string
	defer func() {
		if s.t.Failed() {
			s.t.Logf("%s gives %q", query, got)
		}
	}()
	return s.optionsOnceRead(query, func(all []option) bool {
		got = nil
		for _, o := range all {
			got = append(got, o.String())
		}
		return slices.Equal(got, want)
	})
}

func (w *world) requestOption(o option, suffix string) action {
	w.t.Helper()
	return w.submit(object{"verb": "create", "target": o.Target + suffix, "spec": o.Spec})
}

// endsAs lets time pass in larger steps than wantStatus does, since the harsh simulator leaves a create in doubt for a while.
func (w *world) endsAs(a action, status, kind string) {
	w.t.Helper()
	eventually(w.t, "the "+a.Verb+" ends", func() bool {
		w.cloud.Advance(200 * time.Millisecond)
		a = w.action(a.ID)
		return a.Status != "pending" && a.Status != "running"
	})
	w.wantStatus(a, status, kind)
}
