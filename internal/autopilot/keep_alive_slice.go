package autopilot

import (
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// A slice is requeued in place, so all of its runs share one createTime. Times tell which end a requeue was for.

// requeuesOfThisEnd are the rule's requeues since the slice ended, and a person's if that is the latest. They come newest first.
func (t *turn) requeuesOfThisEnd(slice *fleet.Entry) []*fleet.Action {
	var requeues []*fleet.Action
	if t.requeue != nil {
		requeues = append(requeues, t.requeue)
	}
	requeues = append(requeues, t.filed...)
	if i := slices.IndexFunc(requeues, func(a *fleet.Action) bool { return a.Status == fleet.StatusSucceeded }); i >= 0 {
		requeues = requeues[:i]
	}
	// A resize shows a while after its call.
	return slices.DeleteFunc(requeues, func(a *fleet.Action) bool {
		return a.FinishedAt.Before(slice.StateSince) && (!a.LeftEmpty() || a.FinishedAt.Add(store.SettlingTime).Before(slice.StateSince))
	})
}

// awaitsResize reports a slice that has been resized back, and whose row still shows the end before that.
func (t *turn) awaitsResize(slice *fleet.Entry) bool {
	if t.requeue == nil || t.requeue.Status != fleet.StatusSucceeded || slice.StateSince.After(t.requeue.FinishedAt) {
		return false
	}
	return t.fleet.Feeds.Of(slice.Name.Place()).LastSuccess.Before(t.requeue.FinishedAt.Add(store.SettlingTime))
}

// whyNotRequeueSlice is zero if the slice may be requeued. One that a requeue left at size 0 reads as ended by a person, and is not.
func (t *turn) whyNotRequeueSlice(slice *fleet.Entry, byCause explanation) explanation {
	requeues := t.requeuesOfThisEnd(slice)
	switch {
	case slices.ContainsFunc(requeues, (*fleet.Action).LeftEmpty):
		if last := requeues[0].Error; !worthRecreating(last) {
			return explanation{fleet.ReasonRecreateFailed, "It could not be resized back, and may have no VMs. " + t.explain(last)}
		}
		return explanation{}
	case byCause.applies():
		return byCause
	case slice.Emptied:
		return explanation{fleet.ReasonEndedByPerson, "Someone resized it to 0."}
	case len(requeues) > 0 && requeues[0].Rule == t.Rule.ID && !worthRetrying(requeues[0].Error):
		return explanation{fleet.ReasonRequeueFailed, "Its requeue failed. " + t.explain(requeues[0].Error)}
	}
	return explanation{}
}
