package fleet

import (
	"encoding/json"
	"time"
)

// RawSpec is what to ask a source for, in that source's own JSON. It holds metadata values, which are secret.
type RawSpec = json.RawMessage

// SpecSummary is what a spec asks for, in neutral terms.
type SpecSummary struct {
	Shape    Shape
	Tier     Tier
	Calendar bool
	Labels   map[string]string
	Members  []Name
	// Accounts are the service accounts that it attaches. The empty one is the project's default.
	Accounts    []string
	ExternalIPs int
	// FixedDeadline is the time after which Google refuses the spec. It is zero when the deadline is a duration.
	FixedDeadline time.Time
}

// Copy is a spec that would ask for a resource again.
type Copy struct {
	Spec RawSpec
	// Gaps say, in a sentence each, what the original may have had that Spec lacks.
	Gaps []string
	// Sent is true if Spec is the one that tpuboard sent, and was not rebuilt from a reply.
	Sent bool
}

// SpecOrigin says how far a spec can be trusted to be whole.
type SpecOrigin string

const (
	SpecSent SpecOrigin = "sent" // tpuboard made the resource
	// SpecEarly was read before the resource started, when Google still returns its labels and metadata.
	SpecEarly SpecOrigin = "early"
	SpecLate  SpecOrigin = "late"
	SpecGiven SpecOrigin = "given" // by a person, in place of the resource's own
)

// SpecOrigin is the origin of a spec that is read from a reply with these facts.
func (f Facts) SpecOrigin() SpecOrigin {
	if f.State.Phase() == Waiting {
		return SpecEarly
	}
	return SpecLate
}

// SpecSources are all that is stored about one resource's spec.
type SpecSources struct {
	Origin SpecOrigin
	Spec   RawSpec
	// MemberIDs name the members that it was seen to have. Members has Google's JSON for each, where the spec may need it.
	MemberIDs []string
	Members   [][]byte
	Created   time.Time
	// Reservation is as the latest reply has it.
	Reservation string
	// Latest is Google's last JSON for a VM whose spec was sent from here, as a VM can be changed afterwards.
	Latest []byte
}
