package logging

import (
	"encoding/json"
	"strings"
	"time"

	"tpuboard/internal/sim/filter"
)

// entryFields are those of Google's LogEntry that a filter may name.
var entryFields = strings.Fields("logName resource timestamp receiveTimestamp severity insertId labels operation " +
	"protoPayload jsonPayload textPayload httpRequest sourceLocation trace spanId")

type entry struct {
	LogName   string            `json:"logName"`
	Resource  resource          `json:"resource"`
	Timestamp time.Time         `json:"timestamp"`
	Received  time.Time         `json:"receiveTimestamp"`
	Severity  string            `json:"severity"`
	InsertID  string            `json:"insertId"`
	Labels    map[string]string `json:"labels,omitempty"`
	Operation operation         `json:"operation,omitzero"`
	Audit     auditLog          `json:"protoPayload,omitzero"`
	JSON      message           `json:"jsonPayload,omitzero"`
	Text      string            `json:"textPayload,omitempty"`
}

type resource struct {
	Type   string            `json:"type"`
	Labels map[string]string `json:"labels"`
}

type operation struct {
	ID       string `json:"id"`
	Producer string `json:"producer"`
	First    bool   `json:"first,omitempty"`
	Last     bool   `json:"last,omitempty"`
}

type message struct {
	Message string `json:"message"`
}

// field reads the usual fields directly, and any other from the entry's JSON, which is slow.
func (e *entry) field(path string) filter.Value {
	switch path {
	case "timestamp":
		return filter.Value{Time: e.Timestamp}
	case "receiveTimestamp":
		return filter.Value{Time: e.Received}
	case "severity":
		return filter.Value{Text: e.Severity}
	case "protoPayload.serviceName":
		return filter.Value{Text: e.Audit.Service}
	case "protoPayload.methodName":
		return filter.Value{Text: e.Audit.Method}
	case "protoPayload.resourceName":
		return filter.Value{Text: e.Audit.Resource}
	case "jsonPayload.message":
		return filter.Value{Text: e.JSON.Message}
	case "textPayload":
		return filter.Value{Text: e.Text}
	}
	if v := e.streamField(path); !v.Unknown {
		return v
	}
	return filter.Value{Text: lookUp(encode(e), strings.Split(path, "."))}
}

// streamField knows only the fields that all the lines of one log of one worker share.
func (e *entry) streamField(path string) filter.Value {
	if key, ok := strings.CutPrefix(path, "resource.labels."); ok {
		return filter.Value{Text: e.Resource.Labels[key]}
	}
	if key, ok := strings.CutPrefix(path, "labels."); ok {
		return filter.Value{Text: e.Labels[key]}
	}
	switch path {
	case "logName":
		return filter.Value{Text: e.LogName}
	case "resource.type":
		return filter.Value{Text: e.Resource.Type}
	}
	return filter.Value{Unknown: true}
}

// lookUp returns "" for a path that the JSON lacks. Of a list it reads the first item.
func lookUp(raw json.RawMessage, path []string) string {
	var items []json.RawMessage
	var members map[string]json.RawMessage
	var text string
	switch {
	case json.Unmarshal(raw, &items) == nil && len(items) > 0:
		return lookUp(items[0], path)
	case len(path) > 0 && json.Unmarshal(raw, &members) == nil:
		return lookUp(members[path[0]], path[1:])
	case len(path) > 0:
		return ""
	case json.Unmarshal(raw, &text) == nil:
		return text
	}
	return string(raw)
}
