package store

import (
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
	prefixes := []string{}
	for _, project := range projects {
		if len(s.opts.Scope.Zones) == 0 {
			prefixes = append(prefixes, fleet.Location(project, ""))
			continue
		}
		for _, zone := range append([]string{fleet.AllZones}, s.opts.Scope.Zones...) {
			prefixes = append(prefixes, fleet.Location(project, zone)+"/")
		}
	}
	return asJSON(&prefixes)
}
