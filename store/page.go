package store

import (
	"math"

	"tpuboard/internal/fleet"
)

// Page asks for the newest rows with a key below Before. Zero starts at the newest of all.
type Page struct {
	Before int64
	Limit  int
}

func (p Page) before() int64 {
	if p.Before == 0 {
		return math.MaxInt64
	}
	return p.Before
}

// inScope is a condition on a column of full names. Its one parameter is scopePrefixes.
func inScope(column string) string {
	return `EXISTS (SELECT 1 FROM json_each(?) WHERE instr(` + column + `, value) = 1)`
}

func (s *Store) scopePrefixes() jsonText[[]string] {
	prefixes := []string{}
	for _, project := range s.opts.Scope.Projects {
		if len(s.opts.Scope.Zones) == 0 {
			prefixes = append(prefixes, fleet.Location(project, ""))
		}
		for _, zone := range s.opts.Scope.Zones {
			prefixes = append(prefixes, fleet.Location(project, zone)+"/")
		}
	}
	return asJSON(&prefixes)
}
