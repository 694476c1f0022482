package handlers

import (
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/store"
	"tpuboard/views"
)

// fleetItemJSON has the same fields for every source.
type fleetItemJSON struct {
	resourceJSON
	Source    fleet.Source    `json:"source"`
	Kind      string          `json:"kind"`
	Phase     string          `json:"phase"`
	Cause     fleet.Cause     `json:"cause"`
	RunsIn    string          `json:"runsIn"`
	ManagedBy string          `json:"managedBy"`
	Cluster   string          `json:"cluster"`
	Pool      string          `json:"pool"`
	Creator   string          `json:"creator"`
	Race      string          `json:"race"` // the id of the race in force that it is an option of
	Addresses []fleet.Address `json:"addresses"`
	Error     *errorJSON      `json:"error"`
	// WaitReason is what Google last said of something that still waits. It is no failure.
	WaitReason *errorJSON `json:"waitReason"`
	// Use is null when it is not known.
	Use *useJSON `json:"use"`
}

type useJSON struct {
	Percent   float64    `json:"percent"`
	IdleSince *time.Time `json:"idleSince"`
	AsOf      time.Time  `json:"asOf"`
}

// kindOf is the singular of the collection's section.
func kindOf(name fleet.Name) string { return strings.TrimSuffix(views.Section(name.Collection), "s") }

func (s *Server) fleetItem(e *fleet.Entry, feeds fleet.Feeds) fleetItemJSON {
	item := fleetItemJSON{
		resourceJSON: s.resourceAsJSON(e, feeds), Source: e.Name.Source(), Kind: kindOf(e.Name), Phase: e.PublicPhase(), Cause: e.State.Cause,
		RunsIn: e.ShownZone(), ManagedBy: e.Manager.Service, Cluster: e.Manager.Cluster, Pool: e.Manager.Pool,
		Addresses: e.Addresses(), Error: errorAsJSON(e.Request.Failure), WaitReason: errorAsJSON(e.Request.WaitReason),
	}
	item.Use = useAsJSON(e, s.Store.Now())
	if e.Race != nil {
		item.Race = e.Race.Rule.ID
	}
	if e.EmptyPool() {
		item.Chips, item.Workers = new(0), new(0)
	}
	return item
}

func (s *Server) apiFleet(c echo.Context) error {
	found, err := s.matching(c, query.Fleet)
	if err != nil {
		return err
	}
	entries, next, err := pageOf(c, found.entries, store.ListKey)
	if err != nil {
		return err
	}
	creators, err := s.Store.Creators(c.Request().Context(), entries)
	if err != nil {
		return err
	}
	reply := listJSON[fleetItemJSON]{Items: []fleetItemJSON{}, Total: found.total, Next: next}
	for _, e := range entries {
		item := s.fleetItem(e, found.feeds)
		item.Creator = creators[e.Key]
		reply.Items = append(reply.Items, item)
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *Server) apiFleetItem(c echo.Context) error {
	name := nameInPath(c)
	name.Collection = fleet.Collection(param(c, "collection"))
	if name.Source() == "" {
		return fleet.Errorf(fleet.NotFound, "A collection is one of %v, not %q.", fleet.Collections(), name.Collection)
	}
	hold, err := askedHold(c)
	if err != nil {
		return err
	}
	var f follower
	var p progress
	err = s.holdUntil(c, hold, func() (done bool, err error) {
		if f, err = s.follower(c); err != nil || hold == 0 {
			return true, err
		}
		p, err = f.resource(name)
		return p.status != isPending, err
	})
	if err != nil {
		return err
	}
	e := f.fleet.Find(name)
	if e == nil && p.status == isPending {
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
		return fleet.Errorf(fleet.NotFound, "%s Call again.", p.detail)
	}
	if e == nil {
		return fleet.Errorf(fleet.NotFound, "There is no %s named %s in %s, %s.", name.Collection.Noun(), name.ID, name.Project, name.Zone)
	}
	item, err := s.wholeFleetItem(c, e, f.fleet.Feeds)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, item)
}

// wholeFleetItem is fleetItem with its creator, which a list reads for a page at a time.
func (s *Server) wholeFleetItem(c echo.Context, e *fleet.Entry, feeds fleet.Feeds) (fleetItemJSON, error) {
	creators, err := s.Store.Creators(c.Request().Context(), []*fleet.Entry{e})
	item := s.fleetItem(e, feeds)
	item.Creator = creators[e.Key]
	return item, err
}
