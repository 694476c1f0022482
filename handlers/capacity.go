package handlers

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// ledger covers some of the caller's projects.
func (s *Server) ledger(c echo.Context, projects ...string) (capacity.Ledger, error) {
	snapshot, err := s.snapshot(c)
	if err != nil {
		return capacity.Ledger{}, err
	}
	limits, err := capacity.LoadLimits(c.Request().Context(), s.Store, projects)
	return capacity.NewLedger(snapshot.Within(projects), limits, s.Store.Scope(), s.Store.Now()), err
}

func (s *Server) ledgerPage(c echo.Context) (templ.Component, error) {
	ledger, err := s.ledger(c, askedProjects(c)...)
	if err != nil {
		return nil, err
	}
	page := views.Ledger{Ledger: ledger, Projects: askedProjects(c), Open: c.QueryParam("open"), OpenPart: c.QueryParam("part")}
	for _, project := range page.Projects {
		catalogues, err := s.Store.Catalogues(c.Request().Context(), project)
		if err != nil {
			return nil, err
		}
		for _, catalogue := range catalogues {
			for _, reservation := range catalogue.Reservations {
				page.Reservations = append(page.Reservations, views.Reservation{Reservation: reservation, Project: project, Zone: catalogue.Zone, ReadAt: catalogue.ReservationsReadAt})
			}
		}
	}
	return views.LedgerPage(page), nil
}

func (s *Server) waitsPage(c echo.Context) (templ.Component, error) {
	experiences, err := s.advisor.Experiences(c.Request().Context(), askedProjects(c))
	return views.WaitsPage(experiences.Sorted()), err
}

// reclaim previews a bulk delete of dead requests. It leaves out, saying why, any that is stale, is kept alive or still has a node.
func (s *Server) reclaim(c echo.Context) error {
	ledger, err := s.ledger(c, askedProjects(c)...)
	if err != nil {
		return err
	}
	bulk := views.Bulk{Verb: fleet.Delete, Batch: uuid.NewString(), Back: localPath(c.QueryParam("back"), "/capacity"), Reclaim: true}
	var picks []string
	for _, line := range ledger.Lines {
		if !asks(c, "zone", line.Zone) || !asks(c, "family", line.Family) || !asks(c, "pool", string(line.Pool)) {
			continue
		}
		for _, dead := range deadIn(c, line) {
			switch {
			case line.Stale:
				bulk.Skip(dead.Name, "Its zone is stale, so what it is doing now is not known.")
			case dead.KeptAlive:
				bulk.Skip(dead.Name, "It is kept alive, so it is about to be requeued.")
			case dead.HoldsHardware():
				bulk.Skip(dead.Name, fleet.StillHasNodes(len(dead.WorkingNodes())).Message)
			case len(picks) == fleet.MaxBulk:
				bulk.Skip(dead.Name, "This round is full. Reclaim again afterwards.")
			default:
				picks = append(picks, views.Pick(dead))
			}
		}
	}
	return s.renderBulk(c, http.StatusOK, bulk, picks)
}

// deadIn adds the reserved requests that are charged to a line only when one pool is asked for, as each has a line of its own too.
func deadIn(c echo.Context, line capacity.Line) []*fleet.Entry {
	if c.QueryParam("reserved") != "" && !asks(c, "pool", string(fleet.ReservedPool)) {
		return line.Reclaimable().Entries
	}
	return line.Dead.Entries
}

// asks reports whether the query lets a value through: it names that value, or none.
func asks(c echo.Context, key, value string) bool {
	asked := fleet.Keyword(c.QueryParam(key))
	return asked == "" || asked == fleet.Keyword(value)
}

func askedProjects(c echo.Context) []string {
	return slices.DeleteFunc(slices.Clone(callerOf(c).Projects), func(project string) bool { return !asks(c, "project", project) })
}

type capacityJSON struct {
	Project  string     `json:"project"`
	Zone     string     `json:"zone"`
	Family   string     `json:"family"`
	Pool     fleet.Pool `json:"pool"`
	Running  *int       `json:"running"`
	Waiting  *int       `json:"waiting"`
	Dead     *int       `json:"dead"`
	Other    *int       `json:"other"`
	Reserved *int       `json:"reserved"`
	Limit    *int       `json:"limit"`
	Stale    bool       `json:"stale"`
}

