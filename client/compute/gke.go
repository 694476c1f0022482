package compute

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// manager is zero for what GKE does not own.
func (p properties) manager() fleet.Manager {
	_, node := p.Labels["goog-gke-node"]
	manager := fleet.Manager{
		Service: fleet.GKE, Cluster: cmp.Or(p.Labels["goog-k8s-cluster-name"], p.Metadata.value("cluster-name")),
		Location: cmp.Or(p.Labels["goog-k8s-cluster-location"], p.Metadata.value("cluster-location")),
		Pool:     cmp.Or(p.Labels["goog-k8s-node-pool-name"], p.kubeLabel("cloud.google.com/gke-nodepool")),
	}
	if !node && manager.Pool == "" && p.Labels["goog-k8s-cluster-name"] == "" {
		return fleet.Manager{}
	}
	return manager
}

func (p properties) kubeLabel(key string) string {
	for pair := range strings.SplitSeq(p.Metadata.value("kube-labels"), ",") {
		if value, found := strings.CutPrefix(strings.TrimSpace(pair), key+"="); found {
			return value
		}
	}
	return ""
}

// keptOfManagers are the keys of GKE's metadata that say what a node is. The others hold its certificates and start-up scripts.
var keptOfManagers = []string{"created-by", "instance-template", "cluster-name", "cluster-location", "kube-labels"}

// withoutManagersMetadata copies an instance, or a template's properties, to be stored.
func withoutManagersMetadata(document []byte, managed bool) ([]byte, error) {
	if !managed {
		return bytes.Clone(document), nil
	}
	holder, err := client.Decode[struct {
		Metadata metadata `json:"metadata"`
	}](document)
	if err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(holder.Metadata.Items, func(item metadataItem) bool { return !slices.Contains(keptOfManagers, item.Key) })
	encoded, err := json.Marshal(metadata{Items: kept})
	if err != nil {
		return nil, err
	}
	return withField(document, "metadata", encoded)
}

func withField(document []byte, key string, value json.RawMessage) ([]byte, error) {
	fields, err := client.Decode[map[string]json.RawMessage](document)
	if err != nil {
		return nil, err
	}
	fields[key] = value
	return json.Marshal(fields)
}

// mayHaveResizeRequest reports one of GKE's groups that lacks VMs, or is changing. Only GKE may file such requests for TPUs.
func (g *listedGroup) mayHaveResizeRequest() bool {
	counts := g.count()
	return g.base().Managed() && (g.TargetSize > counts.total()-counts.queued || !g.Status.IsStable && counts.total() == 0)
}

// readResizeRequests only adds to what the group itself says, so after a failure the last answer stands.
func (s *survey) readResizeRequests(ctx context.Context, g *listedGroup) []resizeRequest {
	q := question{"resize requests", g.ID, fmt.Sprint(g.TargetSize, g.count(), g.Status.IsStable)}
	if s.memory.due(q) {
		requests, err := listAll[resizeRequest](ctx, s.Client, pathOf(g.name)+"/resizeRequests", nil)
		if err == nil {
			s.memory.resizes.put(g.ID, slices.DeleteFunc(requests, func(r resizeRequest) bool { return r.State != "CREATING" && r.State != "ACCEPTED" }))
		}
	}
	return s.memory.resizes.get(g.ID)
}
