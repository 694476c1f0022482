package history

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// Outcome is how a startup script fares.
type Outcome string

const (
	Finished     Outcome = "finished"
	Failed       Outcome = "failed"
	StillRunning Outcome = "running"
	NoScript     Outcome = "none"
	NoLines      Outcome = "silent" // the runner's lines are lost
)

// Script sets what the startup script of some workers logs, in their latest boot and in later ones.
type Script struct {
	Outcome Outcome
	Status  int           // the exit status of a failure; default 1
	Error   string        // in place of a status, such as "signal: broken pipe"
	Lines   []string      // its output; default the lines that were set before, or a few of the simulator's
	Workers []int         // counted from 0; default all
	Takes   time.Duration // from the boot to its end; default no time
	FromURL bool          // the key is startup-script-url
}

// Check refuses values that have no meaning for a number of workers.
func (s Script) Check(workers int) error {
	switch {
	case !slices.Contains([]Outcome{Finished, Failed, StillRunning, NoScript, NoLines}, s.Outcome):
		return errors.New("the outcome must be finished, failed, running, none or silent")
	case s.Status < 0 || s.Status > 255 || s.Takes < 0:
		return errors.New("the status must be from 1 to 255, and no duration may be negative")
	case s.Outcome != Failed && (s.Status != 0 || s.Error != ""):
		return errors.New("only a failure has a status or an error")
	}
	return checkWorkers(s.Workers, workers)
}

type scriptChange struct {
	Script
	firstBoot, at time.Time
}

// SetScript applies to the boots from firstBoot on.
func (w *Workload) SetScript(s Script, firstBoot, now time.Time) {
	s.Lines, s.Workers = slices.Clone(s.Lines), slices.Clone(s.Workers)
	w.scripts = append(w.scripts, scriptChange{s, firstBoot, now})
}

// ScriptOf returns the script of one boot of a worker, and when it ends.
// One that was running ends when it was given another outcome, so that its last lines are new to a reader.
func (m *Machine) ScriptOf(worker int, boot time.Time) (script Script, ends time.Time) {
	script, ends = Script{Outcome: NoScript}, boot
	if m.HasScript {
		script.Outcome = Finished
	}
	for _, change := range m.Work.scripts {
		if !Covers(change.Workers, worker) || boot.Before(change.firstBoot) {
			continue
		}
		before := script
		script, ends = change.Script, boot.Add(change.Takes)
		if script.Lines == nil {
			script.Lines = before.Lines
		}
		if before.Outcome == StillRunning && change.at.After(ends) {
			ends = change.at
		}
	}
	script.Status = cmp.Or(script.Status, 1)
	return script, ends
}
