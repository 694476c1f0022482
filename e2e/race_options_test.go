package e2e

import (
	"net/http"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

type raceOfOptions struct {
	ID, Status, Reason, Winner, Project string
	Again                               bool
	Round                               int
	Entrants                            []struct{ Target, AcceleratorType, Tier, After, Status string }
}

func TestARaceOfAnyOptionsThroughJSON(t *testing.T) {
	m := newTeamWith(t, func(w *world) {
		w.cloud.SetCapacity(zone, "v6e", 0)
		must(t, w.cloud.Compute.SetCapacity(zone, "v6e", 0))
		w.put(sim.Seed{Name: request("run"), State: "WAITING_FOR_RESOURCES", Type: "v6e-8", Tier: "spot"})
	})
	fallback := requestIn(nextDoor, otherZone, "run")
	m.cloud.SetCapacity(otherZone, "v6e", 8)
	body := object{"again": true, "entrants": []object{
		{"target": request("run")},
		{"target": sliceTarget("run"), "spec": object{"acceleratorType": "v6e-16", "tier": "spot"}},
		{"target": fallback, "spec": spec("v6e-8"), "after": " 2 Hours "},
	}}
	race := decode[raceOfOptions](t, m.postJSON("/races", body), http.StatusCreated)
	equal(t, race.Entrants[2].After+" "+race.Entrants[2].Status+" "+race.Entrants[1].AcceleratorType+" "+race.Entrants[0].Tier, "7200s delayed v6e-16 spot")
	equal(t, m.postJSON("/races", body).status, http.StatusConflict)
	path := "/races/" + race.ID
	reaches := func(what string, condition func() bool) {
		t.Helper()
		m.until(what, func() bool { race = get[raceOfOptions](m.site, path); return condition() })
	}
	reaches("the slice waits", func() bool { return race.Entrants[1].Status == "waiting" })

	neighbour := m.as(aNeighbour)
	for _, route := range []string{"/api/v1" + path, "/api/v1/races"} {
		seen := neighbour.do(http.MethodGet, route, "").body
		contains(t, seen, fallback)
		lacks(t, seen, "projects/"+project+"/", `"`+project+`"`, zone)
	}
	equal(t, neighbour.do(http.MethodDelete, "/api/v1"+path, "").status, http.StatusForbidden)

	m.cloud.Advance(2 * time.Hour)
	reaches("the fallback has won", func() bool { return race.Winner == fallback && race.Reason == "watching" })
	equal(t, m.cloud.State(request("run")), "")
	equal(t, m.leftInCompute(), nothingInCompute())
	must(t, m.cloud.Preempt(fallback))
	reaches("it races again", func() bool { return race.Round == 2 && race.Entrants[0].Status == "waiting" })
	equal(t, race.Status+" "+race.Winner, "running ")
	equal(t, decode[raceOfOptions](t, m.do(http.MethodDelete, "/api/v1"+path, ""), http.StatusOK).Status, "cancelled")
}

func TestABadRaceOfOptionsIsRefusedWithItsCause(t *testing.T) {
	w := running(t)
	one := func(more object) []object {
		more["target"], more["spec"] = request("run"), spec("v6e-8")
		return []object{more}
	}
	for cause, body := range map[string]object{
		"from 1 to 8":         {"entrants": make([]object, 9)},
		"not both":            {"entrants": one(object{}), "zones": []string{zone}},
		"different ids":       {"entrants": append(one(object{}), one(object{})...)},
		"give up before":      {"entrants": one(object{"after": "2h"}), "deadline": "2h"},
		"not a duration":      {"entrants": one(object{"after": "soon"})},
		"its createTime":      {"entrants": one(object{"reclaim": []object{{"target": request("old")}}})},
		"Choose one":          {"entrants": one(object{}), "again": true, "keepAlive": true},
		"terms of again":      {"entrants": one(object{}), "until": "2d"},
		"budget for a day":    {"entrants": one(object{}), "again": true, "perDay": 0},
		"a VM or an instance": {"entrants": []object{{"target": node("run"), "spec": spec("v6e-8")}}},
		"not one for Compute": {"entrants": []object{{"target": vmTarget("run"), "spec": spec("v6e-8")}}},
	} {
		refusal := w.postJSON("/races", body)
		contains(t, refusal.body, cause)
		equal(t, refusal.status, http.StatusBadRequest)
	}
	equal(t, len(get[list[rule]](w.site, "/races").Items), 0)
}
