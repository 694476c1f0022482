package handlers

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
	"tpuboard/views"
)

const (
	settingLease   = "Set a lease"
	extendingLease = "Extend a lease"
)

func (s *Server) leaseForm(c echo.Context) error {
	entry, err := s.findEntry(c, nameInPath(c))
	if err != nil {
		return err
	}
	return s.renderLease(c, http.StatusOK, entry, form.Draft{}, nil)
}

func (s *Server) renderLease(c echo.Context, status int, entry *fleet.Entry, typed form.Draft, problems fleet.Problems) error {
	if err := s.Pilot.CanLease(callerOf(c).Name, entry); err != nil {
		return err
	}
	return s.renderDialog(c, status, views.LeaseForm(entry, typed, problems, localPath(c.FormValue("back"), views.Path(entry.Name))))
}

func (s *Server) setLease(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	entry, err := s.findEntry(c, nameInPath(c))
	if err != nil {
		return err
	}
	typed := form.Posted(values)
	if quick := typed.Text(views.QuickLeaseField); quick != "" {
		typed[fleet.FieldLease] = quick
	}
	_, err = s.lease(c, entry, text.ReadTime(values.Get("create_time")), typed, form.ShortestLease)
	if problems, invalid := errors.AsType[fleet.Problems](err); invalid {
		return s.renderLease(c, http.StatusUnprocessableEntity, entry, typed, problems)
	} else if err != nil {
		return err
	}
	return closeDialog(c, localPath(values.Get("back"), views.Path(entry.Name)))
}

// lease serves the dialog and the JSON route. seen is the createTime of what the person saw, or zero.
func (s *Server) lease(c echo.Context, entry *fleet.Entry, seen time.Time, typed form.Draft, shortest time.Duration) (*fleet.Rule, error) {
	if err := s.Pilot.CanLease(callerOf(c).Name, entry); err != nil {
		return nil, s.refusedByRule(c, entry.Name.String(), settingLease, err)
	}
	until, problems := requiredLeaseEnd(typed, s.clockOf(typed), shortest)
	switch {
	case !seen.IsZero() && !seen.Equal(entry.CreateTime):
		return nil, fleet.Replaced(entry.Name)
	case len(problems) > 0:
		return nil, problems
	}
	return s.Pilot.SetLease(c.Request().Context(), callerOf(c).Name, entry, until)
}

func requiredLeaseEnd(typed form.Draft, clock form.Clock, shortest time.Duration) (time.Time, fleet.Problems) {
	until, problems := typed.LeaseEnd(clock, shortest)
	if typed.Text(fleet.FieldLease) == "" {
		problems.Addf(fleet.FieldLease, "Say until when: a duration such as 8h, or a time such as 2031-05-02 17:00 UTC.")
	}
	return until, problems
}

func (s *Server) extendLease(c echo.Context) error {
	rule, err := s.findRule(c, fleet.LeaseRule)
	if err != nil {
		return err
	}
	revision, _ := strconv.Atoi(c.FormValue("revision")) // no lease has the revision 0
	if err := s.Pilot.ExtendLease(c.Request().Context(), rule.ID, callerOf(c).Name, revision); err != nil {
		return s.refusedByRule(c, rule.Subject(), extendingLease, err)
	}
	return closeDialog(c, localPath(c.FormValue("back"), views.Path(rule.Target())))
}

// reviewLease reads the create form's lease.
func (s *Server) reviewLease(page *views.Create) {
	until, problems := s.leaseEnd(page.Draft)
	page.LeaseUntil, page.Problems = until, append(page.Problems, problems...)
}

// leaseEnd is that of something new. It is zero if the form has none, or has a problem with it.
func (s *Server) leaseEnd(draft form.Draft) (time.Time, fleet.Problems) {
	clock := s.clockOf(draft)
	until, problems := draft.LeaseEnd(clock, form.ShortestLease)
	if !until.IsZero() {
		problems = autopilot.CheckLeaseEnd(until, clock.Now, true)
	}
	if len(problems) > 0 {
		return time.Time{}, problems
	}
	return until, nil
}

// refillLease puts back, in the form that tries an action again, the lease that went with it.
func (s *Server) refillLease(c echo.Context, actionID string, draft form.Draft) error {
	action, err := s.findAction(c, actionID)
	if err != nil {
		return err
	}
	leases, err := s.Store.LeasesShown(c.Request().Context(), action.Target)
	for _, rule := range leases {
		inForceThen := !rule.Made.After(action.AcceptedAt) && (rule.InForce() || !rule.Finished.Before(action.AcceptedAt))
		if rule.Lease.Create == action.ID || action.Verb == fleet.Requeue && inForceThen {
			draft[fleet.FieldLease] = rule.Lease.UntilText()
		}
	}
	return err
}

// addLeases adds those on this incarnation and on the earlier ones of its timeline, or on what a create is about to make.
func (s *Server) addLeases(c echo.Context, d *views.Detail) error {
	leases, err := s.Store.LeasesShown(c.Request().Context(), d.Name)
	d.Leases = slices.DeleteFunc(slices.Clone(leases), func(rule *fleet.Rule) bool {
		key := rule.Lease.Resource
		if key == 0 {
			return !rule.InForce()
		}
		own := d.Entry != nil && d.Entry.Key == key
		return !own && !slices.ContainsFunc(d.Timeline, func(e fleet.Event) bool { return e.ResourceKey == key })
	})
	return err
}

type leaseJSON struct {
	ruleJSON
	Target   fleet.Name `json:"target"`
	Until    time.Time  `json:"until"`
	WarnTime *time.Time `json:"warnTime"`
}

func leaseAsJSON(r *fleet.Rule) leaseJSON {
	return leaseJSON{ruleAsJSON(r), r.Lease.Target, r.Lease.Until, orNull(r.Lease.Warned)}
}

func (s *Server) apiLease(c echo.Context) (*fleet.Rule, error) {
	body, err := decodeBody[struct{ Target, CreateTime, Until string }](c)
	if err != nil {
		return nil, err
	}
	entry, seen, err := s.findTarget(c, body.Target, body.CreateTime)
	if err != nil {
		return nil, err
	}
	return s.lease(c, entry, seen, form.Draft{fleet.FieldLease: body.Until}, 0)
}
