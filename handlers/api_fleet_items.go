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
	Source    fleet.Source  `json:"source"`
	Kind      string        `json:"kind"`
	Phase     string        `json:"phase"`
	Cause     fleet.Cause   `json:"cause"`
	RunsIn    string        `json:"runsIn"`
	ManagedBy string        `json:"managedBy"`
	Cluster   string        `json:"cluster"`
	Pool      string        `json:"pool"`
	Creator   string        `json:"creator"`
	Race      string        `json:"race"` // the id of the race in force that it is an option of
	Addresses []addressJSON `json:"addresses"`
	Error     *errorJSON    `json:"error"`
	// WaitReason is what Google last said of something that still waits. It is no failure.
	WaitReason *errorJSON `json:"waitReason"`
	// Use is null when it is not known.
	Use *useJSON `json:"use"`
}

type addressJSON struct {
	Node     string `json:"node"`
	Worker   int    `json:"worker"`
	Internal string `json:"internal"`
	External string `json:"external"`
}

type useJSON struct {
	Percent   float64    `json:"percent"`
	IdleSince *time.Time `json:"idleSince"`
	AsOf      time.Time  `json:"asOf"`
}

// kindOf is the singular of the collection's section.
func kindOf(name fleet.Name) string { return strings.TrimSuffix(views.Section(name.Collection), "s") }

// addressesOf numbers workers within their node. A group's VMs are one slice, so they are numbered through it, in order of name.
func addressesOf(e *fleet.Entry) []addressJSON {
	addresses := []addressJSON{}
	for _, machine := range e.Members() {
		workers := machine.Node.Workers
		if len(workers) == 0 && e.InCompute() {
			workers = []fleet.Worker{{}} // so that the others keep their numbers
		}
		for i, worker := range workers {
			address := addressJSON{machine.Name.ID, i, worker.InternalIP, worker.ExternalIP}
			if e.InCompute() {
				address.Worker = len(addresses)
			}
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (s *Server) fleetItem(e *fleet.Entry, feeds fleet.Feeds) fleetItemJSON {
	item := fleetItemJSON{
		resourceJSON: s.resourceAsJSON(e, feeds), Source: e.Name.Source(), Kind: kindOf(e.Name), Phase: e.PublicPhase(), Cause: e.State.Cause,
		RunsIn: e.ShownZone(), ManagedBy: e.Manager.Service, Cluster: e.Manager.Cluster, Pool: e.Manager.Pool,
		Addresses: addressesOf(e), Error: errorAsJSON(e.Request.Failure), WaitReason: errorAsJSON(e.Request.WaitReason),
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
	snapshot, err := s.snapshot(c)
	if err != nil {
		return err
	}
	e := snapshot.Find(name)
	if e == nil {
		return fleet.Errorf(fleet.NotFound, "There is no %s named %s in %s, %s.", name.Collection.Noun(), name.ID, name.Project, name.Zone)
	}
	creators, err := s.Store.Creators(c.Request().Context(), []*fleet.Entry{e})
	if err != nil {
		return err
	}
	item := s.fleetItem(e, snapshot.Feeds)
	item.Creator = creators[e.Key]
	return c.JSON(http.StatusOK, item)
}