func (s *Server) apiCapacity(c echo.Context) error {
	ledger, err := s.ledger(c, askedProjects(c)...)
	if err != nil {
		return err
	}
	lines := slices.DeleteFunc(ledger.Lines, func(line capacity.Line) bool { return !asks(c, "zone", line.Zone) })
	return sendPage(c, lines, func(line capacity.Line) string { return "projects/" + line.String() }, func(line capacity.Line) capacityJSON {
		item := capacityJSON{Project: line.Project, Zone: line.Zone, Family: line.Family, Pool: line.Pool, Stale: line.Stale}
		if !line.Unsized {
			item.Running, item.Waiting, item.Dead, item.Other = &line.Running.Cores, &line.Waiting.Cores, &line.Dead.Cores, &line.Other.Cores
			item.Reserved = &line.Reserved.Cores
		}
		if line.Limit.Known {
			item.Limit = &line.Limit.Value
		}
		return item
	})
}

// advise compares the zones that offer the draft's type, and warns of what may stop it or be billed.
func (s *Server) advise(c echo.Context, page *views.Create) error {
	target, shape, tier := page.Draft.Target(), fleet.ShapeOf(page.Spec), fleet.TierOf(page.Spec, fleet.V2Alpha1)
	if !shape.Known() || !callerOf(c).Sees(target.Project) || page.Draft.Text(fleet.FieldTier) == "" {
		return nil
	}
	ledger, err := s.ledger(c, target.Project)
	if err != nil {
		return err
	}
	experiences, err := s.advisor.Experiences(c.Request().Context(), callerOf(c).Projects)
	policy := s.Store.Policy()
	prices := capacity.NewPrices(policy.Prices)
	for _, offer := range page.Zones {
		if slices.Contains(offer.Types, shape.Type) || offer.Zone == target.Zone {
			at := fleet.Name{Project: target.Project, Zone: offer.Zone}
			account := capacity.AccountOf(at, shape, tier).Charged(fleet.IsCalendar(page.Spec))
			choice := views.ZoneChoice{Experience: experiences[capacity.KindOf(offer.Zone, shape, tier)], Line: ledger.Line(account)}
			choice.USD, choice.Priced = prices.PerChipHour(offer.Zone, shape, tier)
			page.Choices = append(page.Choices, choice)
		}
	}
	if fleet.ValidZone(target.Zone) {
		page.USD, page.Priced = prices.PerChipHour(target.Zone, shape, tier)
		page.Advice = ledger.Warnings(target, page.Spec, policy.Allowances)
	}
	if page.Race != nil && page.Problems.Of(fleet.FieldRaceZones) == "" {
		for _, target.Zone = range page.Race.Zones[1:] {
			offers := func(offer views.ZoneOffer) bool {
				return offer.Zone == target.Zone && slices.Contains(offer.Types, shape.Type)
			}
			if len(page.Zones) > 0 && !slices.ContainsFunc(page.Zones, offers) {
				page.Advice = append(page.Advice, capacity.Warning{Message: "Google does not list " + shape.Type + " in " + target.Zone + " for this project."})
			}
			for _, warning := range ledger.Warnings(target, page.Spec, policy.Allowances) {
				warning.Message = target.Zone + ": " + warning.Message
				page.Advice = append(page.Advice, warning)
			}
		}
	}
	return err
}

// standingInQueue is nil for a request that is not waiting to be granted.
func (s *Server) standingInQueue(c echo.Context, e *fleet.Entry) (*views.Queueing, error) {
	if e.Name.IsNode() || e.Deleted() || !e.State.Queued() {
		return nil, nil
	}
	ledger, err := s.ledger(c, e.Name.Project)
	if err != nil {
		return nil, err
	}
	experiences, err := s.advisor.Experiences(c.Request().Context(), callerOf(c).Projects)
	return &views.Queueing{
		Waited: max(s.Store.Now().Sub(capacity.WaitBegan(e.Resource)), 0),
		Curve:  experiences[capacity.KindOf(e.Name.Zone, e.Shape, e.Tier)].Wait,
		Line:   ledger.Line(capacity.AccountOf(e.Name, e.Shape, e.Tier).Charged(e.Calendar)),
	}, err
}
