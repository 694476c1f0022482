package store

import (
	"database/sql"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// deletedFilter writes a filter as a condition on places p and deleted_index n. Every value is a parameter.
type deletedFilter struct {
	query.Filter
	places, kinds []*fleet.Entry   // from standIn
	prefixes      map[string]int64 // the places' keys, by prefix in lower case
	policy        *access.Policy
	projects      []string
	callers       map[int64]*fleet.Caller
	feeds         fleet.Feeds
	now           time.Time
	args          []any
}

func (f *deletedFilter) arg(value any) string {
	name := fmt.Sprint("v", len(f.args))
	f.args = append(f.args, sql.Named(name, value))
	return ":" + name
}

func (f *deletedFilter) where() string {
	byPlace := query.Filter{Projects: f.Projects, Sources: f.Sources}
	byKind := query.Filter{States: f.States, Shown: f.Shown, Tiers: f.Tiers, Types: f.Types, Health: f.Health, Phases: f.Phases, Causes: f.Causes}
	if f.Health == "stale" {
		byPlace.Health, byKind.Health = f.Health, ""
	}
	conditions := []string{f.among("+p.key", byPlace, f.places)}
	if len(f.Zones) > 0 {
		conditions = append(conditions, f.inZones())
	}
	if !byKind.Empty() {
		conditions = append(conditions, f.ofKind(byKind))
	}
	if len(f.Uses) > 0 {
		conditions = append(conditions, "false") // only what runs has a use
	}
	if len(f.Owners) > 0 {
		conditions = append(conditions, f.ownedByOneOf(f.Owners, true))
	}
	if len(f.Mine) > 0 {
		conditions = append(conditions, f.ownedByOneOf(f.Mine, false))
	}
	for word, alone := range f.Words() {
		conditions = append(conditions, f.finds(word, alone))
	}
	return strings.Join(conditions, " AND ")
}

// among is met where the column has the key of a stand-in that the filter picks.
func (f *deletedFilter) among(column string, filter query.Filter, standIns []*fleet.Entry) string {
	return f.oneOf(column, f.keysOf(filter, standIns))
}

func (f *deletedFilter) keysOf(filter query.Filter, standIns []*fleet.Entry) (keys []int64) {
	for _, e := range filter.Select(standIns, f.feeds, f.now) {
		keys = append(keys, e.Key)
	}
	return keys
}

func (f *deletedFilter) oneOf(column string, keys []int64) string {
	if len(keys) == 0 {
		return "false"
	}
	return column + ` IN (SELECT value FROM json_each(` + f.arg(asJSON(&keys)) + `))`
}

func tagged(condition string) string {
	return `n.tags IN (SELECT key FROM deleted_tags WHERE ` + condition + `)`
}

func anyOf(conditions ...string) string { return "(" + strings.Join(conditions, " OR ") + ")" }

// finds looks for a word wherever the search of the live fleet does.
func (f *deletedFilter) finds(word string, alone query.Filter) string {
	like, glob := f.arg("%"+likeText(word)+"%"), f.arg("*"+globText(word)+"*")
	ways := []string{
		f.among("+p.key", alone, f.places), f.ofKind(alone),
		`n.id LIKE ` + like + ` ESCAPE '\'`, `n.other_root IS NOT NULL AND n.other_root LIKE ` + like + ` ESCAPE '\'`,
		tagged(`lower(words) GLOB ` + glob + ` OR lower(owner) GLOB ` + glob),
		f.byRules(func(person string) bool { return strings.Contains(person, word) }, "false"),
		f.createdBy(func(c *fleet.Caller) bool { return strings.Contains(strings.ToLower(c.Name+" "+c.Via), word) }),
	}
	if strings.Contains(word, ".") && mayBeAddress(word) {
		if _, err := netip.ParseAddr(word); err == nil {
			ways = append(ways, holdsAddress("n.addresses", f.arg(word)))
		} else {
			ways = append(ways, `n.addresses LIKE `+like)
		}
	}
	id := fleet.LastSegment(word)
	if place, known := f.prefixes[strings.TrimSuffix(word, id)]; known {
		ways = append(ways, `+p.key = `+f.arg(place)+` AND lower(n.id) = `+f.arg(id))
	}
	return anyOf(ways...)
}

// ownedByOneOf follows Entry.Owner if the label counts, and otherwise Entry.OwnedBy.
func (f *deletedFilter) ownedByOneOf(people []string, labelCounts bool) string {
	var patterns []string
	for _, person := range people {
		patterns = append(patterns, globText(person))
	}
	list := f.arg(asJSON(&patterns))
	isWanted := func(column string) string {
		return tagged(`EXISTS (SELECT 1 FROM json_each(` + list + `) WHERE lower(` + column + `) GLOB value)`)
	}
	withoutRule := "false"
	if labelCounts {
		withoutRule = isWanted(`labels ->> '$.owner'`)
	}
	return anyOf(isWanted("owner"), f.byRules(func(person string) bool { return fleet.Allows(people, person) }, withoutRule))
}

// byRules follows Policy.NamedByRule for what has no owner of its own. withoutRule decides where no rule matches.
func (f *deletedFilter) byRules(wanted func(person string) bool, withoutRule string) string {
	if byCreator := f.createdByOwner(wanted); byCreator != "false" || withoutRule != "false" {
		withoutRule = anyOf(byCreator, withoutRule+` AND NOT `+f.createdByOwner(func(string) bool { return true }))
	}
	if withoutRule == "false" && !slices.ContainsFunc(f.policy.Owners, func(rule access.OwnerRule) bool { return wanted(rule.Person) }) {
		return "false"
	}
	// Most rows fail the few tests of possible, and are spared those of every other rule.
	possible, first := []string{withoutRule}, "CASE WHEN false THEN false"
	for _, rule := range f.policy.Owners {
		matches := f.matchesRule(rule)
		first += fmt.Sprintf(" WHEN %s THEN %t", matches, wanted(rule.Person))
		if wanted(rule.Person) {
			possible = append(possible, matches)
		}
	}
	return anyOf(possible...) + ` AND ` + tagged(`owner = ''`) + ` AND ` + first + ` ELSE ` + withoutRule + ` END`
}

func (f *deletedFilter) matchesRule(rule access.OwnerRule) string {
	matches := "true"
	if rule.LabelKey != "" {
		matches = tagged(`coalesce((SELECT value FROM json_each(labels) l WHERE l.key = ` + f.arg(rule.LabelKey) + `), '') = ` + f.arg(rule.LabelValue))
	}
	if rule.Pattern != "" {
		matches += ` AND coalesce(n.other_root, substr(n.id, 1, n.root_length)) GLOB ` + f.arg(globOfPath(rule.Pattern))
	}
	if rule.Creator != "" {
		matches += ` AND ` + f.createdBy(rule.MatchesCreator)
	}
	return matches
}
