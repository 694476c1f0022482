package form

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// Clock resolves the times that people type. Zone is the browser's, or nil where it did not say.
type Clock struct {
	Now  time.Time
	Zone *time.Location
}

type builder struct {
	Draft
	Clock
	problems fleet.Problems
}

// Spec builds a spec from the fields that can be parsed, and reports those that cannot. tpuspec.Validate checks the result.
func (d Draft) Spec(clock Clock) (*tpuspec.Spec, fleet.Problems) {
	b := &builder{Draft: d.WithoutUnsent(), Clock: clock}
	return b.finish(&tpu.Tpu{NodeSpec: []*tpu.NodeSpec{b.nodeSpec()}})
}

func (b *builder) finish(nodes *tpu.Tpu) (*tpuspec.Spec, fleet.Problems) {
	spec := &tpuspec.Spec{Tpu: nodes, QueueingPolicy: b.policy(), RunDuration: b.runDuration()}
	b.setTier(spec)
	if canonical, err := tpuspec.CanonicalIn(b.Target().Project, spec); err == nil {
		spec = canonical
	}
	return spec, b.problems
}

func (b *builder) nodeSpec() *tpu.NodeSpec {
	nodeSpec := &tpu.NodeSpec{Node: b.node()}
	id, count := cmp.Or(b.Text(fleet.FieldNodeID), b.Text(fleet.FieldID)), b.number(fleet.FieldSlices, b.Text(fleet.FieldSlices))
	if b.Text(fleet.FieldNodeID) == "" && !fleet.ValidID(id) {
		id = "" // so that the problem is reported once, on the request id
	}
	workload := enum(b.Text(fleet.FieldWorkload))
	if count > 1 {
		nodeSpec.MultiNodeParams = &tpu.MultiNodeParams{NodeCount: count, NodeIdPrefix: id, WorkloadType: workload}
		return nodeSpec
	}
	if workload != "" {
		b.problems.Addf(fleet.FieldWorkload, "A workload type applies only to two or more slices.")
	}
	nodeSpec.NodeId = id
	return nodeSpec
}

func (b *builder) setTier(spec *tpuspec.Spec) {
	tier := fleet.Tier(text.Keyword(b.Text(fleet.FieldTier)))
	if !slices.Contains(fleet.Tiers(), tier) {
		b.problems.Addf(fleet.FieldTier, "Choose a tier.")
	}
	minimum := b.duration(fleet.FieldMinDuration)
	switch tier {
	case fleet.Spot:
		spec.Spot = &tpu.Spot{}
	case fleet.BestEffort:
		spec.BestEffort = &tpu.BestEffort{}
	case fleet.FlexStart:
		spec.ProvisioningModel = "FLEX_START"
	case fleet.Guaranteed:
		spec.Guaranteed = &tpu.Guaranteed{MinDuration: minimum}
	case fleet.Reserved:
		b.setReserved(spec, minimum)
	}
	if minimum != "" && spec.Guaranteed == nil {
		b.problems.Addf(fleet.FieldMinDuration, "A minimum duration belongs to the guaranteed tier. Clear it, or choose that tier.")
	}
	if tier != fleet.Reserved && (b.Text(fleet.FieldReservation) != "" || b.Ticked(fleet.FieldBound)) {
		b.problems.Addf(fleet.FieldReservation, "A reservation belongs to the reserved tier. Clear it, or choose that tier.")
	}
}

func (b *builder) setReserved(spec *tpuspec.Spec, minimum string) {
	spec.ReservationName = b.Text(fleet.FieldReservation)
	if spec.ReservationName != "" && !strings.Contains(spec.ReservationName, "/") {
		spec.ReservationName = b.Target().Location() + "/reservations/" + spec.ReservationName
	}
	if b.Ticked(fleet.FieldBound) {
		spec.ProvisioningModel = "RESERVATION_BOUND"
	}
	if anyReservation := spec.ReservationName == "" && spec.ProvisioningModel == ""; anyReservation || minimum != "" {
		spec.Guaranteed = &tpu.Guaranteed{Reserved: anyReservation, MinDuration: minimum}
	}
}

// policy builds the queueing policy. Google takes a start and a deadline together only as times, so durations are then converted.
func (b *builder) policy() *tpu.QueueingPolicy {
	after, until := b.moment(fleet.FieldStartAfter), b.moment(fleet.FieldDeadline)
	if after != (moment{}) && until != (moment{}) {
		return &tpu.QueueingPolicy{ValidInterval: &tpu.Interval{StartTime: after.fixed(b.Now), EndTime: until.fixed(b.Now)}}
	}
	return &tpu.QueueingPolicy{ValidAfterDuration: after.duration, ValidAfterTime: after.time, ValidUntilDuration: until.duration, ValidUntilTime: until.time}
}

func (b *builder) runDuration() *tpu.RunDuration {
	end := b.moment(fleet.FieldRunTime)
	return &tpu.RunDuration{MaxRunDuration: end.duration, TerminationTime: end.time}
}

// moment is a duration or a time, in Google's spelling.
type moment struct{ duration, time string }

func (m moment) fixed(now time.Time) string {
	return cmp.Or(m.time, text.GoogleTime(now.Truncate(time.Second).Add(text.ReadDuration(m.duration))))
}

// Future reads a time, or a duration from now.
func (c Clock) Future(typed string) (time.Time, error) {
	if !isDuration(typed) {
		t, err := c.readTime(typed)
		return t.UTC(), err
	}
	d, err := text.ParseWait(typed)
	return c.Now.Add(d), err
}

func (b *builder) moment(field fleet.Field) moment {
	typed := b.Text(field)
	if isDuration(typed) {
		return moment{duration: b.duration(field)}
	}
	t, err := b.readTime(typed)
	if err != nil {
		b.problems.Addf(field, "%v", err)
		return moment{}
	}
	// Validation finds this too, but only here is it known in which zone the time was typed.
	if what := map[fleet.Field]string{fleet.FieldDeadline: "deadline", fleet.FieldRunTime: "end time"}[field]; what != "" && !t.After(b.Now) {
		b.problems.Addf(field, "The %s, %s, has passed.", what, text.ZonedText(t))
	}
	return moment{time: text.GoogleTime(t)}
}

func (b *builder) duration(field fleet.Field) string {
	typed := strings.TrimPrefix(b.Lower(field), "in ")
	if typed == "" {
		return ""
	}
	d, err := text.ParseDuration(typed)
	if err != nil {
		b.problems.Addf(field, "%v", err)
		return ""
	}
	return text.GoogleDuration(d)
}

func (b *builder) number(field fleet.Field, text string) int64 {
	if text == "" {
		return 0
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		b.problems.Addf(field, "%q is not a whole number from 1 up.", text)
		return 0
	}
	return n
}

// enum spells a keyword as Google does: read-only becomes READ_ONLY.
func enum(typed string) string {
	return strings.ToUpper(strings.ReplaceAll(text.Keyword(typed), "-", "_"))
}
