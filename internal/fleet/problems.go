package fleet

import (
	"fmt"
	"slices"
	"strings"

	"tpuboard/internal/text"
)

// Field names a part of a spec. The create form uses the same names for its inputs.
type Field string

const (
	FieldProject     Field = "project"
	FieldZone        Field = "zone"
	FieldID          Field = "id"
	FieldNodeID      Field = "node_id"
	FieldType        Field = "type"
	FieldFamily      Field = "family"
	FieldTopology    Field = "topology"
	FieldRuntime     Field = "runtime"
	FieldSlices      Field = "slices"
	FieldWorkload    Field = "workload"
	FieldTier        Field = "tier"
	FieldReservation Field = "reservation"
	FieldBound       Field = "reservation_bound"
	FieldMinDuration Field = "min_duration"
	FieldRunTime     Field = "run_time"
	FieldStartAfter  Field = "start_after"
	FieldDeadline    Field = "deadline"
	FieldDescription Field = "description"
	FieldLabels      Field = "labels"
	FieldStartup     Field = "startup_script"
	FieldMetadata    Field = "metadata"
	FieldExternalIPs Field = "external_ips"
	FieldNetwork     Field = "network"
	FieldSubnetwork  Field = "subnetwork"
	FieldIPForward   Field = "ip_forward"
	FieldQueueCount  Field = "queue_count"
	FieldMoreNICs    Field = "more_networks"
	FieldCIDR        Field = "cidr"
	FieldTags        Field = "tags"
	FieldAccount     Field = "service_account"
	FieldScopes      Field = "scopes"
	FieldDataDisks   Field = "data_disks"
	FieldBootSize    Field = "boot_size"
	FieldBootImage   Field = "boot_image"
	FieldBootKey     Field = "boot_key"
	FieldBootIOPS    Field = "boot_iops"
	FieldBootSpeed   Field = "boot_throughput"
	FieldBootPool    Field = "boot_pool"
	FieldBootPrivate Field = "boot_confidential"
	FieldSecureBoot  Field = "secure_boot"
	FieldCheckpoint  Field = "autocheckpoint"
	FieldRaceZones   Field = "race_zones"
	FieldKeepWinner  Field = "keep_winner"
)

// Problem is something wrong with one field, or with the whole where Field is empty.
type Problem struct {
	Field   Field
	Kind    Kind // empty: Invalid
	Message string
}

type Problems []Problem

const (
	// MaxProblems is the most that one refusal names.
	MaxProblems      = 50
	maxProblemLength = 1000
)

func (p *Problems) Addf(field Field, format string, args ...any) {
	*p = append(*p, Problem{Field: field, Message: fmt.Sprintf(format, args...)})
}

// Of joins the messages about one field.
func (p Problems) Of(field Field) string {
	var about Problems
	for _, problem := range p {
		if problem.Field == field {
			about = append(about, problem)
		}
	}
	return about.Error()
}

// Limited drops repeats, and bounds the number and the length of the messages.
func (p Problems) Limited() Problems {
	var kept Problems
	for _, problem := range p {
		problem.Message = text.ShortenMiddle(problem.Message, maxProblemLength)
		if slices.Contains(kept, problem) {
			continue
		}
		if len(kept) == MaxProblems {
			kept.Addf("", "There are more problems than these %d.", MaxProblems)
			break
		}
		kept = append(kept, problem)
	}
	return kept
}

func (p Problems) Error() string {
	var messages []string
	for _, problem := range p.Limited() {
		messages = append(messages, problem.Message)
	}
	return strings.Join(messages, " ")
}

// Err is nil when there are no problems.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	return p
}
