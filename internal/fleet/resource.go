package fleet

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/text"
)

// Resource is one incarnation: a name with its createTime. Once the store has handed it out it is shared, and never changed.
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
	// PartOf is the resource that a machine is a member of. It is zero for one that stands alone.
	PartOf  Name    `json:"partOf,omitzero"`
	Request Request `json:"request,omitzero"`
	Node    Node    `json:"node,omitzero"`

	Calendar bool `json:"calendar,omitempty"` // it draws on a calendar reservation, which needs no quota

	// Emptied marks a group whose size is set to 0.
	Emptied bool `json:"emptied,omitempty"`
	// NewestVM is when the newest VM of a slice that is ending or has ended was made. It tells one run's end from the next one's.
	NewestVM time.Time `json:"newestVM,omitzero"`
	// SelfDeleting marks a VM that Google deletes when it ends it.
	SelfDeleting bool `json:"selfDeleting,omitempty"`

	// Pool marks a group of independent VMs, which is no slice. Its Shape.Slices counts them, and can change.
	Pool bool `json:"pool,omitempty"`
	// RunsIn is the zone of a regional group's VMs, once Google has chosen it.
	RunsIn  string  `json:"runsIn,omitempty"`
	Manager Manager `json:"manager,omitzero"`
	// Number is Google's id for the incarnation, where its operations name their target by one.
	Number string `json:"number,omitempty"`
}

// Manager is the service that owns a resource. tpuboard never changes what has one.
type Manager struct {
	Service  string `json:"service"` // GKE
	Cluster  string `json:"cluster,omitempty"`
	Location string `json:"location,omitempty"` // the cluster's
	Pool     string `json:"pool,omitempty"`
}

const GKE = "gke"

func (f Facts) Managed() bool { return f.Manager.Service != "" }

// Record is what tpuboard knows beyond Google's reply.
type Record struct {
	Key        int64
	Lineage    Lineage
	StateSince time.Time
	// Witnessed is false when the state began while we were not watching, so it has lasted "at least" this long.
	Witnessed bool
	DeletedAt time.Time
	// ShortSince is when a running request was first seen without all of its nodes. Shortfall is set once that counts as a problem.
	ShortSince time.Time
	Shortfall  Shortfall
	// Creator and Deleter are nil while unknown. What a requeue made has the creator of the original.
	Creator, Deleter *Caller
}

// Lineage is the series of incarnations under one name. They share an owner, a note and protection.
type Lineage struct {
	Key       int64
	Owner     string // who created it here, or was assigned it
	Note      string
	Protected bool
}

// LineageGap is how long a name lies unused before it starts a new lineage.
const LineageGap = 7 * text.Day

type Request struct {
	Initiator string `json:"initiator,omitempty"`
	Failure   *Error `json:"failure,omitempty"`
	// WaitReason is what Google last said while it keeps trying. It is no failure.
	WaitReason  *Error        `json:"waitReason,omitempty"`
	NodeIDs     []string      `json:"nodeIds,omitempty"`
	StartAfter  time.Time     `json:"startAfter,omitzero"`
	StartBy     time.Time     `json:"startBy,omitzero"`
	Reservation string        `json:"reservation,omitempty"`
	MinDuration time.Duration `json:"minDuration,omitempty"`
	RunFor      time.Duration `json:"runFor,omitempty"`
	RunUntil    time.Time     `json:"runUntil,omitzero"`
}

type Node struct {
	Health            string       `json:"health,omitempty"` // Google's own word
	Report            HealthReport `json:"report,omitzero"`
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
	Type    string    `json:"type"` // Google's own word
	Label   string    `json:"label"`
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
	Type    string `json:"type,omitempty"`
	Ongoing bool   `json:"ongoing,omitempty"`
	// CanStart marks pending maintenance that Google lets a person start now.
	CanStart    bool      `json:"canStart,omitempty"`
	Start       time.Time `json:"start,omitzero"`
	LatestStart time.Time `json:"latestStart,omitzero"`
	End         time.Time `json:"end,omitzero"`
}

func (r *Resource) Deleted() bool { return !r.DeletedAt.IsZero() }

// Standalone reports a resource that is a member of no other, so that its chips count as its own.
func (f Facts) Standalone() bool { return f.PartOf == Name{} }

// Root is the name whose lineage the resource shares: that of what it is part of, or its own.
func (r *Resource) Root() Name { return cmp.Or(r.PartOf, r.Name) }

// EndedBy names who ended a request, where Google says.
func (r *Resource) EndedBy() string {
	switch cause := r.State.Cause; {
	case r.Request.Initiator == "", cause == "", r.State.HasFailed():
		return ""
	case cause.IsGoogles():
		return "Google"
	case cause == ByPerson:
		return "a user"
	}
	return r.Request.Initiator
}

// Seal prepares a resource to be shared. Nothing in it may change afterwards.
func (r *Resource) Seal() {
	texts := []string{r.Name.ID, r.PartOf.ID, r.Lineage.Note, r.Shape.Type, r.Name.Zone, r.Name.Project}
	if r.InCompute() {
		texts = append(texts, r.RunsIn, r.Manager.Service, r.Manager.Cluster, r.Manager.Pool)
	}
	if r.Creator != nil {
		texts = append(texts, r.Creator.Name, r.Creator.Via)
	}
	for key, value := range r.Labels {
		if key != ActionLabel {
			texts = append(texts, key+"="+value)
		}
	}
	r.searchText = strings.ToLower(strings.Join(texts, " "))
}

// SearchText is its words in lower case, for a search to look in.
func (r *Resource) SearchText() string { return r.searchText }

// InternalOnly reports a worker that is known to have no external address.
func (r *Resource) InternalOnly(worker int) bool {
	return worker < len(r.Node.Workers) && r.Node.Workers[worker].ExternalIP == ""
}
