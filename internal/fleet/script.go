package fleet

import "time"

// ScriptState is how a worker's startup script has fared since the worker last booted.
type ScriptState string

const (
	ScriptFailed   ScriptState = "failed"
	ScriptCutShort ScriptState = "cut-short" // the worker stopped while it ran
	ScriptRunning  ScriptState = "running"
	ScriptUnknown  ScriptState = "unknown"
	ScriptFinished ScriptState = "finished"
	NoScript       ScriptState = "none"
)

// ScriptStates are in the order in which they matter to a reader.
func ScriptStates() []ScriptState {
	return []ScriptState{ScriptFailed, ScriptCutShort, ScriptRunning, ScriptUnknown, ScriptFinished, NoScript}
}

// ScriptOutcome holds nothing that a script has written, so any viewer may see it.
type ScriptOutcome struct {
	State ScriptState
	// Detail is the status of a failure, such as "exit status 2", or why the state is unknown.
	Detail         string
	Started, Ended time.Time // zero where there is no such line
}

// WorkerScript is the outcome on one worker of a node, or on a VM.
type WorkerScript struct {
	Machine *Entry
	Worker  int
	ScriptOutcome
	// Logged is set if it has lines to show.
	Logged bool
}

// LogRead is how a read of logs went that a person waited for.
type LogRead struct {
	// AsOf is when what is shown was read. It is zero if there is nothing to show.
	AsOf time.Time
	// Failure is why there is nothing newer.
	Failure *Error
	Advice  Advice
	// Off is set if logs are not read in the project. Failure then has Google's refusal, unless the settings leave them out.
	Off bool
}

// Scripts has every worker of a resource, in order.
type Scripts struct {
	LogRead
	Workers []WorkerScript
}

// ScriptLines is the end of one worker's log, oldest first. It can hold secrets, so it is never stored or logged.
type ScriptLines struct {
	LogRead
	Lines []LogLine
	// Whole is set if the lines go back to the boot.
	Whole bool
	// Why is why there are none.
	Why string
}

type LogLine struct {
	Time time.Time
	Text string
}
