package fleet

import (
	"regexp"
	"strconv"
	"time"

	"tpuboard/internal/text"
)

// WorkerLogsLast is how long Google keeps a worker's logs by default, and so how long the hosts of a deleted node are of use.
const WorkerLogsLast = 30 * text.Day

// Host is the VM behind one worker. Series and log entries name the VM, and not the node.
type Host struct {
	Name string `json:"name,omitempty"`
	ID   string `json:"id,omitempty"` // Compute Engine's instance id
	// Gap is why the id, and perhaps the name, is missing.
	Gap HostGap `json:"gap,omitempty"`
	// Former are the ids that the name had before the node last started.
	Former []string `json:"former,omitempty"`
}

// Hosts is what has been found out about the workers of one incarnation of a node. It is shared, and never changed.
type Hosts struct {
	// Run is the node's StateSince when the names were read.
	Run time.Time
	// NamedAt is when Google first gave these names, and CheckedAt when it last did.
	NamedAt   time.Time
	CheckedAt time.Time
	// Gap is why there are no names for that run. Workers then has those of an earlier one, if any.
	Gap     HostGap
	Workers []Host
}

// HostRecord is a log entry or a series that holds both a host's name and its id.
type HostRecord struct {
	Zone, Name, ID string
	Time           time.Time // zero for a series
}

// GuestAttributesBlocked marks a refusal by the organization policy that hides host names.
const GuestAttributesBlocked Subkind = "guest-attributes-blocked"

// WorkerCount is how many workers a machine has, whether or not Google lists their addresses.
func (r *Resource) WorkerCount() int {
	if r.Name.Collection == Instances {
		return 1
	}
	return max(r.Shape.Workers, len(r.Node.Workers), 1)
}

// Current reports that nothing has been seen since they were read that could have given the node other hosts.
func (h *Hosts) Current(node *Resource) bool {
	return h != nil && (node.State.Stage != Up || h.Run.Equal(node.StateSince))
}

// Of is the host of a machine's worker. It works on nil, which is all that a VM needs.
func (h *Hosts) Of(machine *Resource, worker int) Host {
	switch {
	case machine.Name.Collection == Instances && machine.Number == "":
		return Host{Name: machine.Name.ID, Gap: HostNoID}
	case machine.Name.Collection == Instances:
		return Host{Name: machine.Name.ID, ID: machine.Number}
	case !h.Current(machine) && (machine.Deleted() || machine.State.Stage != Up):
		return Host{Gap: HostNotUp}
	case !h.Current(machine):
		return Host{Gap: HostPending}
	case h.Gap != "":
		return Host{Gap: h.Gap}
	case worker >= len(h.Workers):
		return Host{Gap: HostUnnamed}
	}
	return h.Workers[worker]
}

var workerSuffix = regexp.MustCompile(`-w-\d+$`)

// HostStem is the part of a host's name that the workers of a node share.
func HostStem(name string) string { return workerSuffix.ReplaceAllString(name, "") }

func HostName(stem string, worker int) string { return stem + "-w-" + strconv.Itoa(worker) }

// HostGap is why a worker is not tied to a VM.
type HostGap string

const (
	HostPending  HostGap = "pending"
	HostNotUp    HostGap = "not-up"
	HostBlocked  HostGap = "blocked"
	HostDenied   HostGap = "denied"
	HostFailed   HostGap = "failed"
	HostUnnamed  HostGap = "unnamed"
	HostNoID     HostGap = "no-id"
	HostLogsOff  HostGap = "logs-off"
	HostNoRecord HostGap = "no-record"
	HostConflict HostGap = "conflict"
)

var hostGaps = map[HostGap]string{
	HostPending: "tpuboard is still looking up which VM this worker is.",
	HostNotUp:   "Google names a node's VMs only while it runs, and tpuboard has no names from that time.",
	HostBlocked: "The organization policy compute.disableGuestAttributesAccess hides the names of this project's worker VMs. " +
		"An organization admin can lift it for the project.",
	HostDenied:  "Google refused to name this node's VMs. Give tpuboard's account roles/tpu.viewer in the project.",
	HostFailed:  "Google failed to name this node's VMs. tpuboard will ask again.",
	HostUnnamed: "This worker has not published its host name. Google's guest agent does that, and a custom image may lack it.",
	HostNoID:    "Google has given no id for this VM.",
	HostLogsOff: "The id of this worker's VM comes from Cloud Logging, which is not being read. " +
		"Add logs to --source, turn on the Cloud Logging API, and give tpuboard's account roles/logging.viewer.",
	HostNoRecord: "No log entry or series holds both the name and the id of this worker's VM. A worker logs one when it boots, " +
		"if its service account has roles/logging.logWriter, and Google keeps it for 30 days.",
	HostConflict: "Google's records disagree about which VM this worker is, so tpuboard uses none of them.",
}

// Explain is a sentence or two for a person, with what to do where something can be done.
func (g HostGap) Explain() string { return hostGaps[g] }
