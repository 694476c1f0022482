package handlers

import (
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
)

type askJSON struct {
	ID         string          `json:"id"`
	Target     fleet.Name      `json:"target"`
	Status     fleet.AskStatus `json:"status"`
	Owner      string          `json:"owner"`
	Notified   bool            `json:"notified"`
	Askers     []askerJSON     `json:"askers"`
	AnsweredBy string          `json:"answeredBy"`
	Reason     string          `json:"reason"`
	Action     string          `json:"action"`
	Until      *time.Time      `json:"until"`
	CloseTime  *time.Time      `json:"closeTime"`
}

type askerJSON struct {
	Name      string    `json:"name"`
	Message   string    `json:"message"`
	Time      time.Time `json:"time"`
	Withdrawn bool      `json:"withdrawn"`
}

func askAsJSON(a *fleet.Ask) askJSON {
	reply := askJSON{
		ID: a.ID, Target: a.Target, Status: a.Status, Owner: a.Owner, Notified: a.Notified,
		AnsweredBy: a.Answer.By, Reason: a.Answer.Reason, Action: a.Answer.Action, Until: orNull(a.Answer.Until), CloseTime: orNull(a.Closed),
	}
	for _, asker := range a.Askers {
		reply.Askers = append(reply.Askers, askerJSON{asker.Name, asker.Message, asker.Time, !asker.Withdrawn.IsZero()})
	}
	return reply
}

func (s *Server) apiAsks(c echo.Context) error {
	snapshot, err := s.snapshot(c)
	if err != nil {
		return err
	}
	return sendPage(c, snapshot.Asks(s.Store.Now()), func(a *fleet.Ask) string { return a.Target.String() + " " + a.ID }, askAsJSON)
}

func (s *Server) apiAsk(c echo.Context) error {
	ask, err := s.findAsk(c)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, askAsJSON(ask))
}

func (s *Server) apiAskFor(c echo.Context) error {
	body, err := decodeBody[struct{ Target, CreateTime, Message string }](c)
	if err != nil {
		return err
	}
	aim, err := intentJSON{Target: body.Target, CreateTime: body.CreateTime}.intent()
	if err != nil {
		return err
	}
	named, _, err := s.findAskable(c, aim.Target)
	if err != nil {
		return err
	}
	message, fault := askMessage(body.Message)
	if fault != "" {
		return fleet.Errorf(fleet.Invalid, "message: %s", fault)
	}
	ask, added, err := s.askFor(c, named, aim.CreateTime, message, strings.TrimSpace(c.Request().Header.Get("Idempotency-Key")))
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderLocation, "/api/v1/asks/"+ask.ID)
	if !added {
		return c.JSON(http.StatusOK, askAsJSON(ask))
	}
	return c.JSON(http.StatusCreated, askAsJSON(ask))
}

func (s *Server) apiWithdrawAsk(c echo.Context) error {
	if err := s.withdrawAskInPath(c); err != nil {
		return err
	}
	return s.apiAsk(c)
}

type answerJSON struct{ Answer, Reason, Until string }

func (s *Server) apiAnswer(c echo.Context) error {
	ask, entry, err := s.findAskToAnswer(c)
	if err != nil {
		return err
	}
	body, err := decodeBody[answerJSON](c)
	if err != nil {
		return err
	}
	switch answer := text.Keyword(body.Answer); {
	case answer != "lease" && body.Until != "":
		err = fleet.Errorf(fleet.Invalid, "Only the answer lease takes until.")
	case answer == "release":
		err = s.answerRelease(c, ask, entry, body)
	case answer == "keep":
		err = s.answerKeep(c, ask, body)
	case answer == "lease":
		err = s.answerLease(c, ask, entry, body)
	default:
		err = fleet.Errorf(fleet.Invalid, "answer is release, keep or lease, not %q.", body.Answer)
	}
	if err != nil {
		return err
	}
	return s.apiAsk(c)
}

func (s *Server) answerKeep(c echo.Context, ask *fleet.Ask, body answerJSON) error {
	reason, fault := keepReason(body.Reason)
	if fault != "" {
		return fleet.Errorf(fleet.Invalid, "reason: %s", fault)
	}
	return s.Store.KeepAsked(c.Request().Context(), ask.ID, callerOf(c).Name, reason)
}

// answerRelease files an ordinary delete, which the store then counts as the answer.
func (s *Server) answerRelease(c echo.Context, ask *fleet.Ask, e *fleet.Entry, body answerJSON) error {
	who := callerOf(c).Name
	switch {
	case ask.Answer.Action != "" && ask.Answer.By == who:
		return nil // the same answer again
	case !ask.IsOpen():
		return ask.NotOpen()
	case e.Key != ask.Resource:
		return fleet.Replaced(e.Name)
	}
	intent := fleet.Intent{Verb: fleet.Delete, Target: e.Name, CreateTime: e.CreateTime, Force: e.Name.Collection != fleet.Nodes, Actor: who}
	intent.Reason, _ = shortText(body.Reason) // Submit checks the length
	_, err := s.Actions.Submit(c.Request().Context(), intent)
	return err
}

// answerLease sets an ordinary lease, which the store then counts as the answer.
func (s *Server) answerLease(c echo.Context, ask *fleet.Ask, e *fleet.Entry, body answerJSON) error {
	switch {
	case body.Reason != "":
		return fleet.Errorf(fleet.Invalid, "The answer lease takes no reason.")
	case !ask.IsOpen():
		return ask.NotOpen()
	case e.Key != ask.Resource:
		return fleet.Replaced(e.Name)
	}
	_, err := s.lease(c, e, e.CreateTime, form.Draft{fleet.FieldLease: body.Until}, 0)
	return err
}
