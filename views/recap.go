package views

import (
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// The recap lists recapInView at once, and opens to recapShown.
const (
	recapInView = 5
	recapShown  = 30
)

// Recap is "Since you last looked".
type Recap struct {
	query.Recap
	// Requeueable are those that are down and that the reader may requeue.
	Requeueable []*fleet.Entry
}

// rows puts the reader's own first, and then what is still down. The list runs over recapShown only for the reader's own.
// Other people's that are back need nothing, and are folded.
func (r Recap) rows() (inView, folded []query.Loss) {
	all := slices.Concat(r.Down, r.Back)
	slices.SortStableFunc(all, func(a, b query.Loss) int { return fleet.CountTrue(b.Mine) - fleet.CountTrue(a.Mine) })
	own, pressing := 0, 0
	for _, loss := range all {
		own, pressing = own+fleet.CountTrue(loss.Mine), pressing+fleet.CountTrue(loss.Mine || !loss.IsBack())
	}
	all, cut := all[:min(len(all), max(recapShown, own))], min(pressing, recapInView)
	return all[:cut], all[cut:]
}

// brief reads "9 preempted, 7 are back".
func (r Recap) brief() string {
	preempted, back := 0, len(r.Back)
	for _, loss := range slices.Concat(r.Down, r.Back) {
		preempted += fleet.CountTrue(loss.Preempted)
	}
	var parts []string
	if preempted > 0 {
		parts = append(parts, text.Number(preempted)+" preempted")
	}
	if ended := len(r.Down) + back - preempted; ended > 0 {
		parts = append(parts, text.Number(ended)+" ended")
	}
	if back > 0 {
		parts = append(parts, text.Number(back)+text.Plural(back, " is back", " are back"))
	}
	return strings.Join(parts, ", ")
}

func (r Recap) tone() string {
	if len(r.Down) == 0 {
		return "ok"
	}
	return "held"
}

func (r Recap) requeueAllLabel() string {
	if len(r.Requeueable) == 2 {
		return "Requeue both"
	}
	return "Requeue all " + text.Number(len(r.Requeueable))
}

// endingText reads "Preempted after 19h".
func endingText(loss query.Loss) string {
	what := "Ended"
	switch {
	case loss.Preempted:
		what = "Preempted"
	case loss.EndedBy != "":
		what = "Ended by " + shortName(loss.EndedBy)
	}
	if loss.Times > 1 {
		what += " " + text.Number(loss.Times) + " times, last"
	}
	switch {
	case loss.Ran == 0:
		return strings.TrimSuffix(what, ", last")
	case loss.RanAtLeast:
		return what + " after at least " + text.BriefSpan(loss.Ran)
	}
	return what + " after " + text.BriefSpan(loss.Ran)
}
