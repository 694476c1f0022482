package fleet

import (
	"strconv"
	"strings"
	"time"
)

// Resource is one incarnation of a request or a node: a name with its createTime.
// Once the store has handed it out it is shared, and never changed.
type Resource struct {
	Name       Name
	CreateTime time.Time
	Facts
	Record
	searchText string
}

// Facts is what Google said, in neutral terms. It is stored as JSON.
type Facts struct {
	State   State             `json:"state"`
	Shape   Shape             `json:"shape"`
	Tier    Tier              `json:"tier"`
	Runtime string            `json:"runtime,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	Request Request           `json:"request,omitzero"`
	Node    Node              `json:"node,omitzero"`

	Calendar bool `json:"calendar,omitempty"` // it draws on a calendar reservation, which needs no quota
}

// Record is what tpuboard knows beyond Google's reply.
type Record struct {
	Key        int64
	Lineage    Lineage
	StateSince time.Time
	// Witnessed is false when the state began while we were not watching, so it has lasted "at least" this long.
	Witnessed bool
	DeletedAt time.Time
	// ShortSince is when an ACTIVE request was first seen without all of its nodes, and Shortfall what has come of that.
	ShortSince time.Time
	Shortfall  Shortfall
}

// Lineage is the run of incarnations under one name.
type Lineage struct {
	Key       int64
	Owner     string // who created it here, or was assigned it
	Note      string
	Protected bool
}

// LineageGap is how long a name lies unused before it starts a new lineage.
const LineageGap = 7 * Day

type Request struct {
	Initiator   string        `json:"initiator,omitempty"`
	Failure     *Error        `json:"failure,omitempty"`
	NodeIDs     []string      `json:"nodeIds,omitempty"`
	StartAfter  time.Time     `json:"startAfter,omitzero"`
	StartBy     time.Time     `json:"startBy,omitzero"`
	Reservation string        `json:"reservation,omitempty"`
	MinDuration time.Duration `json:"minDuration,omitempty"`
	RunFor      time.Duration `json:"runFor,omitempty"`
	RunUntil    time.Time     `json:"runUntil,omitzero"`
}

type Node struct {
	RequestID         string       `json:"requestId,omitempty"`
	Health            string       `json:"health,omitempty"`
	HealthDescription string       `json:"healthDescription,omitempty"`
	Workers           []Worker     `json:"workers,omitempty"`
	Symptoms          []Symptom    `json:"symptoms,omitempty"`
	Maintenance       *Maintenance `json:"maintenance,omitempty"`
	EndsAt            time.Time    `json:"endsAt,omitzero"`
}

type Worker struct {
	InternalIP string `json:"ip,omitempty"`
	ExternalIP string `json:"externalIp,omitempty"`
	// OtherIPs are those of its further interfaces, separated by spaces.
	OtherIPs string `json:"otherIps,omitempty"`
}

func (w Worker) Addresses() []string {
	return strings.Fields(w.InternalIP + " " + w.ExternalIP + " " + w.OtherIPs)
}

type Symptom struct {
	Type    string    `json:"type"`
	Worker  string    `json:"worker,omitempty"`
	Details string    `json:"details,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// On reports whether the symptom belongs to a worker. Google's id for one is
// an index in every reply seen; a VM's name, which ends in -w-INDEX, is taken too.
func (s Symptom) On(worker int) bool {
	index := strconv.Itoa(worker)
	return s.Worker == index || strings.HasSuffix(s.Worker, "-w-"+index)
}

type Maintenance struct {
	Type          string    `json:"type,omitempty"`
	Status        string    `json:"status,omitempty"`
	CanReschedule bool      `json:"canReschedule,omitempty"`
	Start         time.Time `json:"start,omitzero"`
	LatestStart   time.Time `json:"latestStart,omitzero"`
	End           time.Time `json:"end,omitzero"`
}

func (m *Maintenance) Ongoing() bool { return m != nil && m.Status == "ONGOING" }

func (r *Resource) Deleted() bool { return !r.DeletedAt.IsZero() }

// Root is the name whose lineage the resource shares: its request's, or its own.
func (r *Resource) Root() Name {
	if r.Node.RequestID != "" {
		return r.Name.Sibling(Requests, r.Node.RequestID)
	}
	return r.Name
}

// EndedBy names who suspended a request. Google says so in no other state.
func (r *Resource) EndedBy() string {
	if r.State != Suspending && r.State != Suspended {
		return ""
	}
	switch r.Request.Initiator {
	case "SERVICE":
		return "Google"
	case "USER":
		return "a user"
	}
	return r.Request.Initiator
}
