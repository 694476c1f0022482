package telemetry

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

const (
	// createLead is the longest that a create call may come before the createTime of what it makes.
	createLead = 2 * time.Minute
	// refusalWait is how long a create that has not finished may yet turn out to have found its name taken.
	refusalWait = 30 * time.Second
)

// story is all that is known of one name: the calls on it and its incarnations, each oldest first.
type story struct {
	calls     []*loggedCall
	namesakes []*fleet.Resource
}

// between reports a call that did not fail, strictly between two times.
func (s story) between(verb fleet.LoggedVerb, from, to time.Time) bool {
	return slices.ContainsFunc(s.calls, func(c *loggedCall) bool { return c.counts(verb) && c.began.After(from) && c.began.Before(to) })
}

func distance(c *loggedCall, r *fleet.Resource) time.Duration { return c.began.Sub(r.CreateTime).Abs() }

func otherNumber(c *loggedCall, r *fleet.Resource) bool {
	return c.number != "" && r.Number != "" && c.number != r.Number
}

// mayHaveMade rules out a call that is too far off, that is nearer to a namesake, or that a delete separates from the incarnation.
func (s story) mayHaveMade(c *loggedCall, r *fleet.Resource) bool {
	switch {
	case !c.counts(fleet.LoggedCreate), otherNumber(c, r):
		return false
	case c.began.Before(r.CreateTime.Add(-createLead)), c.began.After(r.CreateTime.Add(fleet.LogSkew)):
		return false
	case s.between(fleet.LoggedDelete, c.began, r.CreateTime), s.between(fleet.LoggedDelete, r.CreateTime, c.began):
		return false
	}
	return !slices.ContainsFunc(s.namesakes, func(other *fleet.Resource) bool { return distance(c, other) < distance(c, r) })
}

// createOf is the call that made an incarnation, or nil while that is in any doubt.
func (s story) createOf(r *fleet.Resource, now time.Time) *loggedCall {
	var best *loggedCall
	tied := false
	for _, c := range s.calls {
		switch {
		case !s.mayHaveMade(c, r):
		case best == nil || distance(c, r) < distance(best, r):
			best, tied = c, false
		case distance(c, r) == distance(best, r) && c.by.Name != best.by.Name:
			tied = true
		}
	}
	switch {
	case best == nil, tied:
		return nil
	case !best.finished && now.Sub(best.began) < refusalWait:
		return nil
	case distance(best, r) > fleet.LogSkew && now.Sub(r.CreateTime) < createLead: // a nearer entry may be on its way
		return nil
	}
	return best
}

// targetOf is the incarnation that had the name when a call was made, or nil if that one has not been seen.
func (s story) targetOf(c *loggedCall) *fleet.Resource {
	var target *fleet.Resource
	for _, r := range s.namesakes {
		// A delete at the very instant of a create made room for it.
		madeRoom := c.verb == fleet.LoggedDelete && r.CreateTime.Equal(c.began) && target != nil && !target.DeletedAt.Before(c.began)
		if !r.CreateTime.After(c.began) && !madeRoom {
			target = r
		}
	}
	switch {
	case target == nil, otherNumber(c, target):
		return nil
	case target.Deleted() && c.began.After(target.DeletedAt.Add(fleet.LogSkew)):
		return nil
	case target.Deleted() && s.between(fleet.LoggedCreate, target.CreateTime.Add(fleet.LogSkew), c.began):
		return nil
	}
	return target
}

// deleteOf is the first delete of an incarnation that succeeded, or else the first that has not been seen to end.
func (s story) deleteOf(r *fleet.Resource) (found *loggedCall) {
	for _, c := range s.calls {
		if c.counts(fleet.LoggedDelete) && s.targetOf(c) == r && (found == nil || c.finished && !found.finished) {
			found = c
		}
	}
	return found
}

// credits lists what is not stored yet, and marks the calls that have nothing more to give.
func (s story) credits(now time.Time) (credits []fleet.Credit) {
	credit := func(c *loggedCall, r *fleet.Resource) {
		credits = append(credits, fleet.Credit{Resource: r, Verb: c.verb, Time: c.began, By: c.by, Reason: c.reason})
	}
	for _, r := range s.namesakes {
		if c := s.createOf(r, now); c != nil {
			c.done = r.Creator != nil || !r.Standalone()
			if !c.done {
				credit(c, r)
			}
		}
		if c := s.deleteOf(r); c != nil && r.Deleted() {
			byGKE := r.Managed() && r.Standalone()
			c.done = r.Deleter != nil || googlesAgent.MatchString(c.by.Name) && !byGKE
			if !c.done {
				credit(c, r)
			}
		}
	}
	for _, c := range s.calls {
		isReset := c.counts(fleet.LoggedReset) && c.finished
		if c.done || !isReset && !c.counts(fleet.LoggedEnd) {
			continue
		}
		if r := s.targetOf(c); r != nil {
			credit(c, r)
			// An ending explains a change of state, which the fleet's next read may be the first to show.
			c.done = now.Sub(c.heard) > retryOldFor
		}
	}
	return credits
}
