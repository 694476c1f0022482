package logging

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/sim/history"
)

// runner is a generation of Google's script runner.
type runner struct{ name, logID string }

var runners = []runner{{"", "google_metadata_script_runner"}, {"older", "GCEMetadataScripts"}, {"oldest", "GCEGuestMetadataScriptRunner"}}

func (q Quirks) runner(m *history.Machine) runner {
	for _, r := range runners {
		if r.name == q.Runner {
			return r
		}
	}
	return runners[history.Mix(m.ID, 0)%uint64(len(runners))]
}

// line is one message of the script runner.
type line struct {
	at   time.Time
	text string
}

// scriptLines returns what the runner says in one run of a worker, even what is yet to come.
func (q Quirks) scriptLines(m *history.Machine, worker int, run history.Run) (lines []line) {
	script, ends := m.ScriptOf(worker, run.From)
	if script.Outcome == history.NoLines {
		return nil
	}
	say := func(at time.Time, text string) {
		if run.Until.IsZero() || !at.After(run.Until) {
			lines = append(lines, line{at, text})
		}
	}
	key, r := "startup-script", q.runner(m)
	if script.FromURL {
		key += "-url"
	}
	start, prefix, stop := `Running metadata script runner for "startup" event`, `Metadata key("`+key+`"), command("/bin/bash"): `, ""
	if r.name != "" {
		start, prefix, stop = "Starting startup scripts (version 20240716.00).", key+": ", "."
	}
	say(run.From, start)
	if script.Outcome == history.NoScript {
		say(run.From, "No startup scripts to run"+stop)
		return lines
	}
	if script.Lines == nil {
		script.Lines = []string{"Simulated output of worker " + strconv.Itoa(worker), "Installing packages", "Starting the job"}
	}
	for i, text := range script.Lines {
		say(run.From.Add(script.Takes/time.Duration(len(script.Lines))*time.Duration(i)), prefix+text)
	}
	if script.Outcome == history.StillRunning {
		return lines
	}
	if text := r.result(key, script); text != "" {
		say(ends, text)
	}
	say(ends, "Finished running startup scripts"+stop)
	return lines
}

// Console returns the runner's lines as a VM's serial port has them. They are there at once, even if none reaches Logging.
func (q Quirks) Console(m *history.Machine, now time.Time) string {
	var out strings.Builder
	for _, run := range m.Runs {
		for _, l := range q.scriptLines(m, 0, run) {
			if !l.at.After(now) {
				fmt.Fprintf(&out, "%s %s google_metadata_script_runner[1021]: %s\r\n", l.at.UTC().Format(time.Stamp), m.Name, l.text)
			}
		}
	}
	return out.String()
}

// result is "" where the runner says nothing.
func (r runner) result(key string, script history.Script) string {
	status := 0
	if script.Outcome == history.Failed {
		status = script.Status
	}
	why := cmp.Or(script.Error, "exit status "+strconv.Itoa(status))
	switch {
	case r.name == "oldest":
		return fmt.Sprintf("%s: Return code %d.", key, status)
	case r.name == "older":
		return key + " " + why
	case status != 0:
		return fmt.Sprintf("Script %q failed with error: %s", key, why)
	}
	return ""
}
