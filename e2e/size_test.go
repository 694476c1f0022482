package e2e

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// shellScript is lines of words drawn from a few hundred, so it compresses about as well as a real script does.
func shellScript(seed uint64, size int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var script strings.Builder
	for script.Len() < size {
		fmt.Fprintf(&script, "run_%x --flag_%d=\"$VALUE_%d\" /opt/%x\n", random.IntN(300), random.IntN(50), random.IntN(300), random.IntN(1<<16))
	}
	return script.String()
}

// usedBytes is the size of the database without its free pages.
func (w *world) usedBytes() (size int) {
	db, err := sql.Open("sqlite3", w.dbPath+"?mode=ro")
	must(w.t, err)
	defer db.Close()
	must(w.t, db.QueryRow(`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size))
	return size
}

// liveAndEnd takes spot requests through waiting, provisioning, running, preemption and deletion, and lets the dashboard see each state.
func (w *world) liveAndEnd(first, count int, script func(int) string) {
	seen := func(state string, requests int) {
		eventually(w.t, "they are seen "+state, func() bool {
			snapshot, err := w.db.Snapshot(w.t.Context())
			must(w.t, err)
			matching := 0
			for _, entry := range snapshot.All {
				if state == "gone" || entry.State.Word == state {
					matching++
				}
			}
			return matching == requests
		})
	}
	each := func(do func(i int, name string)) {
		for i := first; i < first+count; i++ {
			do(i, request(fmt.Sprintf("train-%05d", i)))
		}
	}
	w.cloud.SetCapacity(zone, "v6e", 0)
	each(func(i int, name string) {
		w.put(sim.Seed{Name: name, Tier: "spot", State: "WAITING_FOR_RESOURCES", Creator: aResearcher, Labels: map[string]string{"owner": "lab-member"}, Metadata: map[string]string{"startup-script": script(i)}})
	})
	seen("WAITING_FOR_RESOURCES", count)
	w.cloud.SetCapacity(zone, "v6e", 8*count)
	seen("PROVISIONING", count)
	w.cloud.Advance(step)
	seen("ACTIVE", count)
	seen("READY", count)
	each(func(_ int, name string) { must(w.t, w.cloud.Preempt(name)) })
	seen("SUSPENDING", count)
	w.cloud.Advance(step)
	seen("SUSPENDED", count)
	each(func(_ int, name string) { must(w.t, w.cloud.Remove(name)) })
	seen("gone", 0)
}

func TestTheBytesOfOneEndedRequest(t *testing.T) {
	for title, c := range map[string]struct {
		wave, limit int
		script      func(int) string
	}{
		// A shared script is stored once whatever its size, and a short one keeps the polls quick.
		"a shared script":         {100, 1500, func(int) string { return shellScript(0, 2000) }},
		"its own script of 30 kB": {15, 14_000, func(i int) string { return shellScript(uint64(i), 30_000) }},
	} {
		t.Run(title, func(t *testing.T) {
			w := newWorld(t)
			w.cloud = sim.New(sim.Options{Frozen: true, Timing: sim.Timing{Admit: step, Provision: step, Suspend: step, Delete: step}})
			w.cloud.AddProject(project)
			w.cloud.SetQuota(project, zone, "v6e", "preemptible", 8*c.wave)
			server := httptest.NewServer(w.cloud)
			defer server.Close()
			w.endpoint = server.URL
			w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "plain", URL: newInbox(t).url}}}
			withLogs(w)
			w.start().synced()
			defer w.stop()

			const waves = 3 // fewer would mostly count the rounding of small tables to whole pages
			size := func(wave int) int {
				w.liveAndEnd(wave*c.wave, c.wave, c.script)
				w.readsLog()
				contains(t, w.textAt("/history", "tbody tr"), aResearcher, sim.Outsider, "Google's reason for ending it: ")
				eventually(t, "all is announced", func() bool {
					waiting, err := w.db.Ungathered(t.Context())
					outbox, errOutbox := w.db.Outbox(t.Context(), "plain", 1)
					must(t, errors.Join(err, errOutbox))
					return len(waiting)+outbox.Waiting.Total == 0
				})
				w.polls(1)
				must(t, w.db.RollUp(t.Context()))
				return w.usedBytes()
			}
			before, after := size(0), 0 // the first wave fills the tables' first pages
			for wave := 1; wave <= waves; wave++ {
				after = size(wave)
			}
			each := (after - before) / (waves * c.wave)
			t.Logf("one ended request takes %d bytes", each)
			if each > c.limit {
				t.Errorf("one takes %d bytes, and should take at most %d", each, c.limit)
			}
		})
	}
}
