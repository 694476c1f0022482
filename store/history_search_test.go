package store

import (
	"cmp"
	"database/sql"
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

func (f *fixture) everyEntry(projects []string) []*fleet.Entry {
	all, err := queryAll(f.t.Context(), f.reader, f.scanEntry, selectRows+`ORDER BY r.key`)
	must(f.t, err)
	return slices.DeleteFunc(all, func(e *fleet.Entry) bool {
		return !slices.Contains(projects, e.Name.Project) || !f.Scope().Covers(e.Name.Project, e.Name.Zone)
	})
}

func listKeys(entries []*fleet.Entry) (keys []string) {
	for _, e := range entries {
		keys = append(keys, ListKey(e))
	}
	return keys
}

func TestSearchesOfHistoryAgreeWithReadingAllOfIt(t *testing.T) {
	for seed, zones := range [][]string{nil, {"us-east5-a"}} {
		f := randomHistory(t, uint64(seed), zones...)
		for _, projects := range [][]string{historyProjects, {"lab-2"}}[seed:] {
			f.checkDeletedLists(projects)
			f.checkSearchHistory(projects)
			f.checkActivity(projects)
			f.checkEndings(projects)
		}
		must(t, f.Prune(t.Context(), f.now.Add(time.Hour)))
		left, err := queryValue(t.Context(), f.reader, scanValue[int], `SELECT (SELECT count(*) FROM deleted_index) + (SELECT count(*) FROM deleted_tags)`)
		if err != nil || left > 0 {
			t.Errorf("a prune of everything left %d rows of the index: %v", left, err)
		}
	}
}

func (f *fixture) checkDeletedLists(projects []string) {
	all := f.everyEntry(projects)
	for _, asked := range []string{
		"", "project=LAB-2", "zone=europe-west4-b", "state=waiting,suspended", "tier=spot&type=v5e", "type=v6e-8", "health=maintenance", "health=unhealthy", "health=stale",
		"owner=dee", "owner=bo@example.org,cy@example.org", "owner=ann@example.org", "mine=1", "q=run-1", "q=n_1", "q=%25", "q=RUN+spot", "q=waiting", "q=east5", "q=v5e",
		"q=éTÉ", "q=[draft", "q=*", "q=team%3Dvis", "q=hidden", "q=bo@", "q=cy@+sweep", "q=10.0.0.1", "q=10.0.0.", "q=1.2", "q=10", "q=%00", "q=" + strings.Repeat("x", 60000),
		"q=projects/lab/locations/us-east5-a/nodes/run_1", "q=projects/lab/locations/us-east5-a/nodes/",
	} {
		values, err := url.ParseQuery(asked)
		must(f.t, err)
		filter, err := query.ParseFilter(values, "ann@example.org")
		must(f.t, err)
		for _, collection := range fleet.Collections() {
			deleted := slices.DeleteFunc(slices.Clone(all), func(e *fleet.Entry) bool { return !e.Deleted() || e.Name.Collection != collection })
			want := slices.Sorted(slices.Values(listKeys(filter.Select(deleted, f.Feeds(), f.now))))
			if got := f.pagesOfDeleted(DeletedPage{Collection: collection, Projects: projects, Filter: filter, Limit: 40}, len(want)); !slices.Equal(got, want) {
				f.t.Errorf("%s of %v with %.60q: got %d, want %d", collection, projects, asked, len(got), len(want))
			}
		}
	}
}

func (f *fixture) pagesOfDeleted(page DeletedPage, wantTotal int) (keys []string) {
	for {
		entries, total, err := f.Deleted(f.t.Context(), page)
		must(f.t, err)
		if total != wantTotal {
			f.t.Errorf("a total of %d, want %d", total, wantTotal)
		}
		keys = append(keys, listKeys(entries)...)
		if len(entries) < page.Limit {
			return keys
		}
		page.After = keys[len(keys)-1]
	}
}

func (f *fixture) checkSearchHistory(projects []string) {
	all := f.everyEntry(projects)
	end := func(e *fleet.Entry) time.Time { return cmp.Or(e.DeletedAt, f.now.Add(time.Hour)) }
	slices.SortStableFunc(all, func(a, b *fleet.Entry) int { return end(b).Compare(end(a)) })
	for _, text := range []string{"", "RUN-1", "_", "%", "sweep", "nodes", "nodes/run", "1.2", "10.0.0.1", "34.1.2.3", "10.0.0."} {
		gaveUp, err := queryAll(f.t.Context(), f.reader, scanValue[int64], `SELECT resource FROM events WHERE kind = 'addresses' AND instr(' ' || before || ' ', ?)`, " "+text+" ")
		must(f.t, err)
		want := listKeys(slices.DeleteFunc(slices.Clone(all), func(e *fleet.Entry) bool {
			had := slices.ContainsFunc(e.Node.Workers, func(w fleet.Worker) bool { return slices.Contains(w.Addresses(), text) })
			holds := func(id string) bool { return strings.Contains(strings.ToLower(id), strings.ToLower(text)) }
			asGroup := e.Name.Collection == fleet.Instances && e.Root().ID != e.Name.ID && holds(e.Root().ID)
			found := e.Deleted() && (had || holds(e.Name.ID) && !asGroup)
			return !found && !slices.Contains(gaveUp, e.Key)
		}))
		for _, limit := range []int{2, 1000} {
			got, err := f.SearchHistory(f.t.Context(), text, Page{Projects: projects, Limit: limit})
			if err != nil || !slices.Equal(listKeys(got), want[:min(limit, len(want))]) {
				f.t.Errorf("%q in %v, limit %d: got %d of %d: %v", text, projects, limit, len(got), len(want), err)
			}
		}
		if got := f.pagesOfSearch(text, Page{Projects: projects, Limit: len(want)/5 + 1}); !slices.Equal(got, want) {
			f.t.Errorf("%q in %v, page by page: got %d of %d", text, projects, len(got), len(want))
		}
	}
}

func (f *fixture) pagesOfSearch(text string, page Page) (keys []string) {
	for {
		entries, err := f.SearchHistory(f.t.Context(), text, page)
		must(f.t, err)
		if keys = append(keys, listKeys(entries)...); len(entries) < page.Limit {
			return keys
		}
		page.Before = entries[len(entries)-1].Key
	}
}

// plainActivity reads every line, with no help from any index.
func (f *fixture) plainActivity(filter ActivityFilter) []ActivityCursor {
	cursors, err := queryAll(f.t.Context(), f.reader, func(rows *sql.Rows) (c ActivityCursor, err error) {
		err = rows.Scan(&c.time, &c.table, &c.key)
		return c, err
	}, `SELECT time, part, key FROM (
			SELECT accepted_at AS time, 0 AS part, key, target AS subject, actor, 'actions' AS shown, step = '' AS refused FROM actions
			UNION ALL SELECT time, 1, e.key, name, '', 'changes', false FROM events e JOIN resources r ON r.key = resource WHERE NOT quiet
			UNION ALL SELECT time, 2, key, subject, actor, 'access', refusal != '' FROM deeds)
		WHERE (?1 IN ('', shown) OR ?1 = 'refused' AND refused) AND instr(lower(subject), lower(?2)) AND instr(actor, lower(?3)) AND time >= ?4 AND time < ?5
		AND (EXISTS (SELECT 1 FROM json_each(?6) WHERE instr(subject || '/', value) = 1) OR subject = '' AND ?7 IN ('*', actor))
		ORDER BY 1 DESC, 2 DESC, 3 DESC`,
		filter.Show, filter.Text, filter.Who, at(filter.Since), at(cmp.Or(filter.Until, time.Unix(0, math.MaxInt64))), f.prefixesOf(filter.Projects), filter.noProjectActor())
	must(f.t, err)
	return cursors
}

func (f *fixture) checkActivity(projects []string) {
	for _, filter := range []ActivityFilter{
		{}, {Text: "SWEEP", Limit: 1}, {Text: "n_1", Limit: 2}, {Text: "%", Limit: 3}, {Text: "nothing"}, {Text: "west4-b/nodes/run-", Limit: 2}, {Text: "europe"}, {Who: "Ann"},
		{Show: "refused"}, {Show: "access"}, {Show: "changes", Text: "run-10", Limit: 1}, {Since: f.now.Add(-3 * time.Minute), Until: f.now.Add(-time.Minute), Text: "sweep", Limit: 2},
	} {
		filter.Reader, filter.Projects, filter.Limit = access.Person{Name: "ann@example.org", Projects: historyProjects}, projects, cmp.Or(filter.Limit, 60)
		var exported []ActivityCursor
		for lines, err := range f.AllActivity(f.t.Context(), filter) {
			must(f.t, err)
			for _, line := range lines {
				exported = append(exported, cursorOf(line))
			}
		}
		paged := f.pagedLines(filter, func() {})
		if want := f.plainActivity(filter); !slices.Equal(paged, want) || !slices.Equal(exported, want) {
			f.t.Errorf("%+v: %d lines on pages and %d exported, want %d", filter, len(paged), len(exported), len(want))
		}
	}
}

func (f *fixture) checkEndings(projects []string) {
	ago := func(seconds time.Duration) time.Time { return f.now.Add(-seconds * time.Second) }
	absences := []query.Absence{{Began: ago(300), Ended: ago(200)}, {Began: ago(150), Ended: ago(30)}}
	events, err := queryAll(f.t.Context(), f.reader, scanEvent, selectEvents+`WHERE NOT e.quiet AND e.kind IN ('state', 'gone') AND e.from_stage = 'up'
		AND e.stage != 'up' AND `+standalone+` AND `+within("r.name")+` ORDER BY e.time, e.key`, f.prefixesOf(projects))
	must(f.t, err)
	events = slices.DeleteFunc(events, func(e fleet.Event) bool {
		return !slices.ContainsFunc(absences, func(a query.Absence) bool {
			return e.Time.After(a.Began) && (!e.Time.After(a.Ended) || !e.Witnessed && e.LastRead.Before(a.Ended))
		})
	})
	endings, err := f.Endings(f.t.Context(), absences, projects)
	same := func(ending query.Ending, e fleet.Event) bool {
		return ending.ResourceKey == e.ResourceKey && ending.Time.Equal(e.Time)
	}
	if err != nil || len(events) == 0 || !slices.EqualFunc(endings, events, same) {
		f.t.Errorf("%d endings in %v, want %d: %v", len(endings), projects, len(events), err)
	}
}
