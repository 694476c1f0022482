package sim_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestSizedFleetSharesAFewScripts(t *testing.T) {
	w := serve(t, sim.Options{MetadataBytes: 3000})
	w.PopulateSized(2, 40)
	requests, nodes := w.fleet()
	uses := map[string]int{}
	for _, r := range requests {
		uses[r.Tpu.NodeSpec[0].Node.Metadata["startup-script"]]++
	}
	for _, n := range nodes {
		uses[n.Metadata["startup-script"]]++
	}
	equal(t, len(uses), 5)
	for script := range uses {
		equal(t, len(script), 3000)
		contains(t, script, "\"$LOG\"\n")
	}
}

func TestShuffledKeysChangeOnlyTheOrder(t *testing.T) {
	w := newWorld(t, sim.Quirks{ShuffleKeys: true})
	awkward := map[string]string{"a": `x","y":"}`, "b": `\`, "c": `"labels":{`, "d": ""}
	w.ok(w.Put(sim.Seed{Name: qr("a"), Slices: 2, Labels: awkward, Metadata: awkward}))
	texts, meanings := map[string]bool{}, map[string]bool{}
	for range 10 {
		text := w.read("/v2/" + everywhere + "/queuedResources")
		var value map[string]any
		w.ok(json.Unmarshal([]byte(text), &value))
		sorted, err := json.Marshal(value)
		w.ok(err)
		texts[text], meanings[string(sorted)] = true, true
	}
	equal(t, []int{len(texts), len(meanings)}, []int{10, 1})
	equal(t, w.node("a-1").Metadata, awkward)
}

func TestTurnoverKeepsTheFleetsSize(t *testing.T) {
	w := serve(t, sim.Options{MetadataBytes: 100})
	w.PopulateSized(2, 300)
	w.EndPerMinute(20)
	replacements := map[string]bool{}
	for range 10 {
		w.Advance(30 * time.Second)
		requests, _ := w.fleet()
		equal(t, len(requests), 300)
		for _, r := range requests {
			if strings.Contains(r.Name, "-r0") {
				replacements[r.Name] = true
				equal(t, len(r.Tpu.NodeSpec[0].Node.Metadata["startup-script"]), 100)
			}
		}
	}
	equal(t, len(replacements), 92) // of 100 preempted, the last 8 are still to be deleted
}
