package telemetry

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"tpuboard/client/logging"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	// Outcomes are shared among viewers for this long, or for longer once no script is left running.
	outcomesLast = 30 * time.Second
	settledLast  = 5 * time.Minute
	// keptFor is how long they stand in for a read that fails.
	keptFor = time.Hour
	// defaultPatience is how long a person waits. The read goes on without them.
	defaultPatience = 10 * time.Second
	longestRead     = 10 * time.Minute
	// mostReads is how many reads of outcomes a project has under way.
	mostReads = 3
)

// Scripts reads how startup scripts ran, when a person asks. It keeps outcomes in memory, and never a line.
type Scripts struct {
	Store    *store.Store
	Logs     *logging.Client
	Patience time.Duration // default 10s

	allowance allowance
	mu        sync.Mutex
	kept      map[string]*keptOutcomes // by the VMs and their runs
}

type keptOutcomes struct {
	project  string
	outcomes []fleet.ScriptOutcome
	asOf     time.Time
	failure  *fleet.Error
	// due is when it may be read again, and reading is closed when the read under way ends.
	due     time.Time
	reading chan struct{}
}

// Outcomes tells of each worker of one incarnation. It counts a read, if it needs one, against the person.
func (s *Scripts) Outcomes(ctx context.Context, person string, e *fleet.Entry) (report fleet.Scripts, err error) {
	if report.LogRead = s.state(e.Name.Project); report.Off {
		return report, nil
	}
	machines, err := s.Store.LastMembers(ctx, e)
	if err != nil {
		return report, err
	}
	var vms []logging.VM
	var readFor []int // the worker of each VM
	var key strings.Builder
	for _, machine := range machines {
		hosts, err := s.Store.KeptHosts(ctx, machine.Resource)
		if err != nil {
			return report, err
		}
		fmt.Fprintln(&key, machine.Key, machine.StateSince.UnixNano())
		for worker := range machine.WorkerCount() {
			vm, why := s.logOf(machine, hosts, worker)
			if why == "" {
				vms, readFor = append(vms, vm), append(readFor, len(report.Workers))
				fmt.Fprint(&key, vm.Name, worker, vm.Until.IsZero())
			}
			report.Workers = append(report.Workers, fleet.WorkerScript{Machine: machine, Worker: worker, ScriptOutcome: unknownScript(why)})
		}
	}
	if len(vms) == 0 {
		report.AsOf = s.Store.Now()
		return report, nil
	}
	kept := s.outcomesOf(ctx, person, e.Name.Project, key.String(), vms)
	report.LogRead = failedRead(kept.failure, e.Name.Project)
	if report.AsOf = kept.asOf; kept.outcomes == nil {
		report.Workers = nil
	}
	for i, outcome := range kept.outcomes {
		w := &report.Workers[readFor[i]]
		w.ScriptOutcome = s.judge(w.Machine, outcome)
		w.Logged = outcome.State != "" || s.isOld(w.Machine)
	}
	return report, nil
}

// state says whether logs are off in a project.
func (s *Scripts) state(project string) fleet.LogRead {
	feed, read := s.Store.Feeds().TelemetryOf(fleet.LogsSource, project)
	if read && !feed.Off() {
		return fleet.LogRead{}
	}
	off := failedRead(feed.Error, project)
	off.Off = true
	return off
}

func failedRead(failure *fleet.Error, project string) fleet.LogRead {
	switch {
	case failure == nil:
		return fleet.LogRead{}
	case failure.Upstream:
		return fleet.LogRead{Failure: failure, Advice: logging.Advise(failure, project)}
	}
	return fleet.LogRead{Failure: failure, Advice: fleet.Advice{Next: failure.Message}}
}

func unknownScript(why string) fleet.ScriptOutcome {
	return fleet.ScriptOutcome{State: fleet.ScriptUnknown, Detail: why}
}

// logOf is the part of a worker's log that belongs to this incarnation, or else why it cannot be found.
func (s *Scripts) logOf(machine *fleet.Entry, hosts *fleet.Hosts, worker int) (vm logging.VM, why string) {
	host, oldest := hosts.Of(machine.Resource, worker), s.Store.Now().Add(-fleet.WorkerLogsLast)
	vm = logging.VM{Zone: machine.Name.Zone, Name: host.Name, Since: machine.CreateTime, Until: machine.DeletedAt}
	if vm.Since.Before(oldest) {
		vm.Since = oldest
	}
	switch {
	case machine.Managed():
		return vm, "GKE starts its nodes in its own way, and logs no script."
	case machine.Deleted() && machine.DeletedAt.Before(oldest):
		return vm, "It was deleted over 30 days ago, and Google keeps a worker's log no longer than that."
	case machine.InCompute():
		vm.ID = host.ID
		return vm, host.Gap.Explain()
	case host.Name == "":
		return vm, host.Gap.Explain()
	}
	// Until a poll has seen this incarnation since its VMs were named, the names could be those of a successor.
	if seen := s.Store.Feeds().Of(machine.Name.Place()).LastSuccess; !machine.Deleted() && seen.Before(hosts.NamedAt) {
		vm.Until = seen
	}
	return vm, ""
}

func (s *Scripts) isOld(machine *fleet.Entry) bool {
	return s.Store.Now().Sub(machine.CreateTime) > fleet.WorkerLogsLast
}

// longestBoot is the most by which a worker's boot can come before its machine is up.
const longestBoot = time.Hour

