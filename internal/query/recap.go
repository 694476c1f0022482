package query

import (
	"cmp"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// AwayAfter is how long someone must not have looked for a recap to be worth showing.
const AwayAfter = time.Hour

// MaxEndings bounds the work of a recap. Of more, it tells of the latest, and of the reader's own.
const MaxEndings = 2000

// Absence is the time between two of a person's looks.
type Absence struct{ Began, Ended time.Time }

// covers also takes an event that was found later, if it may have happened during the absence.
func (a Absence) covers(event fleet.Event) bool {
	return event.Time.After(a.Began) && (!event.Time.After(a.Ended) || !event.Witnessed && event.LastRead.Before(a.Ended))
}

// Ending is an event in which something stopped running.
type Ending struct {
	fleet.Event
	Owner string
	// Actor is who ended it from the dashboard, if anyone did.
	Actor string
	Shape fleet.Shape
	// Began is when the run began, or was first seen if BeganWitnessed is false. It is zero if that is not on record.
	Began          time.Time
	BeganWitnessed bool
}

// Preempted also covers a request whose nodes were preempted while Google still listed it as active.
func (e Ending) Preempted() bool {
	return e.Cause == fleet.Preempted || e.Kind == fleet.ShortfallChanged && e.To == string(fleet.NodesPreempted)
}

// Recap sums up what happened to running hardware while someone was away. Scripts rebuild
// what Google takes, so a fleet that looks green in the morning may have lost a night's work.
type Recap struct {
	// Since and Through span the absences that it tells of.
	Since, Through time.Time
	// Back are running again. Down are waiting, ended or gone. Each has the reader's own first, and then the newest.
	Back, Down []Loss
	// Partial is set when there were more than MaxEndings.
	Partial bool
}

type Loss struct {
	Name  fleet.Name
	Times int
	Now   *fleet.Entry // nil when it no longer exists
	Mine  bool
	// EndedBy is who last ended it from the dashboard, in place of its owner.
	EndedBy string
	// These tell of the last ending. Ran is zero if it is not known.
	At         time.Time
	Shape      fleet.Shape
	Preempted  bool
	Ran        time.Duration
	RanAtLeast bool
	// unintended is false if its owner may have meant each ending.
	unintended    bool
	takenByGoogle bool
	first         time.Time // the start of the first absence in which it was lost
}

func (l Loss) IsBack() bool { return l.Now != nil && l.Now.Phase() == fleet.Running }

func (l *Loss) note(ending Ending) {
	l.At, l.EndedBy, l.Shape = ending.Time, ending.Actor, ending.Shape
	l.Preempted = ending.Preempted()
	l.Ran, l.RanAtLeast = 0, !ending.BeganWitnessed || !ending.Witnessed
	if !ending.Began.IsZero() {
		l.Ran = fleet.RanUntil(ending.Began, ending.Event)
	}
}

func (r Recap) Empty() bool { return len(r.Back)+len(r.Down) == 0 }

// Recap takes absences and endings oldest first. There must be at least one absence.
func (s *Snapshot) Recap(reader string, absences []Absence, endings []Ending) Recap {
	recap := Recap{Through: absences[len(absences)-1].Ended, Partial: len(endings) > MaxEndings}
	cut := max(len(endings)-MaxEndings, 0)
	earlierOwn := slices.DeleteFunc(slices.Clone(endings[:cut]), func(e Ending) bool { return e.Owner != reader })
	for _, loss := range gatherLosses(reader, absences, append(earlierOwn, endings[cut:]...)) {
		if loss.Now = s.Find(loss.Name); loss.Now == nil && s.annotations.Unfinished[loss.Name] != nil {
			loss.Now = s.pendingEntry(s.annotations.Unfinished[loss.Name])
		}
		switch {
		case loss.Now != nil && (loss.Now.Managed() || loss.Now.Pool) && !loss.takenByGoogle: // an autoscaler empties and fills these all day
			continue
		case loss.IsBack():
			recap.Back = append(recap.Back, loss)
		case loss.Now != nil, loss.unintended, loss.Mine:
			recap.Down = append(recap.Down, loss)
		default: // someone else's, which was seen to be deleted on purpose
			continue
		}
		if recap.Since.IsZero() || loss.first.Before(recap.Since) {
			recap.Since = loss.first
		}
	}
	return recap
}

func gatherLosses(reader string, absences []Absence, endings []Ending) (losses []Loss) {
	places := map[fleet.Name]int{}
	for _, ending := range endings {
		during := slices.IndexFunc(absences, func(a Absence) bool { return a.covers(ending.Event) })
		if during < 0 || ending.Actor != "" && slices.Contains([]string{reader, ending.Owner}, ending.Actor) {
			continue
		}
		if _, listed := places[ending.Name]; !listed {
			places[ending.Name] = len(losses)
			losses = append(losses, Loss{Name: ending.Name, first: absences[during].Began})
		}
		loss := &losses[places[ending.Name]]
		loss.Times++
		loss.note(ending)
		loss.takenByGoogle = loss.takenByGoogle || ending.Cause.IsGoogles() || ending.State().HasFailed()
		loss.Mine = loss.Mine || ending.Owner == reader
		loss.unintended = loss.unintended || ending.Origin != fleet.FromOutside || !ending.Witnessed
	}
	slices.SortStableFunc(losses, func(a, b Loss) int {
		return cmp.Or(fleet.CountTrue(b.Mine)-fleet.CountTrue(a.Mine), b.At.Compare(a.At))
	})
	return losses
}
