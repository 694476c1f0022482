package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestReleasedWebhookHeadersEventsAndFields(t *testing.T) {
	short := sim.Seed{Name: request("short"), Tier: "flex-start", State: "PROVISIONING", RunFor: 30 * time.Minute}
	w, box := newWorld(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("owned-spot"), Tier: "spot"}, sim.Seed{Name: request("breaks")},
		sim.Seed{Name: request("owned-litter"), State: "FAILED"}, short), newInbox(t)
	var lines []string
	heard := func(events ...string) func() bool {
		return func() bool {
			return !slices.ContainsFunc(events, func(event string) bool {
				return !slices.ContainsFunc(box.all(), func(got delivery) bool { return got.tells(event) })
			})
		}
	}

	// The file's last read is long ago, so one failed read makes its project unreadable. Its keep-alive has run out too.
	restore := w.cloud.Inject(sim.Fault{Error: sim.Unauthenticated()})
	server := format2Binary(w, box.url)
	eventually(t, "the outage is told", heard("unreadable"))
	restore()
	eventually(t, "the fleet is read", server.sees("short", "PROVISIONING"))
	eventually(t, "its nodes are read", func() bool { return len(server.find("owned").Nodes) == 1 })
	must(t, w.cloud.AddSymptom(node("owned"), 0, "OUT_OF_MEMORY", ""))
	must(t, w.cloud.ScheduleMaintenance(node("owned"), 9*time.Hour))
	must(t, w.cloud.Fail(request("breaks"), 13, "internal", false))
	server.submit(verb("reset", request("owned-spot")))
	server.submit(verb("delete", request("owned-litter")))
	w.until("the actions end", func() bool {
		return server.actions()[0].Status == "succeeded" && server.actions()[1].Status == "succeeded"
	})
	must(t, w.cloud.Preempt(request("owned-spot")))
	w.until("the preemption is seen", server.sees("owned-spot", "SUSPENDED"))
	// The end of a short run is told only if its start was witnessed, which a slow read prevents.
	const sinceIsExact = 5
	for tries := 0; tries < 5 && csvRows(t, server.body("/queued-resources.csv?q=short"))[1][sinceIsExact] != "true"; tries++ {
		w.put(short)
		eventually(t, "it is made again", server.sees("short", "PROVISIONING"))
		w.until("it starts", server.sees("short", "ACTIVE"))
	}
	server.post("/autopilot/test", nil)
	eventually(t, "every event is told", heard("granted", "preempted", "failed", "unhealthy", "maintenance", "ending", "reset", "deleted", "rule-stopped", "readable", "test"))
	eventually(t, "the chat is told", func() bool { return slices.ContainsFunc(box.all(), func(got delivery) bool { return got.Text != "" }) })

	for _, got := range box.all() {
		id, format := got.header.Get("Tpuboard-Id"), "slack"
		if id == format2Message {
			continue // the release wrote that body
		}
		fields := decode[object](t, reply{body: string(got.body)}, 0)
		if got.Text == "" {
			format = "json"
			mac := hmac.New(sha256.New, []byte("test-secret"))
			fmt.Fprintf(mac, "%s.%s.%s", id, got.header.Get("Tpuboard-Timestamp"), got.body)
			equal(t, got.header.Get("Tpuboard-Signature"), fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		}
		equal(t, got.header.Get("Content-Type"), "application/json")
		for name := range got.header {
			lines = append(lines, format+" header "+name)
		}
		for _, event := range got.Events {
			lines = append(lines, "event "+event.Event)
		}
		lines = append(lines, fieldTypes(format+" $", fields)...)
	}
	keepsLines(t, "released/webhooks.txt", lines)
}

func (d delivery) tells(event string) bool {
	for _, told := range d.Events {
		if told.Event == event && d.header.Get("Tpuboard-Id") != format2Message {
			return true
		}
	}
	return false
}
