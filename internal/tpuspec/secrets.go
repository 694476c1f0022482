package tpuspec

import (
	"encoding/json"
	"maps"
	"slices"
)

// Withheld stands in for a metadata value that someone may not see.
const Withheld = "(withheld)"

// WithholdDocument replaces every metadata value in Google's JSON, wherever it is nested. The keys stay, to say what was withheld.
func WithholdDocument(document json.RawMessage) json.RawMessage {
	var list []json.RawMessage
	var object map[string]json.RawMessage
	switch {
	case len(document) == 0:
	case document[0] == '[' && json.Unmarshal(document, &list) == nil:
		for i, item := range list {
			list[i] = WithholdDocument(item)
		}
		document, _ = json.Marshal(list) // its parts have just been read as JSON
	case json.Unmarshal(document, &object) == nil && object != nil:
		for key, value := range object {
			var metadata map[string]json.RawMessage
			if key == "metadata" && json.Unmarshal(value, &metadata) == nil {
				for name := range metadata {
					metadata[name] = json.RawMessage(`"` + Withheld + `"`)
				}
				value, _ = json.Marshal(metadata)
			}
			object[key] = WithholdDocument(value)
		}
		document, _ = json.Marshal(object)
	}
	return document
}

// WithholdSpec removes the metadata from a spec, in place, and returns the keys that it had.
func WithholdSpec(spec *Spec) []string {
	keys := map[string]string{}
	for _, nodeSpec := range NodeSpecs(spec) {
		if nodeSpec.Node != nil {
			maps.Copy(keys, nodeSpec.Node.Metadata)
			nodeSpec.Node.Metadata = nil
		}
	}
	return slices.Sorted(maps.Keys(keys))
}
