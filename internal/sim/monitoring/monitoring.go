// Package monitoring is the part of the simulator that stands in for Cloud Monitoring, API v3.
//
// It stores no points: each is a function of a worker's history and the time. Package sim lends it the lock, the clock and the faults.
package monitoring

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"tpuboard/internal/sim/history"
)

// The discovery ids of the methods.
const (
	MethodSeries      = "monitoring.projects.timeSeries.list"
	MethodDescriptors = "monitoring.projects.metricDescriptors.list"
)

// Quirks chooses between behaviours that Google does not document. A sound client works under all of them.
type Quirks struct {
	OtherWorkerIDs    bool // in no project is a series' worker_id the instance id
	HostNameLabel     bool // metadata.system_labels.name holds a worker's host name
	InterruptionZeros bool // interruption_count has a series for every running worker, not only after an interruption

	NoDutyCycle    bool   // duty_cycle and the memory metrics that come with it have no series
	IdleDutyCycle  bool   // they have series on idle workers too
	IdleDuration   string // idle_duration grows (""), is "absent", or stays "zero"
	NoHostMetrics  bool   // tpu_worker has no series at all
	UptimeByNode   bool   // uptime_total is on tpu_worker, not GceTpuWorker
	SilentFamilies string // these families, such as "v2 v3", send no metrics of their chips
	ComputeNames   string // Compute Engine's percentages are under tpu/accelerator/ (""), have "other" names, or there are "none"
	AlwaysActive   bool   // active_chips counts idle chips too

	IntegerValues   bool          // percentages are INT64
	BareDescriptors bool          // descriptors are ALPHA, and give no sample period or delay
	Late            time.Duration // a point can be read only after this long
	PageSize        int           // the most points or descriptors in a page
	BillEverySeries bool          // the bill counts series before reduction, and again on each page
}

// Harsh is the hardest variant of each quirk under which idle hardware can still be found.
func Harsh() Quirks {
	return Quirks{
		NoDutyCycle: true, IdleDuration: "absent", UptimeByNode: true, SilentFamilies: "v2 v3", ComputeNames: "other", AlwaysActive: true,
		IntegerValues: true, BareDescriptors: true, Late: 3 * time.Minute, PageSize: 1000, BillEverySeries: true,
	}
}

// Check refuses values that have no meaning.
func (q Quirks) Check() error {
	switch {
	case !slices.Contains([]string{"", "absent", "zero"}, q.IdleDuration):
		return errors.New("idleDuration must be absent or zero")
	case !slices.Contains([]string{"", "other", "none"}, q.ComputeNames):
		return errors.New("computeNames must be other or none")
	case q.PageSize < 0:
		return errors.New("pageSize must not be negative")
	}
	return nil
}

// Partial makes a project's replies lack the series of one zone. The zero value is a whole reply.
type Partial struct {
	Zone           string
	ExecutionError bool // the reply admits it in executionErrors, not in unreachable
}

// Call is one API request, with all that its answer depends on.
type Call struct {
	Project     *history.Project
	Query       url.Values
	Now         time.Time
	Quirks      Quirks
	Partial     Partial
	RepeatToken bool

	Billed int // set by ListSeries: the series that Google would charge for
}

// Error is a refusal, with its rpc code.
type Error struct {
	Code    int
	Message string
}

const (
	codeInvalid     = 3
	codeNotFound    = 5
	codeUnavailable = 14
)

func invalid(format string, args ...any) *Error {
	return &Error{codeInvalid, fmt.Sprintf(format, args...)}
}

func (c *Call) pageSize(most int) (int, *Error) {
	size := 0
	if text := c.Query.Get("pageSize"); text != "" {
		var err error
		if size, err = strconv.Atoi(text); err != nil {
			return 0, invalid("Invalid value at 'page_size' (TYPE_INT32), %q", text)
		}
	}
	for _, limit := range []int{size, c.Quirks.PageSize} {
		if limit > 0 {
			most = min(most, limit)
		}
	}
	return most, nil
}

// position is where a page begins: at the item with a key, and within a series at the points before a time.
type position struct {
	Key    string
	Before int64
	Query  uint64
}

func (c *Call) queryDigest() uint64 {
	query, h := maps.Clone(c.Query), fnv.New64a()
	query.Del("pageToken")
	_, _ = h.Write([]byte(c.Project.ID + query.Encode())) // A hash never fails.
	return h.Sum64()
}

func (c *Call) position() (at position, refusal *Error) {
	token := c.Query.Get("pageToken")
	if token == "" {
		return at, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(text, &at) != nil || at.Query != c.queryDigest() {
		return at, invalid("The page token is not that of a call with these parameters.")
	}
	return at, nil
}

// token returns "" if there is no next page.
func (c *Call) token(next *position) string {
	if given := c.Query.Get("pageToken"); c.RepeatToken && given != "" {
		return given
	}
	if next == nil {
		return ""
	}
	next.Query = c.queryDigest()
	return base64.RawURLEncoding.EncodeToString(encode(next))
}

func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("monitoring: %T is not a wire type: %v", value, err))
	}
	return data
}
