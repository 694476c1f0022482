package telemetry

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unicode"

	"tpuboard/client/logging"
	"tpuboard/internal/fleet"
)

// loggedCall is what the one or two entries of an operation say.
type loggedCall struct {
	verb fleet.LoggedVerb
	// began and by come from its first entry, and are zero until that has been read.
	began  time.Time
	by     fleet.Caller
	reason string
	// number is Compute Engine's id for the incarnation, if the entry has it.
	number           string
	finished, failed bool
	// heard is when it was first read, and done is set once it has been credited or is of no use.
	heard time.Time
	done  bool
}

func (c *loggedCall) counts(verb fleet.LoggedVerb) bool {
	return c.verb == verb && !c.failed && !c.began.IsZero()
}

// method is the end of a methodName, whose start differs with the API's version.
type method struct {
	suffix string
	verb   fleet.LoggedVerb
	reason string
}

var (
	tpuMethods = []method{
		{suffix: ".CreateQueuedResource", verb: fleet.LoggedCreate}, {suffix: ".CreateNode", verb: fleet.LoggedCreate},
		{suffix: ".DeleteQueuedResource", verb: fleet.LoggedDelete}, {suffix: ".DeleteNode", verb: fleet.LoggedDelete},
		{suffix: ".ResetQueuedResource", verb: fleet.LoggedReset},
		{suffix: "tpu.nodes.terminate", verb: fleet.LoggedEnd, reason: fleet.UnknownReason},
	}
	// The missing letter covers regionInstanceGroupManagers.
	computeCalls = []method{
		{suffix: ".instances.insert", verb: fleet.LoggedCreate}, {suffix: "nstanceGroupManagers.insert", verb: fleet.LoggedCreate},
		{suffix: ".instances.delete", verb: fleet.LoggedDelete}, {suffix: "nstanceGroupManagers.delete", verb: fleet.LoggedDelete},
	}
	computeResets  = []method{{suffix: ".instances.reset", verb: fleet.LoggedReset}}
	computeEndings = []method{
		{".instances.preempted", fleet.LoggedEnd, "preempted"},
		{".instances.hostError", fleet.LoggedEnd, "host error"},
		{".instances.terminateOnHostMaintenance", fleet.LoggedEnd, "host maintenance"},
		{".instances.deferredDelete", fleet.LoggedEnd, "run time over"},
		{".instances.deferredStop", fleet.LoggedEnd, "run time over"},
	}
)

func methodOf(name string) (method, bool) {
	for _, methods := range [][]method{tpuMethods, computeCalls, computeResets, computeEndings} {
		for _, m := range methods {
			if strings.HasSuffix(name, m.suffix) {
				return m, true
			}
		}
	}
	return method{}, false
}

// targetOf ignores the project in the path, which may be its number.
func targetOf(project, path string) (fleet.Name, bool) {
	part := strings.Split(path, "/")
	if len(part) != 6 {
		return fleet.Name{}, false
	}
	name := fleet.Name{Project: project, Zone: part[3], Collection: fleet.Collection(part[4]), ID: part[5]}
	return name, name.Source() != ""
}

// add takes in an entry of the operation. Reading one twice changes nothing.
func (c *loggedCall) add(entry logging.Entry, m method) {
	op := entry.Operation
	alone := !op.First && !op.Last
	c.verb, c.finished = m.verb, c.finished || op.Last || alone
	if m.verb == fleet.LoggedEnd {
		c.began, c.reason = cmp.Or(c.began, entry.Timestamp), cmp.Or(plainReason(entry.Audit.Metadata.TerminateReason), m.reason)
		return
	}
	c.failed = c.failed || entry.Audit.Status.Code != 0 || entry.Severity == "ERROR"
	if op.First || alone {
		c.began, c.by = entry.Timestamp, callerOf(entry.Audit)
		c.number = cmp.Or(entry.Resource.Labels["instance_id"], entry.Resource.Labels["instance_group_manager_id"])
	}
}

var enumWord = regexp.MustCompile(`^[A-Za-z_]{1,60}$`)

// plainReason is empty for anything but one of Google's enums, as reasons are kept for good.
func plainReason(word string) string {
	if !enumWord.MatchString(word) {
		return ""
	}
	return strings.ToLower(strings.ReplaceAll(word, "_", " "))
}

// googlesAgent matches the accounts that Google's own services act as.
var googlesAgent = regexp.MustCompile(`^(service-\d+@.*\.gserviceaccount\.com|\d+@cloudservices\.gserviceaccount\.com|system@google\.com)$`)

// callerOf credits the start of a chain of impersonation. An account that runs on a VM has one of Google's agents there, which is passed over.
func callerOf(audit logging.Audit) fleet.Caller {
	auth := audit.Authentication
	caller := fleet.Caller{Name: cmp.Or(address(auth.Email), printable(auth.Subject)), Tool: toolOf(audit.RequestMetadata.UserAgent)}
	for _, link := range auth.Delegation {
		if first := address(link.FirstParty.Email); first != "" && !googlesAgent.MatchString(first) {
			caller.Name, caller.Via = first, caller.Name
			break
		}
	}
	return caller
}

// address is empty for one that Google has blanked in part, such as a...n@example.org. It lowers only ASCII letters, as sign-in does.
func address(email string) string {
	if strings.Contains(email, "...") {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, printable(email))
}

func printable(name string) string {
	const longest = 400
	if len(name) > longest || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return ""
	}
	return name
}

// tools has what a user agent may hold, with wrappers before the libraries that they use. Nothing else of it is kept, since the caller writes it.
var tools = []struct{ mark, name string }{
	{"terraform", "Terraform"}, {"pulumi", "Pulumi"}, {"skypilot", "SkyPilot"}, {"gcloud", "gcloud"}, {"google-cloud-sdk", "gcloud"},
	{"mozilla/", "a browser"}, {"python", "Python"}, {"gl-go", "Go"}, {"google-api-go", "Go"}, {"curl/", "curl"},
}

func toolOf(userAgent string) string {
	userAgent = strings.ToLower(userAgent)
	for _, tool := range tools {
		if strings.Contains(userAgent, tool.mark) {
			return tool.name
		}
	}
	return ""
}
