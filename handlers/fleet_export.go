package handlers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// export writes every row of the filtered table, in its order.
func (s *Server) export(collection fleet.Collection) echo.HandlerFunc {
	return func(c echo.Context) error {
		list, entries, err := s.listWith((*query.Snapshot).Table, c, collection, c.QueryParams())
		if err != nil {
			return err
		}
		now, feeds := s.Store.Now(), list.Snapshot.Feeds
		subject, headings := collection.Noun()+"s", []string{
			"id", "project", "zone", "state", "in_state_since", "since_is_exact", "type", "slices", "chips", "workers", "tier", "owner",
			"health", "stale", "created", "request", "labels", "protected", "note",
		}
		if collection == query.Fleet {
			subject, headings = "fleet", append(headings, "source", "kind", "phase", "cause", "runs_in", "managed_by", "cluster", "pool")
			headings = append(headings, useHeadings()...)
		}
		var creators map[int64]string
		if collection == query.Fleet {
			headings = append(headings, "creator")
			if creators, err = s.Store.Creators(c.Request().Context(), entries); err != nil {
				return err
			}
		}
		out := s.startCSV(c, subject, append(headings, "internal_ips", "external_ips")...)
		for _, e := range entries {
			stale, health := feeds.Stale(e.Name, now), e.Health(now).Text
			if stale {
				health = ""
			}
			size := csvCount
			if e.EmptyPool() {
				size = strconv.Itoa
			}
			cells := []string{
				e.Name.ID, e.Name.Project, e.Name.Zone, e.State.Word, csvTime(e.StateSince), strconv.FormatBool(e.Witnessed), e.Shape.Type,
				size(e.Shape.Slices), size(e.Shape.Chips), size(e.Shape.Workers), string(e.EffectiveTier()), e.Owner(),
				health, strconv.FormatBool(stale), csvTime(e.CreateTime), e.PartOf.ID, labelsText(e.Labels), strconv.FormatBool(e.Lineage.Protected), e.Lineage.Note,
			}
			if collection == query.Fleet {
				cells = append(cells, string(e.Name.Source()), kindOf(e.Name), e.PublicPhase(), string(e.State.Cause), e.ShownZone(), e.Manager.Service, e.Manager.Cluster, e.Manager.Pool)
				cells = append(cells, useCells(e, now)...)
				cells = append(cells, creators[e.Key])
			}
			out.row(append(cells, addressCells(e)...)...)
		}
		return out.finish()
	}
}

// addressCells list the workers in order, separated by spaces. Where only some have an address, the others have "none".
func addressCells(e *fleet.Entry) []string {
	var internal, external []string
	for _, worker := range e.Addresses() {
		internal, external = append(internal, worker.Internal), append(external, worker.External)
	}
	cell := func(addresses []string) string {
		if cmp.Or(addresses...) == "" {
			return ""
		}
		for i, address := range addresses {
			addresses[i] = cmp.Or(address, "none")
		}
		return strings.Join(addresses, " ")
	}
	return []string{cell(internal), cell(external)}
}

func labelsText(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, " ")
}
