package store

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// placedCycle is a cycle with the step at which a list shows it.
type placedCycle struct {
	cycle *fleet.Cycle
	at    ActivityCursor
}

// cycleFinder finds the cycles of one page's lines, and reads each only once.
type cycleFinder struct {
	search activitySearch
	// top is the newest line of the first page. A cycle is placed at its newest step up to there that the filter lists.
	top    ActivityCursor
	pieces map[ActivityCursor]*piece
	placed map[ActivityCursor]placedCycle
}

func newCycleFinder(search activitySearch, top ActivityCursor) *cycleFinder {
	return &cycleFinder{search, top, map[ActivityCursor]*piece{}, map[ActivityCursor]placedCycle{}}
}

// find places the cycles that some lines, which come newest first, are steps of.
func (f *cycleFinder) find(ctx context.Context, lines []fleet.Activity) error {
	if !f.search.folds() {
		return nil
	}
	if err := f.outline(ctx, lines); err != nil {
		return err
	}
	known := map[ActivityCursor]fleet.Activity{}
	for _, line := range lines {
		known[cursorOf(line)] = line
	}
	var unread []*piece
	var missing []ActivityCursor
	for _, line := range lines {
		p := f.pieces[cursorOf(line)]
		if p == nil || p.read {
			continue
		}
		p.read, unread = true, append(unread, p)
		if p.start != (ActivityCursor{}) {
			missing = append(missing, p.start)
		}
		for _, step := range p.steps {
			missing = append(missing, step.at)
		}
	}
	others, err := f.search.lines(ctx, slices.DeleteFunc(missing, func(c ActivityCursor) bool { return known[c] != fleet.Activity{} }))
	if err != nil {
		return err
	}
	for _, line := range others {
		known[cursorOf(line)] = line
	}
	for _, p := range unread {
		f.place(p, known)
	}
	return nil
}

func (f *cycleFinder) place(p *piece, known map[ActivityCursor]fleet.Activity) {
	var steps []fleet.CycleStep
	for _, step := range p.steps {
		if line, exists := known[step.at]; exists {
			steps = append(steps, fleet.CycleStep{Activity: line, Quiet: step.quiet, Creator: step.creator})
		}
	}
	for _, cycle := range fleet.Cycles(known[p.start].Event, steps, p.more) {
		if cycle.Kind != fleet.LossCycle && len(cycle.Steps) == 1 {
			continue
		}
		place := placedCycle{cycle: cycle}
		for _, step := range cycle.Steps {
			listed := step.Event != nil && f.search.wantsEvent(*step.Event) || step.Action != nil && f.search.wantsAction(step.Action.Status)
			if listed && cursorOf(step).compare(f.top) <= 0 {
				place.at = cursorOf(step)
			}
		}
		for _, step := range cycle.Steps {
			f.placed[cursorOf(step)] = place
		}
	}
}
