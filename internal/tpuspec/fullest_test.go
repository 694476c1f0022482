package tpuspec

import (
	"testing"

	"tpuboard/internal/fleet"
)

func TestGuarantee10EachNodeLendsOnlyItsOwnMetadata(t *testing.T) {
	const node = `"node": {"acceleratorType": "v6e-8", "runtimeVersion": "r"}`
	own, err := NewCopy(fleet.Name{ID: "run"}, fleet.SpecSources{
		Origin: fleet.SpecLate, Spec: []byte(`{"tpu": {"nodeSpec": [{"nodeId": "train", ` + node + `}, {"nodeId": "eval", ` + node + `}]}}`),
		MemberIDs: []string{"train"}, Members: [][]byte{[]byte(`{"metadata": {"startup-script": "train"}}`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	nodes := NodeSpecs(parsed(t, string(own.Spec)))
	if nodes[0].Node.Metadata[StartupScriptKey] != "train" || len(nodes[1].Node.Metadata) > 0 || len(own.Gaps) != 2 {
		t.Errorf("metadata %v and %v, with gaps %q", nodes[0].Node.Metadata, nodes[1].Node.Metadata, own.Gaps)
	}
}
