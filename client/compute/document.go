package compute

import "encoding/json"

// groupDocument is what is stored of a group: Google's JSON for it and for the parts that hold its spec.
// A VM's document is Google's JSON for the instance.
type groupDocument struct {
	Group    json.RawMessage `json:"group"`
	Template json.RawMessage `json:"template,omitempty"`
	Policy   json.RawMessage `json:"policy,omitempty"`
}
