package tpu

import (
	"encoding/json"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/jsonscan"
	"tpuboard/internal/tpuspec"
)

func (c *Client) observe(project string, collection fleet.Collection, document []byte) (seen fleet.Observation, err error) {
	if collection == fleet.Nodes {
		seen, err = decodeNode(project, document)
	} else {
		seen, err = decodeRequest(project, document, c.api)
	}
	if err != nil {
		return seen, client.Unreadable(err)
	}
	return seen, nil
}

func decodeNode(project string, document []byte) (fleet.Observation, error) {
	outline, err := withoutMetadata(document, "metadata")
	if err != nil {
		return fleet.Observation{}, err
	}
	var node alpha.Node
	if err := json.Unmarshal(outline, &node); err != nil {
		return fleet.Observation{}, err
	}
	return ObserveNode(project, &node, document)
}

func decodeRequest(project string, document []byte, api tpuspec.API) (fleet.Observation, error) {
	outline, err := withoutMetadata(document, "tpu", "nodeSpec", "node", "metadata")
	if err != nil {
		return fleet.Observation{}, err
	}
	spec, err := tpuspec.Read(outline)
	if err != nil {
		return fleet.Observation{}, err
	}
	return ObserveRequest(project, spec, document, api)
}

// smallDocument is the size up to which decoding the metadata costs less than cutting it out.
const smallDocument = 4 << 10

// withoutMetadata spares the decoder a startup script, from which no fact comes.
func withoutMetadata(document []byte, path ...string) ([]byte, error) {
	if len(document) <= smallDocument {
		return document, nil
	}
	return jsonscan.Omit(document, path...)
}

// fuller decodes nothing when only the state has changed, as is nearly always so.
func fuller(earlier, later []byte) ([]byte, error) {
	before, errBefore := jsonscan.Omit(earlier, "state")
	after, errAfter := jsonscan.Omit(later, "state")
	if errBefore == nil && errAfter == nil && jsonscan.Digest(before) == jsonscan.Digest(after) {
		return nil, nil
	}
	return tpuspec.Fuller(earlier, later)
}
