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
	Health         string        `json:"health"`
	QueuedResource string        `json:"queuedResource"`
	Symptoms       []symptomJSON `json:"symptoms"`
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

// matching applies the query's filter to the live fleet, and to history too if it asks for that.
func (s *Server) matching(c echo.Context, collection fleet.Collection) ([]*fleet.Entry, fleet.Feeds, error) {
	ctx := c.Request().Context()
	filter, err := query.ParseFilter(c.QueryParams(), callerOf(c).Name)
	if err != nil {
		return nil, fleet.Feeds{}, err
	}
	withDeleted, err := strconv.ParseBool(cmp.Or(strings.TrimSpace(c.QueryParam("deleted")), "false"))
	if err != nil {
		return nil, fleet.Feeds{}, fleet.Errorf(fleet.Invalid, "deleted is true or false, not %q.", c.QueryParam("deleted"))
	}
	snapshot, err := s.snapshot(c)
	if err != nil {
		return nil, fleet.Feeds{}, err
	}
	entries := snapshot.Table(collection, filter, "", s.Store.Now())
	if withDeleted {
		deleted, err := s.Store.Deleted(ctx, collection)
		if err != nil {
			return nil, fleet.Feeds{}, err
		}
		deleted = slices.DeleteFunc(deleted, func(e *fleet.Entry) bool { return !callerOf(c).Sees(e.Name.Project) })
		entries = append(entries, filter.Select(deleted, snapshot.Feeds, s.Store.Now())...)
	}
	return entries, snapshot.Feeds, nil
}

func (s *Server) apiRequests(c echo.Context) error {
	entries, feeds, err := s.matching(c, fleet.Requests)
	if err != nil {
		return err
	}
	return sendPage(c, entries, entryKey, func(e *fleet.Entry) requestJSON {
		item := requestJSON{resourceJSON: s.resourceAsJSON(e, feeds), Slices: e.Shape.Slices, Nodes: []string{}, Error: errorAsJSON(e.Request.Failure)}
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
	entries, feeds, err := s.matching(c, fleet.Nodes)
	if err != nil {
		return err
	}
	return sendPage(c, entries, entryKey, func(e *fleet.Entry) nodeJSON {
		item := nodeJSON{resourceJSON: s.resourceAsJSON(e, feeds), Health: e.Node.Health, QueuedResource: e.PartOf.ID, Symptoms: []symptomJSON{}}
		for _, symptom := range e.Node.Symptoms {
			item.Symptoms = append(item.Symptoms, symptomJSON{symptom.Type, symptom.Worker, symptom.Details, text.GoogleTime(symptom.Time)})
		}
		return item
	})
}

type sourceJSON struct {
	Project     string     `json:"project"`
	LastSuccess *time.Time `json:"lastSuccess"`
	Unreachable []string   `json:"unreachable"`
	Error       *errorJSON `json:"error"`
	Stale       bool       `json:"stale"`
}

func (s *Server) apiSources(c echo.Context) error {
	byProject := func(status fleet.ProjectStatus) string { return "projects/" + status.Project }
	return sendPage(c, s.feeds(c).Only(fleet.TPUSource).Status(s.Store.Now()), byProject, func(status fleet.ProjectStatus) sourceJSON {
		item := sourceJSON{status.Project, orNull(status.LastSuccess), []string{}, errorAsJSON(status.Error), status.Stale}
		for _, feed := range status.StaleZones {
			item.Unreachable = append(item.Unreachable, feed.Zone)
		}
		return item
	})
}
