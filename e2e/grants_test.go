package e2e

import (
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func TestAGrantThatEndsSoonAsksForAttentionAndIsAnnouncedOnce(t *testing.T) {
	w, box := newWorld(t), newInbox(t)
	end := w.cloud.Now().Add(15 * text.Day)
	policy := func(until time.Time) *access.Policy {
		return &access.Policy{
			Webhooks: []fleet.Webhook{{Name: "plain", URL: box.url, Secret: "s", Owners: []string{anOwner}}},
			Allowances: []fleet.Allowance{
				{Project: project, Types: []string{"v4"}, Tiers: []fleet.Tier{fleet.Spot}, Until: until},
				{Project: project, Types: []string{"v5e"}, Until: end}, {Project: project, Types: []string{"v5e", "v6e"}}, // renewed
				{Project: project, Types: []string{"v3"}, Until: end.Add(-20 * text.Day)},
			},
		}
	}
	told := func(times int) {
		t.Helper()
		w.polls(2)
		eventually(t, "the webhook is told", func() bool {
			w.cloud.Advance(time.Second)
			waiting, err := w.db.Ungathered(t.Context())
			return err == nil && len(waiting) == 0 && len(grantEvents(box)) == times
		})
	}
	w.policy = policy(end)
	w.start().synced()
	equal(t, w.countAt("/", ".grant-ending"), 0)

	w.cloud.Advance(text.Day)
	told(1)
	said := "lab's grant for spot v4 ends on " + end.UTC().Format("Jan 2, 2006 at 15:04 UTC")
	contains(t, w.textAt("/", ".grant-ending"), said)
	contains(t, grantEvents(box)[0], said)

	must(t, w.db.Prune(t.Context(), w.cloud.Now()))
	w.restart()
	told(1)
	w.db.SetPolicy(policy(end.Add(-text.Day)))
	told(2)
	w.db.SetPolicy(policy(end))
	told(3)

	w.cloud.Advance(14 * text.Day)
	equal(t, w.countAt("/", ".grant-ending"), 0)
}

// grantEvents has the text of each event once, as a restart can deliver a message again.
func grantEvents(box *inbox) (texts []string) {
	seen := map[string]bool{}
	for _, got := range box.all() {
		for _, event := range got.Events {
			if event.Event == "grant-ending" && !seen[event.ID] {
				seen[event.ID], texts = true, append(texts, event.Text)
			}
		}
	}
	return texts
}
