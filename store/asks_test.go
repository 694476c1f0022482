package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	theOwner = "owner@lab.example"
	anAdmin  = "admin@lab.example"
)

func askPolicy() *access.Policy {
	return &access.Policy{
		Grants:   []access.Grant{{Role: access.Admin, Who: []string{anAdmin}}, {Role: access.Researcher, Who: []string{"@lab.example"}}},
		Owners:   []access.OwnerRule{{Person: theOwner, Pattern: "run*"}, {Person: "left@elsewhere.example", Pattern: "left*"}},
		Webhooks: []fleet.Webhook{{Name: "chat"}},
	}
}

func openForAsks(t *testing.T) *fixture {
	f := open(t)
	f.SetPolicy(askPolicy())
	return f
}

// saveAs stores a request of its own id, in a state.
func (f *fixture) saveAs(id string, created time.Time, state fleet.State) *fleet.Entry {
	item := seen(created, state, `{"state":"`+state.Word+`"}`)
	item.Name.ID = id
	must(f.t, f.SaveFound(f.t.Context(), item, f.Mark()))
	entry, err := f.Find(f.t.Context(), item.Name)
	must(f.t, err)
	return entry
}

func (f *fixture) askAs(person string, e *fleet.Entry) *fleet.Ask {
	f.t.Helper()
	ask, _, err := f.AskFor(f.t.Context(), e.Resource, fleet.Asker{Name: person, Message: "please"})
	must(f.t, err)
	return ask
}

func (f *fixture) expectAskRefused(person string, e *fleet.Entry, kind fleet.Kind) {
	f.t.Helper()
	if _, _, err := f.AskFor(f.t.Context(), e.Resource, fleet.Asker{Name: person, Message: "please"}); !fleet.IsKind(err, kind) {
		f.t.Fatalf("%s got %v, want a refusal of kind %s", person, err, kind)
	}
}

func (f *fixture) expectAsk(id string, status fleet.AskStatus) {
	f.t.Helper()
	stored, err := f.Ask(f.t.Context(), id)
	must(f.t, err)
	snapshot, err := f.Snapshot(f.t.Context())
	must(f.t, err)
	shown := slices.ContainsFunc(snapshot.Asks(f.now), func(a *fleet.Ask) bool { return a.ID == id && a.Status == status })
	if stored.Status != status || !shown {
		f.t.Fatalf("the ask is %s, want %s; the snapshot has that: %v", stored.Status, status, shown)
	}
}

func (f *fixture) askNotices() []fleet.Announcement {
	all, err := f.Ungathered(f.t.Context())
	must(f.t, err)
	return slices.DeleteFunc(all, func(a fleet.Announcement) bool { return a.Topic != fleet.TopicAskedBack })
}

func TestOthersJoinAnAskWithoutANewNotification(t *testing.T) {
	f := openForAsks(t)
	run := f.saveAs("run", f.now, active)
	f.expectAskRefused(theOwner, run, fleet.WrongState)
	f.expectAskRefused("a", f.saveAs("waits", f.now, provisioning), fleet.WrongState)
	first := f.askAs("a", run)
	f.askAs("a", run)
	joined := f.askAs("b", run)
	if joined.ID != first.ID || len(joined.Askers) != 2 || len(first.Askers) != 1 || len(f.askNotices()) != 1 {
		t.Fatalf("askers %v, notices %v", joined.Askers, f.askNotices())
	}

	must(t, f.WithdrawAsk(t.Context(), first.ID, "a"))
	f.expectAsk(first.ID, fleet.AskOpen)
	f.expectAskRefused("a", run, fleet.WrongState)
	must(t, f.WithdrawAsk(t.Context(), first.ID, "b"))
	f.expectAsk(first.ID, fleet.AskWithdrawn)
}

