package apireport

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	stable "google.golang.org/api/tpu/v2"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/tpuspec"
)

// documentedWords has the values of each enum, by schema and field. The generated types hold them only as comments.
func documentedWords() map[string][]string {
	return map[string][]string{
		"QueuedResourceState.state": {"STATE_UNSPECIFIED", "CREATING", "ACCEPTED", "PROVISIONING", "FAILED", "DELETING", "ACTIVE",
			"SUSPENDING", "SUSPENDED", "WAITING_FOR_RESOURCES"},
		"QueuedResourceState.stateInitiator": {"STATE_INITIATOR_UNSPECIFIED", "USER", "SERVICE"},
		"Node.state": {"STATE_UNSPECIFIED", "CREATING", "READY", "RESTARTING", "REIMAGING", "DELETING", "REPAIRING", "STOPPED",
			"STOPPING", "STARTING", "PREEMPTED", "TERMINATED", "HIDING", "HIDDEN", "UNHIDING", "UNKNOWN"},
		"Node.health": {"HEALTH_UNSPECIFIED", "HEALTHY", "TIMEOUT", "UNHEALTHY_TENSORFLOW", "UNHEALTHY_MAINTENANCE"},
		"Symptom.symptomType": {"SYMPTOM_TYPE_UNSPECIFIED", "LOW_MEMORY", "OUT_OF_MEMORY", "EXECUTE_TIMED_OUT", "MESH_BUILD_FAIL",
			"HBM_OUT_OF_MEMORY", "PROJECT_ABUSE"},
		"UpcomingMaintenance.type":              {"UNKNOWN_TYPE", "SCHEDULED", "UNSCHEDULED"},
		"UpcomingMaintenance.maintenanceStatus": {"UNKNOWN", "PENDING", "ONGOING"},
	}
}

func unknownWords(s *sample, t *tally) {
	documented := documentedWords()
	s.countFields(t, func(f field) string {
		words, isEnum := documented[f.schema+"."+f.name]
		var word string
		if !isEnum || json.Unmarshal(f.value, &word) != nil || word == "" || slices.Contains(words, word) {
			return ""
		}
		return f.schema + "." + f.name + "=" + printable(word, enumWord)
	})
}

func unknownFields(s *sample, t *tally) {
	s.countFields(t, func(f field) string {
		if f.documented {
			return ""
		}
		return f.schema + "." + printable(f.name, camelWord)
	})
}

// field is one member of an object in a document.
type field struct {
	schema, name string
	value        json.RawMessage
	documented   bool
}

// countFields counts each request and node, with what describe has to say of its fields.
func (s *sample) countFields(t *tally, describe func(field) string) {
	requestSchema, nodeSchema := reflect.TypeFor[alpha.QueuedResource](), reflect.TypeFor[alpha.Node]()
	if s.api == tpuspec.V2 {
		requestSchema, nodeSchema = reflect.TypeFor[stable.QueuedResource](), reflect.TypeFor[stable.Node]()
	}
	count := func(document json.RawMessage, schema reflect.Type) {
		var words []string
		walk(document, schema, func(f field) {
			if word := describe(f); word != "" {
				words = append(words, word)
			}
		})
		t.countWords(words...)
	}
	for _, r := range s.requests {
		count(r.document, requestSchema)
	}
	for _, n := range s.nodes {
		count(n.document, nodeSchema)
	}
}

// walk follows a document through the types that are generated from the discovery document.
// It enters neither a map, whose keys are the user's, nor an unknown field, which may be a map.
func walk(value json.RawMessage, schema reflect.Type, visit func(field)) {
	switch schema.Kind() {
	case reflect.Pointer:
		walk(value, schema.Elem(), visit)
	case reflect.Slice:
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items) // what is not a list has no items
		for _, item := range items {
			walk(item, schema.Elem(), visit)
		}
	case reflect.Struct:
		var members map[string]json.RawMessage
		_ = json.Unmarshal(value, &members) // what is not an object has no members
		for name, member := range members {
			memberType, documented := typeOfField(schema, name)
			visit(field{schema: schema.Name(), name: name, value: member, documented: documented})
			if documented {
				walk(member, memberType, visit)
			}
		}
	}
}

func typeOfField(schema reflect.Type, name string) (reflect.Type, bool) {
	for f := range schema.Fields() {
		if tagged, _, _ := strings.Cut(f.Tag.Get("json"), ","); tagged == name && name != "-" {
			return f.Type, true
		}
	}
	return nil, false
}
