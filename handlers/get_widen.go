package handlers

import (
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
)

// widenedIn is the request that a form names, and that request as a form. The notes say what the copy lacks.
func (s *Server) widenedIn(c echo.Context, draft form.Draft) (*fleet.Entry, form.Draft, fleet.Problems, error) {
	name, given := paneName(fleet.Requests, draft[form.FieldWiden])
	if !given || name.Collection == fleet.Nodes {
		return nil, nil, nil, fleet.Errorf(fleet.Invalid, "That is not the name of a request. Choose Try more options in the details of one that waits.")
	}
	entry, err := s.findEntry(c, name)
	if err != nil {
		return nil, nil, nil, err
	}
	if barred := callerOf(c).CheckAccess(entry); barred != nil {
		return nil, nil, nil, barred
	}
	original, notes, err := s.copyDraft(c, entry)
	return entry, original, notes, err
}

// fillFromWidened starts a form from a waiting request. A question in the address is kept.
func (s *Server) fillFromWidened(c echo.Context, draft form.Draft, question url.Values) error {
	entry, original, _, err := s.widenedIn(c, draft)
	if err != nil {
		return err
	}
	draft[form.FieldWidenCreated], draft[fleet.FieldID] = text.GoogleTime(entry.CreateTime), entry.Name.ID
	draft[fleet.FieldStartup] = original[fleet.FieldStartup]
	if !original.Ticked(fleet.FieldExternalIPs) {
		draft[form.FieldInternalIPs] = "on"
	}
	if entry.Tier == fleet.FlexStart {
		draft[fleet.FieldRunTime] = original[fleet.FieldRunTime]
	}
	if len(question) == 0 && entry.Shape.Known() {
		question.Set("chips", strconv.Itoa(entry.Shape.Chips))
		question.Set("family", entry.Shape.Family)
	}
	return nil
}

// findWidened reads the request again at each review, so that its metadata never passes through the browser.
func (s *Server) findWidened(c echo.Context, o *order) error {
	if o.Draft[form.FieldWiden] == "" {
		return nil
	}
	entry, original, notes, err := s.widenedIn(c, o.Draft)
	if err != nil {
		return err
	}
	o.Widened, o.original = entry, original
	for _, note := range notes {
		o.warn(note.Message)
	}
	err = s.Pilot.CanWiden(c.Request().Context(), callerOf(c).Name, entry)
	if !entry.CreateTime.Equal(text.ReadTime(o.Draft[form.FieldWidenCreated])) {
		err = fleet.Replaced(entry.Name)
	}
	if refusal, refused := fleet.AsRefusal(err); refused {
		o.Problems.Addf(form.FieldWiden, "%s", refusal.Message)
		return nil
	}
	return err
}

// marketFor is the caller's market, without the option that a widened request already is.
func (s *Server) marketFor(c echo.Context, o *order) (capacity.Market, error) {
	market, err := s.market(c)
	if err != nil {
		return market, err
	}
	snapshot, err := s.Store.Snapshot(c.Request().Context())
	if err != nil {
		return market, err
	}
	o.Limit = snapshot.LimitUse(callerOf(c).Person)
	e, mayAsk := o.Widened, market.MayAsk
	if e == nil {
		return market, nil
	}
	market.WaitsIn = e.Name.Zone
	market.MayAsk = func(offer fleet.Offer) bool {
		same := offer.Place == e.Name.Place() && offer.Shape.Type == e.Shape.Type && offer.Tier == e.Tier
		return !same && mayAsk(offer)
	}
	if e.OwnedBy == callerOf(c).Name { // a race counts as its largest option, and not as their sum
		without := o.Limit
		without.Held = max(without.Held-e.Shape.Chips, 0)
		market.OverLimit = func(offer fleet.Offer) string {
			return without.Problems(offer.Project, offer.Shape, offer.Tier).Error()
		}
	}
	return market, nil
}
