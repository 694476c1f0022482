package views

import (
	"fmt"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Pick names an incarnation in a form.
func Pick(e *fleet.Entry) string { return e.Name.String() + " " + text.GoogleTime(e.CreateTime) }

func BatchURL(batch string) string { return link("/activity", "batch", batch) }

// Bulk is the preview of a bulk action.
type Bulk struct {
	Verb        fleet.Verb
	Batch, Back string
	// Reclaim is a delete of ended requests, after which people stay on the page that they came from.
	Reclaim bool
	// Idle and Running are the requests that the verb applies to. Running are those that hold hardware.
	Idle, Running []*fleet.Entry
	Skipped       []Skipped
	// gaps maps each warning about an incomplete spec to the ids of the requests that it applies to.
	gaps map[string][]string

	Force                bool
	Typed, Reason, Fault string
	// Phrase is what must be typed to include those that are running.
	Phrase string
}

func (b *Bulk) Skip(name fleet.Name, why string) { b.Skipped = append(b.Skipped, Skipped{name, why}) }

func (b *Bulk) NoteGap(name fleet.Name, gap string) {
	if b.gaps == nil {
		b.gaps = map[string][]string{}
	}
	b.gaps[gap] = append(b.gaps[gap], name.ID)
}

// gapLines names each gap once, however many requests have it.
func (b Bulk) gapLines() (lines []string) {
	for _, gap := range slices.Sorted(maps.Keys(b.gaps)) {
		lines = append(lines, text.Listed(b.gaps[gap])+": "+gap)
	}
	return lines
}

// SkippedPicks go back with the form, for the audit trail. A reclaim can skip more than a form has room for.
func (b Bulk) SkippedPicks() (picks []string) {
	for _, skipped := range b.Skipped[:min(len(b.Skipped), fleet.MaxBulk)] {
		picks = append(picks, skipped.Name.String())
	}
	return picks
}

type Skipped struct {
	Name fleet.Name
	Why  string
}

func (b Bulk) title() string {
	count := len(b.Idle) + len(b.Running)
	switch {
	case count == 0:
		return "Nothing to " + string(b.Verb)
	case b.Verb == fleet.Delete && len(b.Idle) > 0 && len(b.Running) > 0:
		return fmt.Sprintf("Delete %s, or all %s with the running ones?", countOf(len(b.Idle), b.Idle), text.Number(count))
	}
	return b.Verb.Label() + " " + countOf(count, b.Idle, b.Running) + "?"
}

func (b Bulk) idleText() string {
	total := fleet.TotalShape(b.Idle)
	compute := slices.ContainsFunc(b.Idle, inCompute)
	if b.Verb == fleet.Requeue && compute {
		return fmt.Sprintf("%s that ended will be asked for again: %s. Boot disks are lost.", countOf(len(b.Idle), b.Idle), total.Size())
	}
	if b.Verb == fleet.Requeue {
		return fmt.Sprintf("%s will be deleted and asked for again: %s.", text.Count(len(b.Idle), "ended request"), total.Size())
	}
	freed := "their quota"
	if total.Known() {
		freed = text.Count(total.Chips, "chip") + " of quota"
	}
	sentence := fmt.Sprintf("%s with nothing running. Deleting frees %s.", text.Count(len(b.Idle), "request"), freed)
	if compute {
		sentence = fmt.Sprintf("%s with nothing running: %s. Boot disks are lost.", countOf(len(b.Idle), b.Idle), total.Size())
	}
	if slices.ContainsFunc(b.Idle, func(e *fleet.Entry) bool { return e.State.Phase() == fleet.Waiting }) {
		sentence += " Those that are waiting lose their place in the queue."
	}
	return sentence
}

func (b Bulk) runningText() string {
	loss := "Running programs and boot disks are lost."
	if b.Verb == fleet.Reset {
		loss = "Every worker is rebooted, and running programs and memory are lost."
	}
	return fmt.Sprintf("%s with running hardware: %s. %s", countOf(len(b.Running), b.Running), fleet.TotalShape(b.Running).Size(), loss)
}

func countStatus(items []fleet.Activity, status fleet.Status) (count int) {
	for _, item := range items {
		if item.Action.Status == status {
			count++
		}
	}
	return count
}

func batchNoun(items []fleet.Activity) string {
	if slices.ContainsFunc(items, func(item fleet.Activity) bool { return item.Action.Target.Source() == fleet.ComputeSource }) {
		return "resource"
	}
	return "request"
}
