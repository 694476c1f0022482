package handlers

import (
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/tpuspec"
)

// market is what the caller can ask for, in every project where they are at least a researcher.
func (s *Server) market(c echo.Context) (capacity.Market, error) {
	ctx, person := c.Request().Context(), callerOf(c)
	snapshot, err := s.Store.Snapshot(ctx)
	if err != nil {
		return capacity.Market{}, err
	}
	projects, limit := person.Where(access.Researcher), snapshot.LimitUse(person.Person)
	market := capacity.Market{
		Ledgers: map[fleet.Source]capacity.Ledger{}, Prices: capacity.NewPrices(s.Store.Policy()), Now: s.Store.Now(),
		MayAsk: func(o fleet.Offer) bool {
			needsAlpha := o.Source == fleet.TPUSource && s.API == tpuspec.V2 && tpuspec.TierNeedsAlpha(o.Tier)
			return !needsAlpha && limit.AllowsProject(o.Project) && limit.AllowsTier(o.Project, o.Tier)
		},
		MayDelete: func(e *fleet.Entry) bool { return s.mayDeleteUnforced(person, e) },
		OverLimit: func(o fleet.Offer) string { return limit.Problems(o.Project, o.Shape, o.Tier).Error() },
	}
	for _, source := range fleet.Sources() {
		shops, err := capacity.LoadShops(ctx, s.Store, source, projects)
		if err != nil {
			return market, err
		}
		market.Shops = append(market.Shops, shops...)
		if market.Ledgers[source], err = s.ledgerOf(c, source, projects...); err != nil {
			return market, err
		}
	}
	market.WaitStatsByKind, err = s.advisor.WaitStatsByKind(ctx, person.Projects)
	return market, err
}

type optionJSON struct {
	Project         string       `json:"project"`
	Zone            string       `json:"zone"`
	Source          fleet.Source `json:"source"`
	AcceleratorType string       `json:"acceleratorType"`
	Tier            fleet.Tier   `json:"tier"`
	Chips           int          `json:"chips"`
	Fit             capacity.Fit `json:"fit"`
	Free            *int         `json:"free"`
	Wait            *int         `json:"wait"`
	Lifetime        *int         `json:"lifetime"`
	USDPerHour      *float64     `json:"usdPerHour"`

	Why              string           `json:"why"`
	Reservation      string           `json:"reservation"`
	Reclaim          []string         `json:"reclaim"`
	WaitsSeen        int              `json:"waitsSeen"`
	WaitBorrowed     bool             `json:"waitBorrowed"`
	LifetimesSeen    int              `json:"lifetimesSeen"`
	LifetimeBorrowed bool             `json:"lifetimeBorrowed"`
	Billing          capacity.Billing `json:"billing"`
	Suggested        bool             `json:"suggested"`
	Kind             string           `json:"kind"`
	Collection       fleet.Collection `json:"collection"`
	Target           string           `json:"target"`
	Spec             fleet.RawSpec    `json:"spec"`
}

func (s *Server) apiOptions(c echo.Context) error {
	wish, problems := capacity.ParseWish(c.QueryParams())
	id := strings.TrimSpace(c.QueryParam("id"))
	if id != "" && !fleet.ValidID(id) {
		problems.Addf(fleet.FieldID, "%q is not an id. Lower-case letters, digits and - work in both sources.", id)
	}
	if len(problems) > 0 {
		return problems
	}
	market, err := s.market(c)
	if err != nil {
		return err
	}
	found := market.Options(wish)
	ranks := make([]int, len(found.All))
	for i := range ranks {
		ranks[i] = i
	}
	page, next, err := pageOf(c, ranks, func(rank int) string { return fmt.Sprintf("projects/%09d", rank) })
	if err != nil {
		return err
	}
	reply := struct {
		listJSON[optionJSON]
		Note string `json:"note"`
	}{listJSON[optionJSON]{Items: []optionJSON{}, Total: len(ranks), Next: next}, found.Note}
	for _, rank := range page {
		option := found.All[rank]
		reply.Items = append(reply.Items, optionOf(option, id, s.Store.Policy().UsualAccount(option.Project), form.Clock{Now: market.Now}))
	}
	return c.JSON(http.StatusOK, reply)
}

// optionOf leaves the id out of the spec, so that it serves under any name.
func optionOf(o capacity.Option, id, account string, clock form.Clock) optionJSON {
	draft := form.Blank("").ForOffer(o.Offer)
	draft[fleet.FieldAccount] = account
	target, spec, _ := draft.Build(clock) // a blank form has nothing that could be unreadable
	target.ID = id
	item := optionJSON{
		Project: o.Project, Zone: o.Zone, Source: o.Source, AcceleratorType: o.Shape.Type, Tier: o.Tier, Chips: o.Shape.Chips, Fit: o.Fit,
		Wait: medianSeconds(o.Wait), WaitsSeen: o.Wait.Seen, WaitBorrowed: o.Wait.Borrowed,
		Lifetime: medianSeconds(o.Lifetime), LifetimesSeen: o.Lifetime.Seen, LifetimeBorrowed: o.Lifetime.Borrowed,
		Why: o.Why, Reservation: o.Reservation.ID, Reclaim: []string{}, Billing: o.Billing, Suggested: o.Suggested,
		Kind: kindOf(target), Collection: target.Collection, Spec: spec,
	}
	if target.ID != "" {
		item.Target = target.String()
	}
	if o.FreeKnown {
		item.Free = &o.Free
	}
	if o.Billing != capacity.Unpriced {
		item.USDPerHour = new(math.Round(o.USDPerHour*1e4) / 1e4)
	}
	for _, ended := range o.Reclaim {
		item.Reclaim = append(item.Reclaim, ended.Name.String())
	}
	return item
}

func medianSeconds(t capacity.Typical) *int {
	if median, known := t.Median(); known {
		return new(int(math.Round(median.Seconds())))
	}
	return nil
}
