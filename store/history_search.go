package store

import (
	"context"
	"database/sql"
	"strings"

	"tpuboard/internal/fleet"
)

// recentRows is how many rows a search tries in order of time, for each that it wants, before it turns to deleted_index.
// Common text fills its page from those, and rare text is found by one pass over the index.
const recentRows = 20

// SearchHistory finds, latest first, deleted resources whose id holds the text, and
// machines that had it as an address and no longer do. The page's Before is the key of the last result of the previous page.
func (s *Store) SearchHistory(ctx context.Context, text string, page Page) ([]*fleet.Entry, error) {
	text = strings.ToLower(text)
	if !mayBeAddress(text) && page.Before == 0 {
		recent, err := s.searchRecent(ctx, text, page)
		if err != nil || len(recent) == page.Limit {
			return recent, err
		}
	}
	places, err := deletedPlaces(ctx, s.history.searches, s.Scope(), page.Projects)
	if err != nil {
		return nil, err
	}
	keys, ofVMs := []int64{}, []int64{}
	for _, place := range places {
		keys = append(keys, place.key)
		if place.name.Collection == fleet.Instances {
			ofVMs = append(ofVMs, place.key)
		}
	}
	byAddress, live := "", ""
	if mayBeAddress(text) {
		byAddress = ` OR ` + holdsAddress("addresses", ":text") + ` OR ` + holdsAddress("former", ":text")
		live = ` UNION ALL SELECT r.key FROM resources r CROSS JOIN events e ON e.resource = r.key
			WHERE r.deleted_at = 0 AND e.words < 0 AND e.kind = 'addresses' AND ` + holdsAddress("e.before", ":text") + ` AND ` + inProjects("r.name") +
			pastResult(page, notDeleted, "r.key")
	}
	return queryAll(ctx, s.history.searches, s.scanEntry, selectRows+`WHERE r.key IN (
			SELECT * FROM (SELECT resource FROM deleted_index WHERE place IN (SELECT value FROM json_each(:places))
				AND (id LIKE :pattern ESCAPE '\' AND NOT (`+foundAsGroup+`)`+byAddress+`)`+pastResult(page, "deleted_at", "resource")+`
				ORDER BY deleted_at DESC, resource LIMIT :limit)`+live+`)
		ORDER BY r.deleted_at = 0 DESC, r.deleted_at DESC, r.key LIMIT :limit`,
		append(s.projectArgs(page.Projects), sql.Named("places", asJSON(&keys)), sql.Named("vms", asJSON(&ofVMs)), sql.Named("text", text),
			sql.Named("pattern", "%"+likeText(text)+"%"), sql.Named("limit", page.Limit), sql.Named("before", page.Before))...)
}

// notDeleted stands for the time of deletion of what still exists, which is listed first.
const notDeleted = "9223372036854775807"

// pastResult keeps the rows that follow the previous page. If its last row has been pruned, so have all older ones.
func pastResult(page Page, deletedAt, key string) string {
	if page.Before == 0 {
		return ""
	}
	return ` AND (` + deletedAt + `, -` + key + `) < (SELECT coalesce(nullif(last.deleted_at, 0), ` + notDeleted + `), -last.key FROM resources last WHERE last.key = :before)`
}

// foundAsGroup is a VM whose group the search finds. The group stands for its hundreds of VMs.
const foundAsGroup = `place IN (SELECT value FROM json_each(:vms)) AND (other_root IS NOT NULL OR root_length < length(id))
	AND coalesce(other_root, substr(id, 1, root_length)) LIKE :pattern ESCAPE '\'`

func (s *Store) searchRecent(ctx context.Context, text string, page Page) ([]*fleet.Entry, error) {
	return queryAll(ctx, s.history.searches, s.scanEntry, selectRows+`
		WHERE r.deleted_at >= coalesce((SELECT deleted_at FROM resources WHERE deleted_at > 0 ORDER BY deleted_at DESC LIMIT 1 OFFSET :recent), 1)
		AND r.name LIKE :pattern ESCAPE '\' AND (r.standalone OR r.id = l.id OR r.name NOT LIKE '%/instances/%' OR l.id NOT LIKE :id ESCAPE '\')
		AND `+inProjects("r.name")+` ORDER BY r.deleted_at DESC, r.key LIMIT :limit`,
		append(s.projectArgs(page.Projects), sql.Named("recent", recentRows*page.Limit), sql.Named("id", "%"+likeText(text)+"%"),
			sql.Named("pattern", "projects/%/locations/%/%/%"+likeText(text)+"%"), sql.Named("limit", page.Limit))...)
}

// holdsAddress matches a whole address in a list. The first test only spares most rows the second.
func holdsAddress(list, address string) string {
	return `(instr(` + list + `, ` + address + `) > 0 AND instr(' ' || ` + list + ` || ' ', ' ' || ` + address + ` || ' ') > 0)`
}
