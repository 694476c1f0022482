package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

const (
	asking      = "Ask for it back"
	answering   = "Answer an ask"
	withdrawing = "Withdraw an ask"
	// maxAskKey is the most bytes in an ask's idempotency key.
	maxAskKey = 200
)

func (s *Server) askRoutes() {
	e, viewer, researcher := s.echo, s.require(access.Viewer), s.require(access.Researcher)
	for _, path := range resourcePaths() {
		e.GET(path+"/ask", s.askForm, researcher)
		e.POST(path+"/ask", s.ask, researcher)
	}
	e.GET("/asks/:id/keep", s.keepForm, researcher)
	e.POST("/asks/:id/keep", s.keep, researcher)
	e.POST("/asks/:id/withdraw", s.withdrawAsk, researcher)
	e.POST("/asks/dismiss", s.dismissAnswers, viewer)

	e.GET("/api/v1/asks", s.apiAsks, viewer)
	e.POST("/api/v1/asks", s.apiAskFor, researcher)
	e.GET("/api/v1/asks/:id", s.apiAsk, viewer)
	e.DELETE("/api/v1/asks/:id", s.apiWithdrawAsk, researcher)
	e.POST("/api/v1/asks/:id/answer", s.apiAnswer, researcher)
}

// findAskable finds what an ask for a name is about. For a member that is its parent, as only the whole can be given back.
func (s *Server) findAskable(c echo.Context, name fleet.Name) (named, whole *fleet.Entry, err error) {
	if named, err = s.findEntry(c, name); err != nil {
		return nil, nil, err
	}
	if lack := callerOf(c).CheckRole(access.Researcher, name.Project); lack != nil {
		return nil, nil, s.refuse(c, name.String(), asking, lack)
	}
	return named, cmp.Or(named.Parent, named), nil
}

// askFor takes the createTime of the incarnation that the person saw, or zero for the present one.
func (s *Server) askFor(c echo.Context, named *fleet.Entry, seen time.Time, message, key string) (*fleet.Ask, bool, error) {
	if !seen.IsZero() && !seen.Equal(named.CreateTime) {
		return nil, false, fleet.Replaced(named.Name)
	}
	if len(key) > maxAskKey {
		return nil, false, fleet.Errorf(fleet.Invalid, "An idempotency key has up to %d characters.", maxAskKey)
	}
	return s.Store.AskFor(c.Request().Context(), cmp.Or(named.Parent, named).Resource, fleet.Asker{Name: callerOf(c).Name, Message: message, Key: key})
}

func askMessage(typed string) (message, fault string) {
	if message, fault = shortText(typed); message == "" {
		fault = "Write a message: say what you need it for."
	}
	return message, fault
}

func keepReason(typed string) (reason, fault string) {
	if reason, fault = shortText(typed); reason == "" {
		fault = "Give a reason for keeping it, for those who asked."
	}
	return reason, fault
}

func (s *Server) askQuestion(c echo.Context) (views.AskQuestion, error) {
	named, whole, err := s.findAskable(c, nameInPath(c))
	if err != nil {
		return views.AskQuestion{}, err
	}
	return views.AskQuestion{Named: named, Entry: whole, Owner: s.Store.WhoIsAsked(whole), Back: localPath(c.FormValue("back"), views.Path(whole.Name))}, nil
}

func (s *Server) askForm(c echo.Context) error {
	question, err := s.askQuestion(c)
	if err != nil {
		return err
	}
	question.Key, question.Seen = uuid.NewString(), question.Named.CreateTime
	if question.Refusal, err = s.askRefusal(c, question.Entry); err != nil {
		return err
	}
	return s.renderDialog(c, http.StatusOK, views.AskForm(question))
}

func (s *Server) askRefusal(c echo.Context, e *fleet.Entry) (*fleet.Error, error) {
	who := callerOf(c).Name
	if e.Ask.IsOpen() && e.Ask.IndexOf(who) >= 0 {
		return fleet.Errorf(fleet.WrongState, "You have asked for it, and there is no answer yet."), nil
	}
	snapshot, err := s.snapshot(c)
	if err != nil {
		return nil, err
	}
	return snapshot.AskRefusal(e, who, s.Store.Now()), nil
}

