package tpu

import (
	"cmp"
	"slices"
	"strconv"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

var service = client.Service{Title: "Cloud TPU API", Name: "tpu.googleapis.com"}

// Guide explains this API to people.
type Guide struct{}

func (Guide) Advise(e *fleet.Error, project string, reading bool) fleet.Advice {
	switch e.Subkind {
	case ServiceAgent:
		return fleet.Advice{Title: "Google's TPU service account lacks its role", Next: "Google has two such accounts, each with a role of its own. Grant them again. NUMBER is the project's number.",
			Command: fleet.GrantCommand(project, "serviceAccount:service-NUMBER@cloud-tpu.iam.gserviceaccount.com", "roles/tpu.serviceAgent") + "\n" +
				fleet.GrantCommand(project, "serviceAccount:service-NUMBER@gcp-sa-tpu.iam.gserviceaccount.com", "roles/cloudtpu.serviceAgent")}
	case fleet.NoQueue:
		return fleet.Advice{Title: "This project has no allocation for that type in that zone",
			Next: "No role helps. Try another zone or another type, or ask Google for an allocation."}
	case fleet.ZeroQuota:
		return fleet.Advice{Title: "No quota for this type and tier here",
			Next: "The limit is 0, so freeing quota cannot help. Choose another zone, type or tier, or ask Google for quota."}
	case ComputeQuota:
		return fleet.Advice{Title: "Out of a Compute Engine quota",
			Next: "The project has reached its " + e.Subject + " limit. Free some, or ask Google to raise it. Asking again will fail until then."}
	case fleet.ZoneBarred:
		return fleet.Advice{Title: "This project may not use the zone", Next: "Check the zone's spelling and the organisation's location policy.",
			Command: text.ShellLine("gcloud", "compute", "tpus", "locations", "list", "--project="+project)}
	case fleet.AddressQuota:
		return fleet.Advice{Title: "Out of external IP addresses", Next: "Each worker takes one. Turn external IPs off, or raise the region's IN_USE_ADDRESSES quota."}
	case ReservationShort:
		return fleet.Advice{Title: "Not enough reserved capacity", Next: "Free some of the reservation, ask for a smaller slice, or use another tier."}
	case fleet.DeadlinePassed:
		return fleet.Advice{Title: "Its deadline passed before it started", Next: "Ask again with a later deadline, or in another zone."}
	}
	if e.Kind == fleet.Quota && e.Upstream {
		return fleet.Advice{Title: "Out of quota", Next: "Ended requests hold quota until they are deleted. Delete some, ask for less, or ask Google to raise the limit."}
	}
	if reading {
		return service.Advise(e, project, "roles/tpu.viewer")
	}
	return service.Advise(e, project, "roles/tpu.admin")
}

func (Guide) Explain(word string) string {
	if word == unresponsive {
		return "Try SSH, and look at its logs. If it stays silent, a reset reboots its workers, which ends whatever runs on them."
	}
	return cmp.Or(states[word].meaning, symptoms[word].meaning)
}

// SSH returns gcloud commands for a worker. If it has no external address, the direct one works only from inside its
// network. The tunnel uses gcloud alpha, the only track that can tunnel to a TPU.
func (Guide) SSH(node *fleet.Resource, worker int) (direct, tunnel string) {
	words := []string{"compute", "tpus", "tpu-vm", "ssh", node.Name.ID, "--project=" + node.Name.Project, "--zone=" + node.Name.Zone}
	if max(len(node.Node.Workers), node.Shape.Workers) > 1 { // Google may list no addresses yet
		words = append(words, "--worker="+strconv.Itoa(worker))
	}
	tunnel = text.ShellLine(slices.Concat([]string{"gcloud", "alpha"}, words, []string{"--tunnel-through-iap"})...)
	if node.InternalOnly(worker) {
		words = append(words, "--internal-ip")
	}
	return "gcloud " + text.ShellLine(words...), tunnel
}
