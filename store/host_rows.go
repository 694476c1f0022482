package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strings"

	"tpuboard/internal/fleet"
)

const selectHosts = `SELECT h.resource, h.stem, h.run, h.named_at, h.checked_at, h.gap, h.workers `

type hostRow struct {
	resource int64
	*fleet.Hosts
}

func scanHosts(rows *sql.Rows) (hostRow, error) {
	r := hostRow{Hosts: &fleet.Hosts{}}
	var stem, workers string
	if err := rows.Scan(&r.resource, &stem, nanos{&r.Run}, nanos{&r.NamedAt}, nanos{&r.CheckedAt}, &r.Gap, &workers); err != nil {
		return r, err
	}
	if strings.HasPrefix(workers, "[") {
		return r, json.Unmarshal([]byte(workers), &r.Workers)
	}
	for worker, id := range strings.Fields(workers) {
		r.Workers = append(r.Workers, fleet.Host{Name: fleet.HostName(stem, worker), ID: id})
	}
	return r, nil
}

// saveHosts writes nothing for a node that has been pruned.
func (t *tx) saveHosts(ctx context.Context, node int64, h *fleet.Hosts) error {
	stem, plain := "", true
	var ids []string
	for worker, host := range h.Workers {
		stem, ids = cmp.Or(stem, fleet.HostStem(host.Name)), append(ids, host.ID)
		plain = plain && host.Name == fleet.HostName(stem, worker) && host.ID != "" && len(host.Former) == 0
	}
	workers := []byte(strings.Join(ids, " "))
	if !plain {
		workers, _ = json.Marshal(h.Workers) // it has only strings
	}
	return t.exec(ctx, `INSERT OR REPLACE INTO hosts (resource, stem, run, named_at, checked_at, gap, workers) SELECT key, ?, ?, ?, ?, ?, ? FROM resource_rows WHERE key = +?`,
		stem, at(h.Run), at(h.NamedAt), at(h.CheckedAt), h.Gap, string(workers), node)
}