func (s *Server) ask(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	question, err := s.askQuestion(c)
	if err != nil {
		return err
	}
	question.Key, question.Seen = values.Get("key"), text.ReadTime(values.Get("create_time"))
	if question.Message, question.Fault = askMessage(values.Get("message")); question.Fault != "" {
		return s.renderDialog(c, http.StatusUnprocessableEntity, views.AskForm(question))
	}
	_, _, err = s.askFor(c, question.Named, question.Seen, question.Message, question.Key)
	if refusal, refused := fleet.AsRefusal(err); refused {
		question.Refusal = refusal
		return s.renderDialog(c, statusOf(refusal.Kind), views.AskForm(question))
	} else if err != nil {
		return err
	}
	return closeDialog(c, question.Back)
}

func (s *Server) findAsk(c echo.Context) (*fleet.Ask, error) {
	ask, err := s.Store.Ask(c.Request().Context(), param(c, "id"))
	if errors.Is(err, store.ErrNotFound) || err == nil && s.hides(c, ask.Target) {
		return nil, fleet.Errorf(fleet.NotFound, "There is no such ask.")
	}
	return ask, err
}

// findAskToAnswer refuses all but the present owner and admins.
func (s *Server) findAskToAnswer(c echo.Context) (*fleet.Ask, *fleet.Entry, error) {
	ask, err := s.findAsk(c)
	if err != nil {
		return nil, nil, err
	}
	entry, err := s.findEntry(c, ask.Target)
	if err != nil {
		return nil, nil, err
	}
	if barred := callerOf(c).CheckAccess(entry); barred != nil {
		return nil, nil, s.refuse(c, ask.Target.String(), answering, barred)
	}
	return ask, entry, nil
}

func (s *Server) keepQuestion(c echo.Context) (views.KeepQuestion, error) {
	ask, _, err := s.findAskToAnswer(c)
	return views.KeepQuestion{Ask: ask, Back: localPath(c.FormValue("back"), "/")}, err
}

func (s *Server) keepForm(c echo.Context) error {
	question, err := s.keepQuestion(c)
	if err != nil {
		return err
	}
	question.Refusal = question.Ask.NotOpen()
	return s.renderDialog(c, http.StatusOK, views.KeepForm(question))
}

func (s *Server) keep(c echo.Context) error {
	question, err := s.keepQuestion(c)
	if err != nil {
		return err
	}
	if question.Reason, question.Fault = keepReason(c.FormValue("reason")); question.Fault != "" {
		return s.renderDialog(c, http.StatusUnprocessableEntity, views.KeepForm(question))
	}
	err = s.Store.KeepAsked(c.Request().Context(), question.Ask.ID, callerOf(c).Name, question.Reason)
	if refusal, refused := fleet.AsRefusal(err); refused {
		question.Refusal = refusal
		return s.renderDialog(c, statusOf(refusal.Kind), views.KeepForm(question))
	} else if err != nil {
		return err
	}
	return closeDialog(c, question.Back)
}

func (s *Server) withdrawAskInPath(c echo.Context) error {
	ask, err := s.findAsk(c)
	if err != nil {
		return err
	}
	err = s.Store.WithdrawAsk(c.Request().Context(), ask.ID, callerOf(c).Name)
	if refusal, refused := fleet.AsRefusal(err); refused && refusal.Kind == fleet.Permission {
		return s.refuse(c, ask.Target.String(), withdrawing, refusal)
	}
	return err
}

func (s *Server) withdrawAsk(c echo.Context) error {
	if err := s.withdrawAskInPath(c); err != nil {
		return err
	}
	return closeDialog(c, localPath(c.FormValue("back"), "/"))
}

func (s *Server) dismissAnswers(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	if err := s.Store.DismissAnswers(c.Request().Context(), values["ask"], callerOf(c).Name); err != nil {
		return err
	}
	return closeDialog(c, localPath(values.Get("back"), "/"))
}
