package computespec

import "encoding/json"

// withheld stands in for a metadata value that someone may not see.
const withheld = `"(withheld)"`

// WithholdDocument replaces every metadata value in Compute Engine's JSON, wherever it is nested. The keys stay, to say what was withheld.
func WithholdDocument(document json.RawMessage) json.RawMessage {
	var list []json.RawMessage
	var object jsonObject
	switch {
	case json.Unmarshal(document, &object) == nil && object != nil:
		for key, value := range object {
			if key == "metadata" || key == "partnerMetadata" {
				object[key] = withholdMetadata(value)
			} else {
				object[key] = WithholdDocument(value)
			}
		}
		document, _ = json.Marshal(object) // its parts have just been read as JSON
	case json.Unmarshal(document, &list) == nil && list != nil:
		for i, item := range list {
			list[i] = WithholdDocument(item)
		}
		document, _ = json.Marshal(list)
	}
	return document
}

// withholdMetadata takes a VM's list of items, or a group's map. The fingerprint goes too, as it is a hash of the values.
func withholdMetadata(metadata json.RawMessage) json.RawMessage {
	var object jsonObject
	if json.Unmarshal(metadata, &object) != nil {
		return json.RawMessage(withheld)
	}
	for key, value := range object {
		object[key] = json.RawMessage(withheld)
		var items []struct {
			Key   string          `json:"key"`
			Value json.RawMessage `json:"value"`
		}
		if key == "items" && json.Unmarshal(value, &items) == nil {
			for i := range items {
				items[i].Value = json.RawMessage(withheld)
			}
			object[key], _ = json.Marshal(items)
		}
	}
	metadata, _ = json.Marshal(object)
	return metadata
}