// judge adds what the fleet knows to what the log says.
func (s *Scripts) judge(machine *fleet.Entry, o fleet.ScriptOutcome) fleet.ScriptOutcome {
	up, stopped := machine.State.Stage == fleet.Up, machine.Deleted() || machine.Phase() == fleet.Dead || machine.State.Stage == fleet.Stopped
	justUp := machine.Witnessed && up && !stopped && s.Store.Now().Sub(machine.StateSince) < bootTime
	switch {
	case o.State == "" && (justUp || !stopped && machine.Phase() == fleet.Waiting):
		return unknownScript("It has logged nothing yet. Lines can take a few minutes to arrive.")
	case o.State == "" && s.isOld(machine):
		return unknownScript("It has logged no boot in the 30 days for which Google keeps a worker's log.")
	case o.State == "":
		return unknownScript("None of its lines have reached Cloud Logging. Its service account needs roles/logging.logWriter, and its image needs Google's guest agent.")
	case up && machine.Witnessed && !o.Started.IsZero() && machine.StateSince.Sub(o.Started) > longestBoot:
		return unknownScript("It has logged no boot since it last came up. Its last lines are from before that.")
	case o.State == fleet.ScriptRunning && stopped:
		o.State = fleet.ScriptCutShort
	}
	return o
}

// outcomesOf returns the last good read, with the reason if there is none newer.
func (s *Scripts) outcomesOf(ctx context.Context, person, project, key string, vms []logging.VM) keptOutcomes {
	kept, reading, refusal := s.startRead(ctx, person, project, key, vms)
	if reading != nil {
		patience := defaultPatience
		if s.Patience > 0 {
			patience = s.Patience
		}
		select {
		case <-reading:
		case <-ctx.Done():
		case <-time.After(patience):
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	result := *kept
	if refusal != nil {
		result.failure = refusal
	} else if reading != nil && kept.reading == reading {
		result.failure = &fleet.Error{Kind: fleet.Unavailable, Subkind: fleet.NotReady, Message: "tpuboard goes on reading. Check again in a moment."}
	}
	return result
}

func (s *Scripts) startRead(ctx context.Context, person, project, key string, vms []logging.VM) (kept *keptOutcomes, reading chan struct{}, refusal *fleet.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, underWay := s.Store.Now(), 0
	maps.DeleteFunc(s.kept, func(_ string, k *keptOutcomes) bool {
		if k.reading != nil && k.project == project {
			underWay++
		}
		return k.reading == nil && now.Sub(k.due) > keptFor
	})
	if kept = s.kept[key]; kept == nil {
		kept = &keptOutcomes{project: project}
	}
	if kept.reading != nil || now.Before(kept.due) {
		return kept, kept.reading, nil
	}
	if underWay >= mostReads {
		return kept, nil, tooManyReads(project)
	}
	if refusal := s.allowance.take(project, person, now); refusal != nil {
		return kept, nil, refusal
	}
	if s.kept == nil {
		s.kept = map[string]*keptOutcomes{}
	}
	s.kept[key], kept.reading = kept, make(chan struct{})
	go s.read(context.WithoutCancel(ctx), kept, vms)
	return kept, kept.reading, nil
}

func (s *Scripts) read(ctx context.Context, kept *keptOutcomes, vms []logging.VM) {
	ctx, cancel := context.WithTimeout(ctx, longestRead)
	defer cancel()
	began := s.Store.Now()
	outcomes, err := s.Logs.ScriptOutcomes(ctx, kept.project, vms)
	s.mu.Lock()
	defer s.mu.Unlock()
	close(kept.reading)
	kept.reading, kept.due = nil, s.Store.Now()
	if err != nil {
		kept.failure = fleet.AsError(err)
		return
	}
	lasts := settledLast
	if slices.ContainsFunc(outcomes, func(o fleet.ScriptOutcome) bool { return o.State == "" || o.State == fleet.ScriptRunning }) {
		lasts = outcomesLast
	}
	kept.outcomes, kept.asOf, kept.failure, kept.due = outcomes, began, nil, kept.due.Add(lasts)
}

// Lines reads the end of one worker's log. The caller has checked that the person may see the machine's secrets.
func (s *Scripts) Lines(ctx context.Context, person string, machine *fleet.Entry, worker int) (result fleet.ScriptLines, err error) {
	project, now := machine.Name.Project, s.Store.Now()
	if result.LogRead = s.state(project); result.Off {
		return result, nil
	}
	hosts, err := s.Store.KeptHosts(ctx, machine.Resource)
	if err != nil {
		return result, err
	}
	vm, why := s.logOf(machine, hosts, worker)
	if why == "" && vm.ID == "" {
		if contested, err := s.Store.HostIsContested(ctx, machine.Resource, vm.Name); err != nil {
			return result, err
		} else if contested {
			why = fleet.HostConflict.Explain()
		}
	}
	if why != "" {
		result.AsOf, result.Why = now, why
		return result, nil
	}
	if result.Failure = s.allowance.take(project, person, now); result.Failure != nil {
		return result, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*defaultPatience)
	defer cancel()
	if result.Lines, result.Whole, err = s.Logs.LastLines(ctx, project, vm); err != nil {
		result.LogRead = failedRead(fleet.AsError(err), project)
		return result, nil
	}
	if result.AsOf = now; len(result.Lines) == 0 {
		result.Why = s.judge(machine, fleet.ScriptOutcome{}).Detail
	}
	return result, nil
}
