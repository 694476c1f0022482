package access

import (
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Limit is what one person may ask for. The zero value limits nothing.
type Limit struct {
	// Chips caps those that they hold or wait for, if Capped is set.
	Chips    int
	Capped   bool
	Tiers    []fleet.Tier // empty: all
	Projects []string     // empty: all
	// AdminIn are the projects that the limit leaves alone, as the person is an admin there.
	AdminIn []string
}

// LimitEntry gives each person that it names a limit of their own.
type LimitEntry struct {
	Who []string // addresses, and domains that start with @
	Limit
}

// limitOf takes the entry that names the address, or else the one that names its domain.
func (p *Policy) limitOf(person Person) Limit {
	if len(p.PersonLimits) == 0 || !strings.Contains(person.Name, "@") {
		return Limit{}
	}
	adminIn := person.Where(Admin)
	if len(adminIn) == len(person.Where(Researcher)) {
		return Limit{} // there is no project in which it would apply
	}
	for _, who := range []string{person.Name, "@" + Domain(person.Name)} {
		for _, entry := range p.PersonLimits {
			if slices.Contains(entry.Who, who) {
				entry.AdminIn = adminIn
				return entry.Limit
			}
		}
	}
	return Limit{}
}

// Any reports whether it limits anything.
func (l Limit) Any() bool { return l.Capped || len(l.Tiers)+len(l.Projects) > 0 }

// AppliesIn reports whether a project's hardware is limited, and counts.
func (l Limit) AppliesIn(project string) bool { return l.Any() && !slices.Contains(l.AdminIn, project) }

func (l Limit) AllowsProject(project string) bool {
	return !l.AppliesIn(project) || fleet.Allows(l.Projects, project)
}

func (l Limit) AllowsTier(project string, tier fleet.Tier) bool {
	return !l.AppliesIn(project) || len(l.Tiers) == 0 || slices.Contains(l.Tiers, tier)
}

// TierNames reads "spot, on demand".
func (l Limit) TierNames() string {
	var names []string
	for _, tier := range l.Tiers {
		names = append(names, strings.ToLower(tier.Label()))
	}
	return strings.Join(names, ", ")
}

// String reads "64 chips; only spot; only in my-lab".
func (l Limit) String() string {
	var parts []string
	if l.Capped {
		parts = append(parts, text.Count(l.Chips, "chip"))
	}
	if len(l.Tiers) > 0 {
		parts = append(parts, "only "+l.TierNames())
	}
	if len(l.Projects) > 0 {
		parts = append(parts, "only in "+strings.Join(l.Projects, ", "))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, "; ")
}
