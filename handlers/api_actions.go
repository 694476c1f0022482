package handlers

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
)

type intentJSON struct {
	Verb       string          `json:"verb"`
	Target     string          `json:"target"`
	Spec       json.RawMessage `json:"spec"`
	Force      bool            `json:"force"`
	Nodes      []string        `json:"nodes"`
	CreateTime string          `json:"createTime"`
	Reason     string          `json:"reason"`
}

// actionJSON has no spec, as a spec holds metadata.
type actionJSON struct {
	ID         string       `json:"id"`
	Verb       fleet.Verb   `json:"verb"`
	Target     fleet.Name   `json:"target"`
	Actor      string       `json:"actor"`
	Rule       string       `json:"rule"`
	Reason     string       `json:"reason"`
	Status     fleet.Status `json:"status"`
	Error      *errorJSON   `json:"error"`
	Force      bool         `json:"force"`
	CreateTime *time.Time   `json:"createTime"`
	Operation  string       `json:"operation"`
	AcceptTime time.Time    `json:"acceptTime"`
	FinishTime *time.Time   `json:"finishTime"`
	Warnings   []string     `json:"warnings"`
}

func actionAsJSON(a *fleet.Action) actionJSON {
	return actionJSON{
		ID: a.ID, Verb: a.Verb, Target: a.Target, Actor: a.Actor, Rule: a.Rule, Reason: a.Reason, Status: a.Status, Error: errorAsJSON(a.Error), Force: a.Force,
		CreateTime: orNull(a.CreateTime), Operation: a.Operation, AcceptTime: a.AcceptedAt, FinishTime: orNull(a.FinishedAt),
		Warnings: append([]string{}, a.Warnings...),
	}
}

// decodeBody refuses unknown fields, so that a misspelt createTime cannot switch off its check.
func decodeBody[T any](c echo.Context) (value T, err error) {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		return value, fleet.Errorf(fleet.Invalid, "The body is not the JSON object that this route takes: %s.", text.JSONFault(err))
	}
	if decoder.More() {
		return value, fleet.Errorf(fleet.Invalid, "The body holds more than one JSON object.")
	}
	return value, nil
}

func (body intentJSON) intent() (intent fleet.Intent, err error) {
	intent.Verb, intent.Force, intent.Nodes = fleet.Verb(text.Keyword(body.Verb)), body.Force, body.Nodes
	intent.Reason, _ = shortText(body.Reason) // Submit checks the length
	if intent.Target, err = fleet.ParseName(body.Target); err != nil {
		return intent, err
	}
	if body.CreateTime != "" {
		if intent.CreateTime, err = text.ParseTime(body.CreateTime, nil); err != nil {
			return intent, err
		}
	}
	switch {
	case len(body.Spec) == 0, string(body.Spec) == "null":
		return intent, nil
	case intent.Target.Source() == fleet.ComputeSource:
		intent.Spec = body.Spec // Submit reads it
		return intent, nil
	}
	spec, err := tpuspec.Parse(body.Spec)
	intent.Spec = tpuspec.Raw(spec)
	return intent, err
}

func (s *Server) apiSubmit(c echo.Context) error {
	body, err := decodeBody[intentJSON](c)
	if err != nil {
		return err
	}
	intent, err := body.intent()
	if err != nil {
		return err
	}
	intent.Actor, intent.IdempotencyKey = callerOf(c).Name, strings.TrimSpace(c.Request().Header.Get("Idempotency-Key"))
	action, err := s.Actions.Submit(c.Request().Context(), intent)
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderLocation, "/api/v1/actions/"+action.ID)
	return c.JSON(http.StatusAccepted, actionAsJSON(action))
}

func (s *Server) apiAction(c echo.Context) error {
	action, err := s.findAction(c, param(c, "id"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, actionAsJSON(action))
}

func (s *Server) apiAbandon(c echo.Context) error {
	action, err := s.abandonInPath(c)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, actionAsJSON(action))
}

func (s *Server) apiActions(c echo.Context) error {
	ctx := c.Request().Context()
	limit, err := limitOf(c)
	if err != nil {
		return err
	}
	page := store.Page{Limit: limit + 1, Projects: callerOf(c).Projects}
	if cursor := c.QueryParam("cursor"); cursor != "" {
		if page.Before, err = strconv.ParseInt(cursor, 10, 64); err != nil {
			return badCursor()
		}
	}
	found, err := s.Store.Actions(ctx, page)
	if err != nil {
		return err
	}
	reply := listJSON[actionJSON]{Items: []actionJSON{}}
	if reply.Total, err = s.Store.CountActions(ctx, page.Projects); err != nil {
		return err
	}
	if len(found) > limit {
		found, reply.Next = found[:limit], strconv.FormatInt(found[limit-1].Key, 10)
	}
	for _, action := range found {
		reply.Items = append(reply.Items, actionAsJSON(action))
	}
	return c.JSON(http.StatusOK, reply)
}
