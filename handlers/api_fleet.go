package handlers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/store"
)

type resourceJSON struct {
	Name            fleet.Name        `json:"name"`
	Project         string            `json:"project"`
	Zone            string            `json:"zone"`
	ID              string            `json:"id"`
	State           string            `json:"state"`
	Tier            fleet.Tier        `json:"tier"`
	AcceleratorType string            `json:"acceleratorType"`
	Chips           *int              `json:"chips"`
	Workers         *int              `json:"workers"`
	Owner           string            `json:"owner"`
	Note            string            `json:"note"`
	Protected       bool              `json:"protected"`
	Labels          map[string]string `json:"labels"`
	CreateTime      time.Time         `json:"createTime"`
	DeleteTime      *time.Time        `json:"deleteTime"`
	Stale           bool              `json:"stale"`
}

type requestJSON struct {
	resourceJSON
	Slices    int             `json:"slices"`
	Nodes     []string        `json:"nodes"`
	Error     *errorJSON      `json:"error"`
	Shortfall fleet.Shortfall `json:"shortfall"`
}

type nodeJSON struct {
	resourceJSON
	Health         string          `json:"health"`
	QueuedResource string          `json:"queuedResource"`
	Symptoms       []symptomJSON   `json:"symptoms"`
	Addresses      []fleet.Address `json:"addresses"`
}

type symptomJSON struct {
	Type    string `json:"type"`
	Worker  string `json:"worker"`
	Details string `json:"details"`
	Time    string `json:"time"`
}

// orNull turns a zero, which here means unknown or none, into JSON's null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func (s *Server) resourceAsJSON(e *fleet.Entry, feeds fleet.Feeds) resourceJSON {
	labels := map[string]string{}
	maps.Copy(labels, e.Labels)
	return resourceJSON{
		Name: e.Name, Project: e.Name.Project, Zone: e.Name.Zone, ID: e.Name.ID, State: e.State.Word, Tier: e.EffectiveTier(),
		AcceleratorType: e.Shape.Type, Chips: orNull(e.Shape.Chips), Workers: orNull(e.Shape.Workers), Owner: e.Owner(), Labels: labels,
		Note: e.Lineage.Note, Protected: e.Lineage.Protected,
		CreateTime: e.CreateTime, DeleteTime: orNull(e.DeletedAt), Stale: !e.Deleted() && feeds.Stale(e.Name, s.Store.Now()),
	}
}

// matches are the live entries that a list's filter picks, and the deleted ones that may be on its page.
type matches struct {
	entries []*fleet.Entry
	total   int
	feeds   fleet.Feeds
}

// matching applies the query's filter to the live fleet, and to history too if it asks for that.
func (s *Server) matching(c echo.Context, collection fleet.Collection) (matches, error) {
	filter, err := query.ParseFilter(c.QueryParams(), callerOf(c).Name)
	if err != nil {
		return matches{}, err
	}
	withDeleted, err := strconv.ParseBool(cmp.Or(strings.TrimSpace(c.QueryParam("deleted")), "false"))
	if err != nil {
		return matches{}, fleet.Errorf(fleet.Invalid, "deleted is true or false, not %q.", c.QueryParam("deleted"))
	}
	snapshot, err := s.snapshot(c)
	if err != nil {
		return matches{}, err
	}
	live := snapshot.Table(collection, filter, "", s.Store.Now())
	if !withDeleted {
		return matches{live, len(live), snapshot.Feeds}, nil
	}
	limit, after, err := askedPage(c)
	if err != nil {
		return matches{}, err
	}
	deleted, total, err := s.Store.Deleted(c.Request().Context(),
		store.DeletedPage{Collection: collection, Projects: callerOf(c).Projects, Filter: filter, After: after, Limit: limit + 1})
	return matches{slices.Concat(live, deleted), len(live) + total, snapshot.Feeds}, err
}

func (s *Server) apiRequests(c echo.Context) error {
	found, err := s.matching(c, fleet.Requests)
	if err != nil {
		return err
	}
	return sendPageOf(c, found.entries, found.total, store.ListKey, func(e *fleet.Entry) requestJSON {
		item := requestJSON{resourceJSON: s.resourceAsJSON(e, found.feeds), Slices: e.Shape.Slices, Nodes: []string{}, Error: errorAsJSON(e.Request.Failure)}
		if e.LacksNodes() {
			item.Shortfall = e.Shortfall
		}
		for _, node := range e.Nodes {
			item.Nodes = append(item.Nodes, node.Name.ID)
		}
		return item
	})
}

func (s *Server) apiNodes(c echo.Context) error {
	found, err := s.matching(c, fleet.Nodes)
	if err != nil {
		return err
	}
	return sendPageOf(c, found.entries, found.total, store.ListKey, func(e *fleet.Entry) nodeJSON {
		item := nodeJSON{resourceJSON: s.resourceAsJSON(e, found.feeds), Health: e.Node.Health, QueuedResource: e.PartOf.ID, Symptoms: []symptomJSON{}, Addresses: e.Addresses()}
		for _, symptom := range e.Node.Symptoms {
			item.Symptoms = append(item.Symptoms, symptomJSON{symptom.Type, symptom.Worker, symptom.Details, text.GoogleTime(symptom.Time)})
		}
		return item
	})
}
