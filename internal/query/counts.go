package query

import (
	"net/url"
	"slices"
	"sync"
	"time"

	"tpuboard/internal/fleet"
)

// Counts tells a filter menu how many rows each of its choices gives, under the rest of the filter.
type Counts struct {
	snapshot *Snapshot
	filter   Filter
	me       string
	now      time.Time
	// listed has the rows that are resources, and standIns what stands for a race or a pending create.
	listed, standIns countedRows
}

type countedRows struct {
	index *index
	found positions            // by the search alone
	apart map[string]positions // by all of the filter but one parameter
}

// Counts is for one goroutine. It works on the index, so a large fleet costs little more than a small one.
func (s *Snapshot) Counts(collection fleet.Collection, f Filter, me string, now time.Time) *Counts {
	rows, standIns := s.positionsOf(collection), s.Pending(collection, Filter{}, now)
	if collection == Fleet {
		for i := range s.index.folded.all() {
			if e := s.index.entries[i]; rows.has(i) && e.Race.Rule.Status != fleet.RaceWon {
				standIns = append(standIns, e)
			}
		}
		rows.removeAll(s.index.folded)
		standIns = append(standIns, s.standIns()...)
	}
	searched := func(x *index, rows positions) countedRows {
		x.narrow(rows, Filter{terms: f.terms, paste: f.paste}, s.Feeds, now)
		return countedRows{x, rows, map[string]positions{}}
	}
	x := newIndex(standIns)
	return &Counts{snapshot: s, filter: f, me: me, now: now, listed: searched(s.index, rows), standIns: searched(x, x.everything())}
}

// Of counts the rows that the list would have if the parameter had this value alone.
func (c *Counts) Of(key, value string) int {
	count := c.others(c.listed, key).countIn(c.having(c.listed.index, key, value))
	if c.standIns.found.empty() {
		return count
	}
	others, races := c.others(c.standIns, key), map[string]bool{}
	for i := range c.having(c.standIns.index, key, value).all() {
		switch e := c.standIns.index.entries[i]; {
		case !others.has(i):
		case e.Race != nil:
			races[e.Race.Rule.ID] = true
		default:
			count++
		}
	}
	return count + len(races)
}

func (c *Counts) others(rows countedRows, key string) positions {
	if rows.apart[key] == nil {
		f := c.filter.without(key)
		f.terms, f.paste = nil, nil
		rows.apart[key] = slices.Clone(rows.found)
		rows.index.narrow(rows.apart[key], f, c.snapshot.Feeds, c.now)
	}
	return rows.apart[key]
}

// having must not be changed. It may be nil.
func (c *Counts) having(x *index, key, value string) positions {
	switch {
	case key == "owner" && x.byValue[ByOwner][value] != nil:
		return x.byValue[ByOwner][value]
	case key == "use" && c.snapshot.useIsCurrent(c.now):
		return x.byValue[byUseAsRead][value]
	case key == "health" && value == "stale" && x == c.listed.index && !c.snapshot.anyStale(c.now):
		return nil
	}
	if set := x.choices.get(choice{key, value}); set != nil {
		return set
	}
	set := x.everything()
	x.narrow(set, readFilter(url.Values{key: {value}}, c.me), c.snapshot.Feeds, c.now)
	if sameForAll := key != "mine" && key != "use" && key != "health"; sameForAll {
		x.choices.put(choice{key, value}, set)
	}
	return set
}

type choice struct{ key, value string }

// choiceSets keeps the entries of the choices that depend on neither the reader nor the time.
type choiceSets struct {
	mu   sync.Mutex
	sets map[choice]positions
}

// maxChoiceSets bounds what made-up values in a URL can take.
const maxChoiceSets = 300

func (c *choiceSets) get(wanted choice) positions {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sets[wanted]
}

func (c *choiceSets) put(wanted choice, set positions) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sets == nil {
		c.sets = map[choice]positions{}
	}
	if len(c.sets) < maxChoiceSets {
		c.sets[wanted] = set
	}
}

func (s *Snapshot) useIsCurrent(now time.Time) bool {
	return !slices.ContainsFunc(s.places, func(g ZoneGroup) bool { return !g.use.holdsAt(now) })
}

func (s *Snapshot) anyStale(now time.Time) bool {
	return slices.ContainsFunc(s.places, func(g ZoneGroup) bool { return s.Feeds.StaleAt(g.Place, now) })
}

// without drops one parameter. The two of the state go together, as either may match.
func (f Filter) without(key string) Filter {
	lists := map[string]*[]string{
		"project": &f.Projects, "zone": &f.Zones, "tier": &f.Tiers, "type": &f.Types, "owner": &f.Owners, "mine": &f.Mine,
		"source": &f.Sources, "phase": &f.Phases, "cause": &f.Causes, "use": &f.Uses,
	}
	switch key {
	case "state", "shown":
		f.States, f.Shown = nil, nil
	case "health":
		f.Health = ""
	default:
		*lists[key] = nil
	}
	return f
}
