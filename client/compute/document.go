package compute

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
)

// groupDocument is what is stored of a group: Google's JSON for it and for the parts that hold its spec.
// A VM's document is Google's JSON for the instance.
type groupDocument struct {
	Group    json.RawMessage `json:"group"`
	Template json.RawMessage `json:"template,omitempty"`
	Policy   json.RawMessage `json:"policy,omitempty"`
}

// digestOf adds to the digest of Google's JSON whatever else an observation depends on.
func digestOf(document uint64, more ...string) uint64 {
	sum := fnv.New64a()
	_, _ = fmt.Fprintf(sum, "%x %q", document, more) // a hash never fails to write
	return sum.Sum64()
}
