package logging

import (
	"context"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
)

// valuesPerFilter keeps a filter that lists names or ids twice well under MaxFilter.
const valuesPerFilter = 300

const (
	hostNameField = "labels.instance_name"
	hostIDField   = "resource.labels.instance_id"
)

// inRunnerLogs matches the script runner, whose log has had three names.
func inRunnerLogs(project string) string {
	return InLogs(project, "google_metadata_script_runner", "GCEMetadataScripts", "GCEGuestMetadataScriptRunner")
}

// stemsOf has one value for each node, where the names have one for each worker.
func stemsOf(names []string) []string {
	stems := make([]string, len(names))
	for i, name := range names {
		stems[i] = fleet.HostStem(name)
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// HostRecords finds each boot and each system event of some VMs. It may find those of their nodes' other workers too.
func (c *Client) HostRecords(ctx context.Context, project string, names []string, since time.Time) (records []fleet.HostRecord, err error) {
	for stems := range slices.Chunk(stemsOf(names), valuesPerFilter) {
		boots := And(inRunnerLogs(project), Has(hostNameField, stems...), says(startLine))
		events := And(InLogs(project, "cloudaudit.googleapis.com/system_event"), Has("protoPayload.resourceName", stems...))
		query := Query{Project: project, Filter: And(Is("resource.type", "gce_instance"), Since(since), Or(boots, events)), NewestFirst: true}
		err := c.Each(ctx, query, func(entries []Entry) bool {
			records = appendRecords(records, entries)
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

// LatestHostRecords reads one page of whatever the script runner has logged lately on some VMs.
func (c *Client) LatestHostRecords(ctx context.Context, project string, names []string, since time.Time) (records []fleet.HostRecord, err error) {
	// Whole names leave out the workers that are tied already, which could fill the page.
	hosts := Is(hostNameField, names...)
	if len(names) > valuesPerFilter {
		stems := stemsOf(names)
		hosts = Has(hostNameField, stems[:min(len(stems), 2*valuesPerFilter)]...)
	}
	err = c.Each(ctx, Query{Project: project, Filter: And(inRunnerLogs(project), hosts, Since(since)), NewestFirst: true}, func(entries []Entry) bool {
		records = appendRecords(records, entries)
		return false
	})
	return records, err
}

func appendRecords(records []fleet.HostRecord, entries []Entry) []fleet.HostRecord {
	for _, e := range entries {
		if record := recordOf(e); record.Name != "" && record.ID != "" && strings.Trim(record.ID, "0123456789") == "" {
			records = append(records, record)
		}
	}
	return records
}

func recordOf(e Entry) fleet.HostRecord {
	name := e.Labels["instance_name"]
	if strings.Contains(e.Audit.ResourceName, "/instances/") {
		name = fleet.LastSegment(e.Audit.ResourceName)
	}
	return fleet.HostRecord{Zone: fleet.LastSegment(e.Resource.Labels["zone"]), Name: name, ID: e.Resource.Labels["instance_id"], Time: e.Timestamp}
}