func TestAnAnswerOrAWithdrawalIsFollowedByAQuietPeriod(t *testing.T) {
	f := openForAsks(t)
	run := f.saveAs("run", f.now, active)
	quietFor := func(period time.Duration) {
		f.now = f.now.Add(period - time.Second)
		f.reopen()
		f.SetPolicy(askPolicy())
		f.expectAskRefused("b", run, fleet.WrongState)
		f.now = f.now.Add(time.Second)
	}
	must(t, f.WithdrawAsk(t.Context(), f.askAs("a", run).ID, "a"))
	quietFor(time.Hour)
	form := fleet.Asker{Name: "a", Message: "please", Key: "one form"}
	second, _, err := f.AskFor(t.Context(), run.Resource, form)
	must(t, err)
	must(t, f.KeepAsked(t.Context(), second.ID, theOwner, "training"))
	quietFor(12 * time.Hour)
	if _, added, err := f.AskFor(t.Context(), run.Resource, form); added || err != nil {
		t.Fatalf("the same form asked again, or got %v", err)
	}
	f.expectAsk(f.askAs("b", run).ID, fleet.AskOpen)
}

func TestOnePersonAsksTenTimesADay(t *testing.T) {
	f := openForAsks(t)
	for i := range 10 {
		f.askAs("a", f.saveAs(fmt.Sprint("run-", i), f.now, active))
	}
	last := f.saveAs("run-last", f.now, active)
	f.expectAskRefused("a", last, fleet.RateLimit)
	f.askAs("b", last)
	f.expectAskRefused("a", last, fleet.RateLimit)
	f.now = f.now.Add(text.Day)
	f.askAs("a", last)
}

func TestAnOwnerGetsThreeNotificationsAnHourAndTenADay(t *testing.T) {
	f := openForAsks(t)
	for hour, want := range []int{3, 6, 9, 10, 10} {
		for i := range 4 {
			f.askAs(fmt.Sprint("asker-", hour, i), f.saveAs(fmt.Sprint("run-", hour, i), f.now, active))
		}
		if got := len(f.askNotices()); got != want {
			t.Fatalf("%d notifications by hour %d, want %d", got, hour, want)
		}
		f.now = f.now.Add(time.Hour)
	}
	if third := f.askNotices()[2]; !strings.Contains(third.Text, "further asks") {
		t.Errorf("the last before the cap does not say so: %s", third.Text)
	}
	for _, id := range []string{"nobodys", "left-behind"} {
		ask := f.askAs("a", f.saveAs(id, f.now, active))
		if notices := f.askNotices(); ask.Owner != "" || !slices.Equal(notices[len(notices)-1].AlsoFor, []string{anAdmin}) {
			t.Errorf("the admins were not asked for %s", id)
		}
	}
}

func TestAnAskClosesWithItsIncarnation(t *testing.T) {
	for what, end := range map[string]func(*fixture, *fleet.Entry){
		"deleted": func(f *fixture, e *fleet.Entry) { must(t, f.SaveAbsent(t.Context(), e.Name, f.Mark())) },
		"preempted": func(f *fixture, e *fleet.Entry) {
			f.saveAs("run", e.CreateTime, fleet.State{Word: "SUSPENDED", Stage: fleet.Ended, Cause: fleet.Preempted})
		},
		"made again": func(f *fixture, e *fleet.Entry) {
			if f.saveAs("run", e.CreateTime.Add(time.Minute), active).Ask != nil {
				t.Error("the next incarnation has the ask")
			}
			f.expectAskRefused("b", e, fleet.Changed)
		},
	} {
		f := openForAsks(t)
		run := f.saveAs("run", f.now, active)
		ask := f.askAs("a", run)
		f.saveAs("run", run.CreateTime, fleet.State{Word: "NEW_TO_US"})
		f.expectAsk(ask.ID, fleet.AskOpen)
		end(f, run)
		f.expectAsk(ask.ID, fleet.AskEnded)
		must(t, f.Prune(t.Context(), f.now.Add(time.Hour)))
		if f.countRows("asks") != 0 {
			t.Errorf("%s: the ask was not pruned", what)
		}
	}
}
