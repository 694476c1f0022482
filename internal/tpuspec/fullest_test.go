package tpuspec

import (
	"testing"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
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

func TestGuarantee10ADeadlineThatReadsBackAsATimeIsADurationAgainOrNamedAsInDoubt(t *testing.T) {
	for until, want := range map[string]struct {
		duration string
		gaps     int
	}{"2031-05-02T18:00:00.123456Z": {"3600s", 0}, "2031-05-02T18:00:00Z": {"", 1}} {
		own, err := NewCopy(fleet.Name{ID: "run"}, fleet.SpecSources{
			Origin: fleet.SpecEarly, Created: text.ReadTime("2031-05-02T17:00:00.123456Z"), Spec: []byte(`{"queueingPolicy": {"validUntilTime": "` + until + `"}}`),
		})
		equal(t, err, nil)
		equal(t, parsed(t, string(own.Spec)).QueueingPolicy.ValidUntilDuration, want.duration)
		equal(t, len(own.Gaps), want.gaps)
	}
}
