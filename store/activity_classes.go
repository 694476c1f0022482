package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

const (
	inState   = `e.kind IN ('state', 'appeared')`
	startsRun = inState + ` AND e.stage = 'up' AND e.from_stage NOT IN ` + runningStages
)

// classConditions are fleet.Event.Is in SQL, on the columns of event_words.
var classConditions = map[fleet.EventClass]string{
	fleet.ClassPreempted: `e.kind = 'shortfall' AND e.after = 'preempted' OR e.kind = 'state' AND e.cause = 'preempted'
		AND (e.from_stage IN ` + runningStages + ` AND e.stage NOT IN ` + runningStages + ` OR e.stage = 'ended' AND e.from_stage NOT IN ('ending', 'ended', 'deleting'))`,
	fleet.ClassStarted:     startsRun,
	fleet.ClassFailed:      inState + ` AND e.stage = 'ended' AND e.cause IN ('failed', 'expired')`,
	fleet.ClassEnded:       inState + ` AND (e.stage = 'stopped' OR e.stage = 'ended' AND e.cause NOT IN ('preempted', 'failed', 'expired'))`,
	fleet.ClassCreated:     `e.kind = 'appeared'`,
	fleet.ClassDeleted:     `e.kind = 'gone'`,
	fleet.ClassHealth:      `e.kind IN ('health', 'symptom') OR e.kind = 'shortfall' AND e.after != 'preempted' OR ` + inState + ` AND e.stage = 'repairing'`,
	fleet.ClassMaintenance: `e.kind = 'maintenance'`,
}

// ofClasses is a condition on the event e, to append to others.
func (f ActivityFilter) ofClasses() string {
	if len(f.Classes) == 0 {
		return ""
	}
	var conditions []string
	for _, class := range f.Classes {
		conditions = append(conditions, classConditions[class])
	}
	return ` AND (` + strings.Join(conditions, ` OR `) + `)`
}

func (f ActivityFilter) wantsClass(class fleet.EventClass) bool {
	return len(f.Classes) == 0 || slices.Contains(f.Classes, class)
}

func (f ActivityFilter) wantsEvent(e fleet.Event) bool {
	return f.showsEvents() && (len(f.Classes) == 0 || slices.ContainsFunc(f.Classes, e.Is))
}

// wantsAction takes an action that ended badly for a failure. It is of no other class.
func (f ActivityFilter) wantsAction(status fleet.Status) bool {
	failed := status == fleet.StatusFailed || status == fleet.StatusUnknown
	return f.Show != "changes" && f.Show != "access" && (len(f.Classes) == 0 || failed && f.wantsClass(fleet.ClassFailed))
}

// olderOfClasses is olderEvents for some classes. No index has an event's class,
// so it reads the events of the resources that match if those are few, and otherwise the narrow table of events once.
func (a activitySearch) olderOfClasses(ctx context.Context, patterns sql.NamedArg) ([]ActivityCursor, error) {
	const many = 5000
	searches := a.store.history.searches
	keys, err := queryAll(ctx, searches, scanValue[int64], `WITH `+wantedIDs+` SELECT resource FROM (`+deletedWithNews(`last_news IS NOT NULL`)+`)
		UNION ALL SELECT key FROM resources WHERE deleted_at = 0 AND name LIKE :text ESCAPE '\' AND `+inProjects("name")+` LIMIT :limit`,
		append(a.store.projectArgs(a.Projects), patterns, sql.Named("text", "%"+likeText(a.Text)+"%"), sql.Named("limit", many))...)
	switch {
	case err != nil || len(keys) == 0:
		return nil, err
	case len(keys) < many:
		query := linesOf(ofEvents, "json_each(:keys) c CROSS JOIN events e ON e.resource = c.value", "+e.time", "e.key") + ` AND NOT e.quiet` + a.ofClasses()
		return a.find(ctx, searches, query, sql.Named("keys", asJSON(&keys)))
	}
	return a.find(ctx, searches, a.scanOfClasses())
}

func (f ActivityFilter) scanOfClasses() string {
	// The words are tested first, as they rule out the most.
	ofClasses := `(SELECT * FROM event_rows NOT INDEXED WHERE NOT quiet AND words IN (SELECT key FROM event_words e WHERE true` + f.ofClasses() + `) LIMIT -1)`
	return linesOf(ofEvents, ofClasses+" n CROSS JOIN resources r ON r.key = n.resource", "n.time", "n.key") +
		` AND r.name LIKE :text ESCAPE '\' AND ` + inProjects("r.name")
}
