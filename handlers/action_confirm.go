package handlers

import (
	"errors"
	"net/http"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
	"tpuboard/views"
)

func (s *Server) question(c echo.Context) (views.Confirm, error) {
	name, verb := nameInPath(c), fleet.Verb(param(c, "verb"))
	if !verb.Known() || verb == fleet.Create {
		return views.Confirm{}, echo.ErrNotFound
	}
	entry, err := s.findEntry(c, name)
	question := views.Confirm{Verb: verb, Entry: entry, Back: localPath(c.FormValue("back"), views.Path(name))}
	if err != nil {
		return question, err
	}
	question.NeedsTypedID = endsRunningWork(verb, entry)
	question.OffersForce = verb == fleet.Delete && entry.HoldsHardware() && name.Collection != fleet.Nodes
	if verb != fleet.Requeue || name.RequeuedInPlace() || s.Actions.NeverRequeued(entry) != nil {
		return question, nil
	}
	original, err := s.Actions.Copy(c.Request().Context(), entry.Resource)
	question.Gaps = original.Gaps
	return question, err
}

func endsRunningWork(verb fleet.Verb, e *fleet.Entry) bool {
	if verb == fleet.Requeue {
		return e.LacksNodes()
	}
	return e.HoldsHardware() && verb != fleet.Start
}

// checkAnswers uses the current state, as hardware may have been granted while the dialog was open.
func checkAnswers(q *views.Confirm) (complete bool) {
	if q.NeedsTypedID && strings.TrimSpace(q.Typed) != q.Entry.Name.ID {
		q.TypedFault = "Type its id exactly, as it holds hardware."
	}
	if q.OffersForce && q.Entry.State.Stage == fleet.Up && !q.Force {
		q.ForceFault = "It is running, so Google deletes it only with force."
	}
	if q.OffersForce && q.Entry.Name.Source().DeletesWhatRuns() && !q.Force {
		q.ForceFault = "Work may be running on it, so deleting it takes force."
	}
	if q.Verb == fleet.Maintain && len(q.Nodes) == 0 {
		q.NodesFault = "Choose at least one " + q.Entry.Name.MachineNoun() + "."
	}
	return q.TypedFault+q.ForceFault+q.NodesFault+q.ReasonFault == "" && q.Terms == nil
}

func (s *Server) confirmForm(c echo.Context) error {
	question, err := s.question(c)
	if err != nil {
		return err
	}
	question.Key, question.Refusal = uuid.NewString(), s.refusal(c, question.Entry, question.Verb)
	if question.Refusal == nil {
		question.Refusal = s.limitRefusal(c, question.Entry, question.Verb)
	}
	// A single node is ticked in advance. With several, the person must choose.
	if nodes := question.Entry.Maintainable(); len(nodes) == 1 {
		question.Nodes = []string{nodes[0].Name.ID}
	}
	return s.renderDialog(c, http.StatusOK, views.ConfirmForm(question))
}

func (s *Server) confirm(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	question, err := s.question(c)
	if err != nil {
		return err
	}
	entry, seen := question.Entry, text.ReadTime(values.Get("create_time"))
	if !values.Has("create_time") {
		return fleet.Errorf(fleet.Invalid, "The form does not say which %s it was made for. Open it again.", entry.Name.ID)
	}
	if repeatsAction(c, entry, question.Verb, values) {
		return closeDialog(c, question.Back)
	}
	question.Key, question.Typed, question.Force, question.Nodes = values.Get("key"), values.Get("confirm"), values.Get("force") != "", values["node"]
	question.Reason, question.ReasonFault = shortText(values.Get("reason"))
	intent := fleet.Intent{
		Verb: question.Verb, Target: entry.Name, CreateTime: seen, Force: question.Force, Nodes: question.Nodes,
		Actor: callerOf(c).Name, Reason: question.Reason, IdempotencyKey: question.Key,
	}
	if question.Verb == fleet.Requeue {
		intent.Force = entry.LacksNodes() // checkAnswers then wants its id typed
	}
	// If the target was replaced, or the caller or Compute Engine rules it out, the answers do not matter: Submit refuses and records the attempt.
	if (seen.IsZero() || seen.Equal(entry.CreateTime)) && !s.ruledOut(c, entry, question.Verb) {
		if question.Verb == fleet.Requeue && entry.Name.IsRequest() && s.Actions.Refusal(entry, fleet.Requeue, intent.Force) == nil {
			if intent.Spec, question.Terms, err = s.requeueTerms(c, entry, form.Posted(values)); err != nil {
				return err
			}
		}
		if !checkAnswers(&question) {
			return s.renderDialog(c, http.StatusUnprocessableEntity, views.ConfirmForm(question))
		}
	}
	_, err = s.Actions.Submit(c.Request().Context(), intent)
	if refusal, refused := fleet.AsRefusal(err); refused {
		question.Refusal = refusal
		return s.renderDialog(c, statusOf(refusal.Kind), views.ConfirmForm(question))
	} else if err != nil {
		return err
	}
	return closeDialog(c, question.Back)
}

func (s *Server) ruledOut(c echo.Context, e *fleet.Entry, verb fleet.Verb) bool {
	return callerOf(c).Forbids(verb, e) != nil || e.Name.Source() == fleet.ComputeSource && s.Actions.Refusal(e, verb, true) != nil
}

// requeueTerms returns the spec with the posted corrections, or the inputs that still need correcting.
// It returns neither when the request's own spec is valid.
func (s *Server) requeueTerms(c echo.Context, request *fleet.Entry, posted form.Draft) (fleet.RawSpec, *views.Create, error) {
	ctx := c.Request().Context()
	copied, err := s.Actions.RequeueSpec(ctx, request, nil)
	problems, invalid := errors.AsType[fleet.Problems](err)
	if !invalid {
		return nil, nil, err
	}
	original, err := tpuspec.Read(copied.Spec)
	if err != nil {
		return nil, nil, err
	}
	draft, _ := form.Fill(request.Name, original, s.API)
	if _, answered := posted[fleet.FieldDeadline]; !answered {
		return nil, &views.Create{Draft: draft, Spec: original, Problems: problems}, nil
	}
	draft = draft.WithTerms(posted)
	corrected, problems := draft.Terms(original, s.clockOf(posted))
	if len(problems) == 0 {
		copied, err = s.Actions.RequeueSpec(ctx, request, tpuspec.Raw(corrected))
		problems, invalid = errors.AsType[fleet.Problems](err)
		if !invalid {
			return copied.Spec, nil, err
		}
	}
	return nil, &views.Create{Draft: draft, Spec: original, Problems: problems}, nil
}
