package monitoring

import (
	"context"
	"time"

	"tpuboard/internal/fleet"
)

// HostRecords finds the counts of interruptions, the only series that hold both the name and the id of a worker's VM.
func (c *Client) HostRecords(ctx context.Context, project string, since, until time.Time) (records []fleet.HostRecord, err error) {
	query := Query{
		Project: project, Metric: "tpu.googleapis.com/instance/interruption_count", Resource: "tpu.googleapis.com/GceTpuWorker",
		Start: since.Add(-time.Hour), End: until, Period: time.Hour, Combine: Sum,
		ByResource: []string{"location", "worker_id"}, ByMetric: []string{"instance_name"},
	}
	if until.Sub(since) > 24*time.Hour {
		query.Period = 24 * time.Hour
	}
	// What a partial reply does hold is still true.
	_, err = c.Each(ctx, query, func(s Series) {
		record := fleet.HostRecord{Zone: s.Resource["location"], Name: s.Metric["instance_name"], ID: s.Resource["worker_id"]}
		if record.Name != "" && record.ID != "" {
			records = append(records, record)
		}
	})
	return records, err
}
