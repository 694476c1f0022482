package compute

import (
	"cmp"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Guide explains this API to people.
type Guide struct{}

func (Guide) Advise(e *fleet.Error, project string, reading bool) fleet.Advice {
	if advice, ok := adviseSubkind(e, project); ok {
		return advice
	}
	switch {
	case !e.Upstream:
	case e.Kind == fleet.Quota:
		return fleet.Advice{Title: "Out of Compute Engine quota",
			Next: "Quota for TPUs counts chips in a region, apart from the Cloud TPU API's. Free some, ask for less, or ask Google to raise " + cmp.Or(e.Subject, "the limit") + "."}
	case e.Kind == fleet.Exists:
		return fleet.Advice{Title: "That id is in use", Next: "Choose another id, or delete what holds this one. A slice also needs the id for its instance template and its workload policy."}
	case e.Kind == fleet.Permission && e.Subkind == "" && strings.Contains(strings.ToLower(e.Message), "service account"), strings.Contains(e.Message, "iam.serviceAccount"):
		return service.Advise(&fleet.Error{Kind: fleet.Permission, Upstream: true}, project, "roles/iam.serviceAccountUser")
	}
	if reading {
		return service.Advise(e, project, "roles/compute.viewer")
	}
	return service.Advise(e, project, "roles/compute.instanceAdmin.v1")
}

func adviseSubkind(e *fleet.Error, project string) (fleet.Advice, bool) {
	advice, ok := map[fleet.Subkind]fleet.Advice{
		NotReady:      {Title: "Google is still busy with it", Next: "Nothing was done. Wait for the other change to end, then try again."},
		InUse:         {Title: "Something else still uses it", Next: "Delete what Google names first, or leave this in place."},
		MachineBarred: {Title: "Compute Engine does not create this type", Next: "Create it as a queued resource, or through GKE."},
		PartialList: {Title: "Google's list was incomplete",
			Next: "tpuboard keeps what it last knew, and asks again. If this lasts, other tools may be using up the project's quota for filtered lists."},
		fleet.ZeroQuota: {Title: "No quota for this type and tier here",
			Next: "The limit is 0, so freeing quota cannot help. Choose another region, type or tier, or ask Google for Compute Engine quota."},
		fleet.AddressQuota: {Title: "Out of external IP addresses", Next: "Each VM takes one. Turn external IPs off, or raise the region's IN_USE_ADDRESSES quota."},
		fleet.ZoneBarred: {Title: "This project may not use the zone",
			Next:    "Check the zone's spelling and the organisation's location policy. An AI zone must first be switched on for the project.",
			Command: text.ShellLine("gcloud", "compute", "zones", "list", "--project="+project)},
		fleet.DeadlinePassed: {Title: "Its wait ran out before there was capacity", Next: "A single VM waits for two hours at most. Ask again, or in another zone."},
	}[e.Subkind]
	return advice, ok
}

func (Guide) Explain(word string) string {
	return cmp.Or(vmStatuses[word].text, groupStates[word].text)
}

// SSH returns gcloud commands for a VM, which is one worker. If it has no external address, the direct one works only from inside its network.
func (Guide) SSH(machine *fleet.Resource, _ int) (direct, tunnel string) {
	direct = text.ShellLine("gcloud", "compute", "ssh", machine.Name.ID, "--project="+machine.Name.Project, "--zone="+machine.Name.Zone)
	tunnel = direct + " --tunnel-through-iap"
	if machine.InternalOnly(0) {
		direct += " --internal-ip"
	}
	return direct, tunnel
}
