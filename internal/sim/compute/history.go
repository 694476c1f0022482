package compute

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/sim/history"
)

// setStatus also starts or ends the run in a TPU VM's history.
func (e *Engine) setStatus(v *vm, status string) {
	v.status = status
	if status != statusRunning {
		v.past.Stop(e.host.Now())
		return
	}
	b := v.batch
	if b.machine.chips == 0 {
		return
	}
	if v.past == nil {
		v.past = &history.Machine{
			Kind: history.VM, Zone: v.scope.name(), Name: v.name, Family: b.machine.family.name, ID: v.id, Workers: 1, Chips: b.machine.chips, Work: v.workload(),
			HasScript: slices.ContainsFunc(b.props.Metadata.Items, func(p pair) bool { return strings.HasPrefix(p.Key, "startup-script") }),
		}
		if g := b.group; g != nil && g.gke {
			v.past.Kind, v.past.Cluster = history.GKENode, b.props.Labels["goog-k8s-cluster-name"]
			v.past.Topology = cmp.Or(g.topology(), b.machine.family.usualTopology(b.machine.chips))
		}
		e.host.History().Project(b.project.id).AddMachine(v.past, e.host.Now())
	}
	v.past.Start(e.host.Now())
}

// reboot starts a new run, so that the startup script runs again.
func (e *Engine) reboot(v *vm) {
	v.past.Stop(e.host.Now())
	e.setStatus(v, v.status)
}

func (v *vm) workload() *history.Workload {
	if v.work == nil {
		v.work = &history.Workload{}
	}
	return v.work
}

// Worker is a VM's part in the history. Its Machine is nil until it has run.
type Worker struct {
	Work    *history.Workload
	Machine *history.Machine
}

// Workers returns a VM, or a group's VMs in the order of their names. The host holds the lock.
func (e *Engine) Workers(name string) (workers []Worker, err error) {
	r, err := e.lookUp(name)
	if err != nil {
		return nil, err
	}
	var vms []*vm
	switch r := r.(type) {
	case *vm:
		vms = append(vms, r)
	case *group:
		vms = membersOf(r.staying())
	}
	if len(vms) == 0 {
		return nil, fmt.Errorf("%s has no VMs", name)
	}
	slices.SortFunc(vms, func(a, b *vm) int { return byName(a, b) })
	for _, v := range vms {
		workers = append(workers, Worker{v.workload(), v.past})
	}
	return workers, nil
}

// log starts an event in the audit log. The verb is a method's last word, or an operation's type.
func (e *Engine) log(who, verb string, target *meta, at time.Time) *history.Event {
	method, collection := verb, target.kind
	if who != history.System {
		if !target.scope.zonal() && target.scope.path != global && collection != kindPolicies {
			collection = "region" + strings.ToUpper(collection[:1]) + collection[1:]
		}
		method = "v1.compute." + collection + "." + verb[strings.LastIndexByte(verb, '.')+1:]
	}
	return e.host.History().Add(target.scope.project.id, history.Event{
		Method: method, Location: target.scope.name(), Kind: target.kind, Name: target.name, TargetID: target.id, Caller: who, At: at,
	})
}

// audited puts an operation in the audit log.
func (e *Engine) audited(op *operation, who string) *operation {
	op.event = e.log(who, op.verb, &op.target, e.host.Now())
	op.event.Operation = op.name
	return op
}

// logCreation logs an insert that had no operation of the simulator's. It returns nil if nobody is named.
func (e *Engine) logCreation(who string, target *meta) *history.Event {
	if who == "" {
		return nil
	}
	event := e.log(who, "insert", target, target.created)
	event.Finish(target.created.Add(min(e.host.Timing().Admit, e.host.Now().Sub(target.created))), nil)
	return event
}

// describeRequest gives the event of a VM's insert what was asked for.
func describeRequest(event *history.Event, props *properties) {
	if event == nil {
		return
	}
	event.Type, event.Metadata = props.MachineType, map[string]string{}
	for _, item := range props.Metadata.Items {
		event.Metadata[item.Key] = item.Value
	}
}

// groupAccount is the caller when a group makes or deletes its VMs.
func (p *project) groupAccount() string { return p.number + "@cloudservices.gserviceaccount.com" }

func (e *Engine) logRefusal(c *Call, refusal *Error) {
	event := e.log(e.host.History().APICaller, c.verb(), &meta{scope: c.scope, kind: c.kind, name: c.id}, e.host.Now())
	event.UserAgent = e.host.History().UserAgent
	event.Finish(event.At, refusal.audit())
}

func (e *Error) audit() *history.Failure {
	if e == nil {
		return nil
	}
	code := map[int]int{http.StatusBadRequest: 3, http.StatusNotFound: 5, http.StatusConflict: 6, http.StatusForbidden: 7}[e.HTTP]
	if e.Code == codeQuota || strings.HasPrefix(e.Code, codeStockout) {
		code = 8
	}
	return &history.Failure{Code: cmp.Or(code, 13), Message: e.Message}
}
