package views

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
)

// specField is one field of a node's JSON. Walking the JSON, and not a struct, shows fields that are new to us too.
type specField struct{ Label, Value string }

const runtimeLabel = "Runtime"

// specLabels names the known fields in the order shown. An empty label marks one that the page shows elsewhere.
var specLabels = []specField{
	{"runtimeVersion", runtimeLabel}, {"description", "Description"}, {"labels", "Labels"},
	{"networkConfig.network", "Network"}, {"networkConfig.subnetwork", "Subnetwork"}, {"networkConfig.enableExternalIps", "External IPs"},
	{"networkConfig.canIpForward", "IP forwarding"}, {"networkConfig.queueCount", "Network queues"}, {"networkConfigs", "Networks"},
	{"cidrBlock", "CIDR block"}, {"tags", "Network tags"}, {"serviceAccount.email", "Service account"}, {"serviceAccount.scope", "Scopes"},
	{"dataDisks", "Data disks"}, {"bootDiskConfig.diskSizeGb", "Boot disk, GB"}, {"bootDiskConfig.sourceImage", "Boot image"},
	{"bootDiskConfig.customerEncryptionKey.kmsKeyName", "Boot disk key"}, {"bootDiskConfig.provisionedIops", "Boot disk IOPS"},
	{"bootDiskConfig.provisionedThroughput", "Boot disk, MB/s"}, {"bootDiskConfig.storagePool", "Storage pool"},
	{"bootDiskConfig.enableConfidentialCompute", "Confidential disk"}, {"shieldedInstanceConfig.enableSecureBoot", "Secure boot"},
	{"autocheckpointEnabled", "Autocheckpoint"}, {"schedulingConfig", "Scheduling"}, {"multisliceNode", "In a multislice"},
	{"id", "Google's id"}, {"apiVersion", "Made with API"},
	{"name", ""}, {"createTime", ""}, {"state", ""}, {"health", ""}, {"healthDescription", ""}, {"symptoms", ""}, {"networkEndpoints", ""},
	{"upcomingMaintenance", ""}, {"queuedResource", ""}, {"acceleratorType", ""}, {"acceleratorConfig", ""}, {"metadata", ""},
}

type jsonObject = map[string]json.RawMessage

// NodeSpec is a node's JSON, or that of a request's first slice.
type NodeSpec struct {
	Fields   []specField
	Metadata []specField
	// MetadataCount stays when Metadata is dropped.
	MetadataCount int
	Workload      string
	Mixed         bool // the request's slices differ
}

func NodeSpecOf(name fleet.Name, document []byte, kept KeptFields) NodeSpec {
	var view NodeSpec
	node := json.RawMessage(document)
	if name.IsRequest() {
		var request struct {
			Tpu struct {
				NodeSpec []struct {
					Node            json.RawMessage
					MultiNodeParams struct{ WorkloadType string }
				}
			}
		}
		if json.Unmarshal(document, &request) != nil || len(request.Tpu.NodeSpec) == 0 {
			return view
		}
		node, view.Workload = request.Tpu.NodeSpec[0].Node, cmp.Or(request.Tpu.NodeSpec[0].MultiNodeParams.WorkloadType, kept.Workload)
		first := valueText(node, ", ")
		for _, other := range request.Tpu.NodeSpec {
			view.Mixed = view.Mixed || !bytes.Equal(other.Node, node) && valueText(other.Node, ", ") != first
		}
		node = withKeptFields(node, kept)
	}
	view.Fields = flatten("", node)
	if !slices.ContainsFunc(view.Fields, func(f specField) bool {
		return strings.HasPrefix(f.Label, "networkConfig.enableExternalIps") || f.Label == "networkConfigs"
	}) {
		view.Fields = append(view.Fields, specField{"networkConfig.enableExternalIps", "no"}) // Google leaves out what is false
	}
	slices.SortStableFunc(view.Fields, func(a, b specField) int { return cmp.Compare(specRank(a.Label), specRank(b.Label)) })
	for i, field := range view.Fields {
		if rank := specRank(field.Label); rank < len(specLabels) {
			view.Fields[i].Label = specLabels[rank].Value
		}
	}
	view.Fields = slices.DeleteFunc(view.Fields, func(f specField) bool { return f.Label == "" || f.Value == "" })
	var holder struct{ Metadata map[string]string }
	_ = json.Unmarshal(node, &holder) // the raw JSON shows whatever this cannot
	for _, key := range slices.Sorted(maps.Keys(holder.Metadata)) {
		view.Metadata = append(view.Metadata, specField{key, holder.Metadata[key]})
	}
	view.MetadataCount = len(view.Metadata)
	return view
}

// KeptFields are those of a request that Google can stop returning.
type KeptFields struct {
	Labels, Metadata map[string]string
	Workload         string
}

// withKeptFields puts back the labels and metadata that Google has stopped returning.
func withKeptFields(node json.RawMessage, kept KeptFields) json.RawMessage {
	var fields jsonObject
	if json.Unmarshal(node, &fields) != nil || fields == nil {
		return node
	}
	for key, pairs := range map[string]map[string]string{"labels": kept.Labels, "metadata": kept.Metadata} {
		if fields[key] == nil && len(pairs) > 0 {
			fields[key], _ = json.Marshal(pairs) // a map of strings cannot fail
		}
	}
	node, _ = json.Marshal(fields)
	return node
}

func specRank(path string) int {
	if i := slices.IndexFunc(specLabels, func(f specField) bool { return f.Label == path }); i >= 0 {
		return i
	}
	return len(specLabels)
}

func flatten(path string, value json.RawMessage) (fields []specField) {
	var object jsonObject
	if specRank(path) < len(specLabels) || json.Unmarshal(value, &object) != nil {
		return []specField{{path, valueText(value, "\n")}}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		fields = append(fields, flatten(strings.TrimPrefix(path+"."+key, "."), object[key])...)
	}
	return fields
}

func valueText(value json.RawMessage, separator string) string {
	var (
		text   string
		list   []json.RawMessage
		object jsonObject
		parts  []string
	)
	switch {
	case json.Unmarshal(value, &text) == nil:
		return text
	case json.Unmarshal(value, &list) == nil:
		for _, item := range list {
			parts = append(parts, valueText(item, ", "))
		}
	case json.Unmarshal(value, &object) == nil:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			parts = append(parts, key+"="+valueText(object[key], ", "))
		}
	default:
		return cmp.Or(map[string]string{"true": "yes", "false": "no"}[string(value)], string(value))
	}
	return strings.Join(parts, separator)
}

func indented(document []byte) string {
	var text bytes.Buffer
	if json.Indent(&text, document, "", "  ") != nil {
		return strconv.Quote(string(document))
	}
	return text.String()
}
