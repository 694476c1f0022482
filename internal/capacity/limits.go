// Package capacity answers what Google does not: where the quota went, how long a wait will be, and who used what.
package capacity

import (
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// Limits are one source's quotas and reservations in some projects. Configured limits override Google's.
type Limits struct {
	Source       fleet.Source
	Configured   []fleet.Limit
	Google       map[string]fleet.QuotaReading // by project
	Reservations []Reservation
}

type Reservation struct {
	fleet.Reservation
	Project, Zone string
	ReadAt        time.Time
}

func LoadLimits(ctx context.Context, db *store.Store, source fleet.Source, projects []string) (limits Limits, err error) {
	limits = Limits{Source: source, Google: map[string]fleet.QuotaReading{}}
	if source == fleet.TPUSource { // the config's quotas are in cores
		limits.Configured = db.Policy().Limits
	}
	for _, project := range projects {
		if limits.Google[project], err = db.Quota(ctx, source, project); err != nil {
			return limits, err
		}
	}
	if source == fleet.ComputeSource { // only there do they hold quota themselves
		limits.Reservations, err = LoadReservations(ctx, db, source, projects)
	}
	return limits, err
}

func LoadReservations(ctx context.Context, db *store.Store, source fleet.Source, projects []string) (all []Reservation, err error) {
	for _, project := range projects {
		catalogues, err := db.Catalogues(ctx, source, project)
		if err != nil {
			return nil, err
		}
		for _, catalogue := range catalogues {
			for _, reservation := range catalogue.Reservations {
				if db.Scope().Watches(fleet.Place{Source: source, Project: project, Zone: catalogue.Zone}) {
					all = append(all, Reservation{reservation, project, catalogue.Zone, catalogue.ReservationsReadAt})
				}
			}
		}
	}
	return all, nil
}

// OptionalLimit is a limit that may not be known. An unlimited one counts as not known: neither gives a figure.
type OptionalLimit struct {
	Value      int
	Known      bool
	Configured bool
}

// Of finds the limit that matches wanted in every field but Value.
func (l Limits) Of(wanted fleet.Limit) OptionalLimit {
	if values := matching(l.Configured, wanted); len(values) > 0 {
		return OptionalLimit{Value: values[len(values)-1], Known: true, Configured: true}
	}
	values := matching(l.Google[wanted.Project].Limits, wanted)
	for _, value := range values {
		// Two of Google's metrics that we take for the same one disagree, so we have misread one.
		if value < 0 || value != values[0] {
			return OptionalLimit{}
		}
	}
	if len(values) == 0 {
		return OptionalLimit{}
	}
	return OptionalLimit{Value: values[0], Known: true}
}

// matching returns the values of the most specific limits that apply. Naming the project counts for more than naming the place.
func matching(limits []fleet.Limit, wanted fleet.Limit) []int {
	var byRank [4][]int
	for _, limit := range limits {
		applies := (limit.Project == "" || limit.Project == wanted.Project) && (limit.Place == "" || limit.Place == wanted.Place)
		sameQuota := limit.Family == wanted.Family && limit.Pool == wanted.Pool && limit.Regional == wanted.Regional
		if applies && sameQuota {
			rank := specificity(limit.Project, limit.Place)
			byRank[rank] = append(byRank[rank], limit.Value)
		}
	}
	for _, values := range slices.Backward(byRank[:]) {
		if len(values) > 0 {
			return values
		}
	}
	return nil
}

// specificity ranks a config entry from 0 to 3, by what it names.
func specificity(project, place string) int {
	return 2*fleet.CountTrue(project != "") + fleet.CountTrue(place != "")
}
