package logging

import (
	"fmt"
	"strconv"
	"time"

	"tpuboard/internal/sim/filter"
	"tpuboard/internal/sim/history"
)

// stream is one log of one worker.
type stream struct {
	entry // what its entries share
	tag   string
	lines func(history.Run) []line
}

func (c *Call) findWorkerEntries(p *history.Project) {
	logs := "projects/" + p.ID + "/logs/"
	if !c.wantsWorkerLogs(logs) {
		return
	}
	for _, m := range p.Machines {
		if m.Kind == history.GKENode || m.Name == "" || !m.RanAfter(c.Now.Add(-history.LogRetention)) {
			continue
		}
		for worker := range m.Workers {
			for _, s := range c.streams(p, logs, m, worker) {
				if c.filter.Matches(s.streamField) {
					c.read(&s, m, worker)
				}
			}
		}
	}
}

const (
	monitorLog = "tpu.googleapis.com%2Fruntime_monitor"
	syslog     = "syslog"
)

// wantsWorkerLogs spares a reader of the audit log a walk over every worker.
func (c *Call) wantsWorkerLogs(logs string) bool {
	ids := []string{monitorLog, syslog}
	for _, r := range runners {
		ids = append(ids, r.logID)
	}
	for _, id := range ids {
		if c.filter.Matches(func(path string) filter.Value { return filter.Value{Text: logs + id, Unknown: path != "logName"} }) {
			return true
		}
	}
	return false
}

func (c *Call) streams(p *history.Project, logs string, m *history.Machine, worker int) (all []stream) {
	script := func(run history.Run) []line { return c.Quirks.scriptLines(m, worker, run) }
	if !p.Quirks.NoScriptLines && (m.Kind != history.Node || !c.Quirks.NoScriptLines) {
		vm := resource{"gce_instance", map[string]string{"project_id": p.ID, "zone": m.Zone, "instance_id": strconv.FormatUint(m.InstanceID(worker), 10)}}
		labels := map[string]string{"instance_name": m.HostName(worker)}
		all = append(all, stream{entry{LogName: logs + c.Quirks.runner(m).logID, Resource: vm, Labels: labels}, "s", script})
	}
	if m.Kind != history.Node {
		return all
	}
	node := resource{"tpu_worker", map[string]string{"project_id": p.ID, "zone": m.Zone, "node_id": m.Name, "worker_id": strconv.Itoa(worker)}}
	all = append(all, stream{entry{LogName: logs + monitorLog, Resource: node}, "m", func(run history.Run) []line {
		return []line{{run.From, "The TPU runtime monitor has started."}}
	}})
	if c.Quirks.WorkerSyslog {
		all = append(all, stream{entry{LogName: logs + syslog, Resource: node}, "y", script})
	}
	return all
}

func (c *Call) read(s *stream, m *history.Machine, worker int) {
	for boot, run := range m.Runs {
		for i, l := range s.lines(run) {
			if !c.readable(l.at, history.LogRetention) {
				continue
			}
			e := s.entry
			// Lines that are written together are a microsecond apart, as real ones never share a time.
			e.Timestamp, e.Severity = l.at.Add(time.Duration(i)*time.Microsecond), "INFO"
			e.InsertID = fmt.Sprintf("%s%016x%03x%05x", s.tag, m.InstanceID(worker), boot, i)
			if e.Resource.Type == "tpu_worker" {
				e.Text = l.text
			} else {
				e.JSON.Message = l.text
			}
			c.offer(&e)
		}
	}
}
