// Package logging is the part of the simulator that stands in for Cloud Logging, API v2.
//
// It stores no entries: it derives them from the history at each call. Package sim lends it the lock, the clock, the faults and the rate limit.
package logging

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// MethodList is the discovery id of the only method.
const MethodList = "logging.entries.list"

// Quirks chooses between behaviours that Google does not document. A sound client works under all of them.
type Quirks struct {
	Late           time.Duration // an entry can be read only after this long
	EmptyPages     bool          // an empty page that still carries a token precedes each real one
	PageSize       int           // the most entries in a page; default 1,000
	ReadsPerMinute int           // what other readers leave of a project's limit; default all 60

	ProjectNumbers  bool   // resourceName has the project's number
	EmptyRequest    bool   // request holds nothing but its type
	CallerOnlyFirst bool   // the last entry of a pair names no caller
	TerminateReason string // of tpu.nodes.terminate; default UNKNOWN
	ExpiryEntry     string // the end of a flex-start run logs tpu.nodes.terminate (""), a "delete" by Google's service agent, or "none"
	NodeEntries     string // a request's nodes come and go unlogged (""), in the name of Google's service "agent", or of the request's "caller"

	Runner        string // the script runner's wording: current (""), "older", "oldest", or "mixed" from machine to machine
	NoScriptLines bool   // its lines never arrive from the TPU API's nodes
	WorkerSyslog  bool   // they are also in the logs of tpu_worker
}

// Harsh is the hardest variant of each quirk under which workers can still be matched.
func Harsh() Quirks {
	return Quirks{
		Late: 20 * time.Second, EmptyPages: true, PageSize: 200, ReadsPerMinute: 30,
		ProjectNumbers: true, EmptyRequest: true, CallerOnlyFirst: true, TerminateReason: "A_NEW_REASON", ExpiryEntry: "delete", NodeEntries: "agent",
		Runner: "mixed", WorkerSyslog: true,
	}
}

// Check refuses values that have no meaning.
func (q Quirks) Check() error {
	switch {
	case !slices.Contains([]string{"", "delete", "none"}, q.ExpiryEntry):
		return errors.New("expiryEntry must be delete or none")
	case !slices.Contains([]string{"", "agent", "caller"}, q.NodeEntries):
		return errors.New("nodeEntries must be agent or caller")
	case !slices.Contains([]string{"", "older", "oldest", "mixed"}, q.Runner):
		return errors.New("runner must be older, oldest or mixed")
	case min(q.PageSize, q.ReadsPerMinute) < 0:
		return errors.New("pageSize and readsPerMinute must not be negative")
	}
	return nil
}

func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("logging: %T is not a wire type: %v", value, err))
	}
	return data
}
