package logging

import (
	"cmp"
	"regexp"
	"strings"

	"tpuboard/internal/fleet"
)

// The script runner's own lines, in the words of each of its generations. It puts a prefix on what a script writes, so only
// a whole line counts. The patterns also go into filters, and so have no quotes or backslashes.
const (
	scriptKey = `startup-script(?:-url)?`

	olderStartLine = `Starting startup scripts(?: [(]version [^)]*[)])?[.]?`
	startLine      = olderStartLine + `|Running metadata script runner for .startup. event`
	noScriptLine   = `No startup scripts to run[.]?`
	endLine        = `Finished running startup scripts[.]?`
	resultLine     = scriptKey + ` ((?s:.+))|Script .` + scriptKey + `. failed with error: ((?s:.*))`
	// returnCodeLine has the prefix of output, so a script can imitate it.
	returnCodeLine = scriptKey + `: Return code (-?[0-9]{1,3})[.]`
)

func wholeLine(patterns ...string) string { return `^(?:` + strings.Join(patterns, "|") + `)$` }

func says(patterns ...string) string {
	// A line may end in white space.
	return "jsonPayload.message=~" + Quote(strings.TrimSuffix(wholeLine(patterns...), "$")+"[[:space:]]*$")
}

var (
	isStart      = regexp.MustCompile(wholeLine(startLine))
	isOlderStart = regexp.MustCompile(wholeLine(olderStartLine))
	isNoScript   = regexp.MustCompile(wholeLine(noScriptLine))
	isEnd        = regexp.MustCompile(wholeLine(endLine))
	isResult     = regexp.MustCompile(wholeLine(resultLine))
	isReturnCode = regexp.MustCompile(wholeLine(returnCodeLine))
	// plainStatus is what any viewer may see of a failure. Another error can quote a script's signed URL.
	plainStatus  = regexp.MustCompile(`^(exit status -?[0-9]{1,3}|signal: [a-z ]{1,30}( \(core dumped\))?)$`)
	outputPrefix = regexp.MustCompile(`^(` + scriptKey + `|Metadata key\("` + scriptKey + `"\), command\("[^"]*"\)): ?`)
)

const success = "exit status 0"

func lineOf(e Entry) string { return strings.TrimRight(e.Text(), " \t\r\n") }

// boot gathers the runner's lines of one VM, newest first, back to its latest start.
type boot struct {
	outcome fleet.ScriptOutcome
	lines   int
	// started is set once there is nothing more to read.
	started, older, noScript, hasResult, failed bool
	returnCode                                  string
}

func (b *boot) add(e Entry) {
	if b.started {
		return
	}
	b.lines++
	line := lineOf(e)
	result, code := isResult.FindStringSubmatch(line), isReturnCode.FindStringSubmatch(line)
	switch {
	case isStart.MatchString(line):
		b.started, b.older, b.outcome.Started = true, isOlderStart.MatchString(line), e.Timestamp
	case isNoScript.MatchString(line):
		b.noScript = true
	case isEnd.MatchString(line) && b.outcome.Ended.IsZero():
		b.outcome.Ended = e.Timestamp
	case result != nil:
		b.hasResult = true
		if status := cmp.Or(result[1], result[2]); status != success && !b.failed {
			b.failed, b.outcome.Detail = true, plainStatus.FindString(status)
		}
	case code != nil && b.returnCode == "":
		b.returnCode = "exit status " + code[1]
	}
}

// result has no state if the runner has logged nothing.
func (b *boot) result() fleet.ScriptOutcome {
	o, ended := b.outcome, !b.outcome.Ended.IsZero()
	switch {
	case b.lines == 0:
	case b.failed:
		o.State = fleet.ScriptFailed
	case b.noScript:
		o.State = fleet.NoScript
	case !b.started:
		o.State, o.Detail = fleet.ScriptUnknown, "The start of its script is no longer in the log, so a failure may be missing too."
	case !ended:
		o.State = fleet.ScriptRunning
	// A runner that writes return codes writes no other result, and writes its own after all of the output.
	case b.older && !b.hasResult && b.returnCode != "" && b.returnCode != success:
		o.State, o.Detail = fleet.ScriptFailed, b.returnCode
	default:
		o.State = fleet.ScriptFinished
	}
	return o
}
