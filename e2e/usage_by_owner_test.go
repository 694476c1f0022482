package e2e

import (
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestANewOwnerGetsNoPastChipHours(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")}, sim.Seed{Name: request("owned")})
	pass := func(hours time.Duration) {
		m.cloud.Advance(hours * time.Hour)
		m.polls(2)
	}
	pass(1)
	m.post(pageOf("run")+"/edit", url.Values{"owner": {aResearcher}})
	pass(2)
	m.post(pageOf("run")+"/edit", url.Values{"was_owner": {aResearcher}, "owner": {anAdmin}})
	m.stop()
	m.policy = teamPolicy()
	m.policy.Owners[0].Person = "next@lab.example"
	m.start().synced()
	pass(4)
	m.cloud.Advance(step) // a watched moment, which shows that they ran through the gaps
	m.polls(2)

	chipHours := func(query string) map[string]string {
		byOwner := map[string]string{}
		for _, row := range csvRows(t, m.body("/capacity/use.csv?"+query))[1:] {
			byOwner[row[2]] = row[6]
		}
		return byOwner
	}
	equal(t, chipHours(""), map[string]string{"": "8.00", aResearcher: "16.00", anAdmin: "32.00", anOwner: "24.00", "next@lab.example": "32.00"})
	equal(t, chipHours("since=5h&until=3h"), map[string]string{aResearcher: "8.00", anAdmin: "8.00", anOwner: "8.00", "next@lab.example": "8.00"})
}
