package store

import (
	"database/sql"
	"fmt"
	"math"

	"tpuboard/internal/fleet"
)

// Page asks for the newest rows with a key below Before, in some projects. Zero starts at the newest of all.
type Page struct {
	Before   int64
	Limit    int
	Projects []string
}

func (p Page) before() int64 {
	if p.Before == 0 {
		return math.MaxInt64
	}
	return p.Before
}

// within is a condition on a column of full names. Its one parameter comes from prefixesOf.
func within(column string) string {
	return `EXISTS (SELECT 1 FROM json_each(?) WHERE instr(` + column + `, value) = 1)`
}

// prefixesOf lists how the names in the watched zones of some projects begin.
func (s *Store) prefixesOf(projects []string) jsonText[[]string] {
	prefixes, zones := []string{}, s.Scope().Zones
	for _, project := range projects {
		if len(zones) == 0 {
			prefixes = append(prefixes, fleet.Location(project, ""))
			continue
		}
		for _, zone := range append([]string{fleet.AllZones}, zones...) {
			prefixes = append(prefixes, fleet.Location(project, zone)+"/")
		}
	}
	return asJSON(&prefixes)
}

// inProjects is within for a query with named parameters, which come from projectArgs. It also takes a Location,
// and turns down another project's row at a fraction of the cost.
func inProjects(column string) string {
	return fmt.Sprintf(`(substr(%[1]s, 1, instr(%[1]s, '/locations/') + 10) IN (SELECT value FROM json_each(:projects))
		AND (:everyZone OR EXISTS (SELECT 1 FROM json_each(:prefixes) WHERE instr(%[1]s || '/', value) = 1)))`, column)
}

func (s *Store) projectArgs(projects []string) []any {
	locations := []string{}
	for _, project := range projects {
		locations = append(locations, fleet.Location(project, ""))
	}
	return []any{sql.Named("projects", asJSON(&locations)), sql.Named("everyZone", len(s.Scope().Zones) == 0), sql.Named("prefixes", s.prefixesOf(projects))}
}

// actionsWithin reads the actions of some projects from their stretches of an index. Its one parameter comes from prefixesOf.
const actionsWithin = `json_each(?) p CROSS JOIN actions a ON a.target >= p.value AND a.target < p.value || char(1114111)`
