package fleet

import (
	"slices"
	"strings"
	"time"
)

// Pool is one of the quotas that Google keeps for each family.
type Pool string

const (
	OnDemandPool    Pool = "on-demand"
	PreemptiblePool Pool = "preemptible"
	ReservedPool    Pool = "reserved"
	// UnknownPool holds what API v2 does not give a tier for.
	UnknownPool Pool = "unknown"
)

func (t Tier) Pool() Pool {
	switch t {
	case OnDemand, Guaranteed:
		return OnDemandPool
	case Spot, BestEffort, FlexStart:
		return PreemptiblePool
	case Reserved:
		return ReservedPool
	}
	return UnknownPool
}

func QuotaFamilies() []string {
	return []string{"v2", "v2-pod", "v3", "v3-pod", "v4", "v5e", "v5e-serving", "v5p", "v6e"}
}

// QuotaFamily is the family as quota counts it, which for some depends on the size of a slice.
// An accelerator that is new to us stands for itself.
func (s Shape) QuotaFamily() string {
	switch perSlice := s.Cores / max(s.Slices, 1); {
	case !s.Known():
		return s.Type
	case (s.Family == "v2" || s.Family == "v3") && perSlice > 8:
		return s.Family + "-pod"
	case s.Family == "v5e" && perSlice <= 8:
		return "v5e-serving"
	}
	return s.Family
}

// Region drops a zone's last part, which is not always one letter. The location of a regional group is its own region.
func Region(zone string) string {
	if strings.Count(zone, "-") == 1 && zone != AllZones {
		return zone
	}
	return zone[:max(strings.LastIndexByte(zone, '-'), 0)]
}

// RequestCount stands in a Limit's Family for the cap on the number of requests.
const RequestCount = "requests"

// Limit is a quota in cores, or in requests. It is stored as JSON.
type Limit struct {
	Project  string `json:"project,omitempty"` // empty: any
	Family   string `json:"family"`
	Pool     Pool   `json:"pool,omitempty"`
	Regional bool   `json:"regional,omitempty"`
	Place    string `json:"place,omitempty"` // a zone or a region; empty: each that has no limit of its own
	Value    int    `json:"value"`           // negative: unlimited
}

// QuotaReading is what Google last said of a project's limits.
type QuotaReading struct {
	Limits []Limit
	ReadAt time.Time
	Error  *Error // of the latest attempt; Limits are then those of the last good read
}

// Price is a list price in US dollars for a chip-hour.
type Price struct {
	Project string // empty: any
	Family  string // as quota counts it, or the plain family
	Region  string // empty: any
	Tier    Tier
	USD     float64
}

// Allowance is hardware that a research grant covers. An empty list covers anything.
type Allowance struct {
	Project      string
	Zones, Types []string // a type may be a family
	Tiers        []Tier
	Until        time.Time
}

func (a Allowance) Covers(zone string, shape Shape, tier Tier) bool {
	return Allows(a.Zones, zone) && (Allows(a.Types, shape.Type) || Allows(a.Types, shape.Family)) && (len(a.Tiers) == 0 || slices.Contains(a.Tiers, tier))
}
