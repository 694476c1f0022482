// Package computespec is what can be asked of Compute Engine: a TPU VM, or a slice of them. It validates and copies
// specs, and turns them into the bodies of Google's calls. It does no I/O.
package computespec

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Spec is tpuboard's own description of a VM or a slice. The target's collection says which of the two it is.
type Spec struct {
	AcceleratorType string     `json:"acceleratorType"`
	Tier            fleet.Tier `json:"tier"`
	Topology        string     `json:"topology,omitempty"`
	Reservation     string     `json:"reservation,omitempty"`
	RunFor          string     `json:"runFor,omitempty"`
	WaitFor         string     `json:"waitFor,omitempty"`
	Image           string     `json:"image,omitempty"`
	DiskGB          int        `json:"diskGb,omitempty"`
	Network         string     `json:"network,omitempty"`
	Subnetwork      string     `json:"subnetwork,omitempty"`
	// ExternalIPs is true when absent, as in gcloud.
	ExternalIPs    *bool             `json:"externalIps,omitempty"`
	ServiceAccount string            `json:"serviceAccount,omitempty"`
	Scopes         []string          `json:"scopes,omitempty"`
	Tags           []string          `json:"tags,omitempty"`
	Labels         map[string]string `json:"labels,omitempty"`
	Metadata       map[string]string `json:"metadata,omitempty"`
}

const (
	// NoAccount, as the service account, attaches none.
	NoAccount      = "none"
	defaultAccount = "default"

	fieldNames = "acceleratorType, tier, topology, reservation, runFor, waitFor, image, diskGb, network, subnetwork, " +
		"externalIps, serviceAccount, scopes, tags, labels and metadata"
)

// Parse reads a spec and tidies its spelling. It refuses unknown fields, since what they ask for would be dropped.
func Parse(raw []byte) (*Spec, error) {
	var spec Spec
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&spec); err != nil {
		return nil, fleet.Errorf(fleet.Invalid, "The spec is not one for Compute Engine: %s. Its fields are %s.", text.JSONFault(err), fieldNames)
	}
	spec.Tidy()
	return &spec, nil
}

func (s *Spec) Raw() fleet.RawSpec {
	raw, _ := json.Marshal(s) // it holds only strings, numbers and booleans
	return raw
}

// Tidy gives each field one spelling, and drops the label that tied the spec to one action.
func (s *Spec) Tidy() {
	for _, field := range []*string{&s.Reservation, &s.RunFor, &s.WaitFor, &s.Image, &s.Network, &s.Subnetwork} {
		*field = strings.TrimSpace(*field)
	}
	s.AcceleratorType = strings.ToLower(strings.TrimSpace(s.AcceleratorType))
	s.Topology = strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(s.Topology), "")), "×", "x")
	s.Tier = fleet.Tier(text.Keyword(string(s.Tier)))
	s.ServiceAccount = strings.ToLower(strings.TrimSpace(s.ServiceAccount))
	if s.ServiceAccount == defaultAccount {
		s.ServiceAccount = ""
	}
	for i, scope := range s.Scopes {
		s.Scopes[i] = scopeURL(strings.TrimSpace(scope))
	}
	for i, tag := range s.Tags {
		s.Tags[i] = strings.TrimSpace(tag)
	}
	delete(s.Labels, fleet.ActionLabel)
}

func (s *Spec) HasExternalIPs() bool { return s.ExternalIPs == nil || *s.ExternalIPs }

// RunTime is zero when there is no limit.
func (s *Spec) RunTime() time.Duration {
	d, _ := text.ParseDuration(s.RunFor) // Validate reports what is unreadable
	return d
}

// WaitTime is how long a single flex-start VM waits for capacity: the longest that Google allows, unless the spec says.
func (s *Spec) WaitTime() time.Duration {
	d, err := text.ParseDuration(s.WaitFor)
	if err != nil {
		return MaxWait
	}
	return d
}

// Withhold removes the metadata, in place, and returns the keys that it had.
func (s *Spec) Withhold() []string {
	keys := slices.Sorted(maps.Keys(s.Metadata))
	s.Metadata = nil
	return keys
}
