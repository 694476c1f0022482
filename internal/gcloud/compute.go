package gcloud

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// ComputeCommands prints what makes a VM, or the three commands that make a slice, each run only if the one before it worked.
// They are written from the bodies that tpuboard itself sends. Gaps, and the keys of withheld metadata, go into leading comments.
func ComputeCommands(target fleet.Name, copied computespec.Spec, withholdMetadata bool, gaps []string) string {
	var withheld []string
	if withholdMetadata {
		withheld = copied.Withhold()
	}
	var notes strings.Builder
	for _, gap := range gaps {
		notes.WriteString(proseNote("Not the same as the original:", gap))
	}
	bodies, err := computespec.BodiesOf(target, &copied, "")
	if err != nil {
		return notes.String() + proseNote("No command can make this:", err.Error())
	}
	p := printer{}
	commands := p.computeCommands(target, bodies)
	return notes.String() + note(omittedNote, p.omitted) + note(withheldNote, withheld) + strings.Join(commands, " &&\n")
}

// proseNote curls apostrophes, which a shell would take for quotes.
func proseNote(heading, sentence string) string {
	return note(heading, []string{strings.ReplaceAll(sentence, "'", "’")})
}

func (p *printer) computeCommands(target fleet.Name, bodies computespec.Bodies) []string {
	finish := func(command, id string) string {
		lines := append([]string{"gcloud compute " + command + " " + quote(id), "--project=" + quote(target.Project)}, p.flags...)
		p.flags = nil
		return strings.Join(lines, " \\\n  ")
	}
	if vm := bodies.Instance; vm != nil {
		p.value("zone", target.Zone)
		p.seconds("request-valid-for-duration", vm.Params.RequestValidForDuration)
		p.properties(vm.Properties)
		return []string{finish("instances create", vm.Name)}
	}
	p.value("instance-template-region", fleet.Region(target.Zone)) // --region would make a global template
	p.properties(bodies.Template.Properties)
	template := finish("instance-templates create", bodies.Template.Name)

	p.value("region", fleet.Region(target.Zone))
	p.value("type", text.Keyword(bodies.Policy.WorkloadPolicy.Type))
	p.value("accelerator-topology", bodies.Policy.WorkloadPolicy.AcceleratorTopology)
	policy := finish("resource-policies create workload-policy", bodies.Policy.Name)

	group := bodies.Group
	p.value("zone", target.Zone)
	p.value("size", strconv.Itoa(group.TargetSize))
	p.value("target-size-policy-mode", text.Keyword(group.TargetSizePolicy.Mode))
	p.value("template", group.InstanceTemplate)
	p.value("workload-policy", group.ResourcePolicies.WorkloadPolicy)
	p.value("default-action-on-vm-failure", text.Keyword(group.InstanceLifecyclePolicy.DefaultActionOnFailure))
	return []string{template, policy, finish("instance-groups managed create", group.Name)}
}

func (p *printer) properties(vm computespec.Properties) {
	p.value("machine-type", fleet.LastSegment(vm.MachineType))
	if threads := vm.AdvancedMachineFeatures.ThreadsPerCore; threads > 0 {
		p.value("threads-per-core", strconv.Itoa(threads))
	}
	p.scheduling(vm)
	p.bootImage(vm.Disks[0].InitializeParams)
	nic := vm.NetworkInterfaces[0]
	p.value("network", nic.Network)
	p.value("subnet", nic.Subnetwork)
	p.toggle("no-address", len(nic.AccessConfigs) == 0)
	p.value("tags", joinList(vm.Tags.Items))
	p.toggle("no-service-account", len(vm.ServiceAccounts) == 0)
	p.toggle("no-scopes", len(vm.ServiceAccounts) == 0)
	for _, account := range vm.ServiceAccounts {
		if strings.Contains(account.Email, "@") {
			p.value("service-account", account.Email)
		}
		p.value("scopes", joinList(account.Scopes))
	}
	p.pairs("labels", vm.Labels)
	metadata := map[string]string{}
	for _, item := range vm.Metadata.Items {
		metadata[item.Key] = item.Value
	}
	p.pairs("metadata", metadata) // last, as it can run to many lines
}

// scheduling leaves automatic restart to gcloud, which turns it off for spot alone.
func (p *printer) scheduling(vm computespec.Properties) {
	p.value("maintenance-policy", vm.Scheduling.OnHostMaintenance)
	p.value("provisioning-model", vm.Scheduling.ProvisioningModel)
	p.value("instance-termination-action", vm.Scheduling.InstanceTerminationAction)
	p.seconds("max-run-duration", vm.Scheduling.MaxRunDuration)
	for _, reservation := range vm.ReservationAffinity.Values {
		p.value("reservation-affinity", "specific")
		p.value("reservation", reservation)
	}
}

func (p *printer) bootImage(disk computespec.DiskParams) {
	project, image, _ := strings.Cut(strings.TrimPrefix(disk.SourceImage, "projects/"), "/global/images/")
	p.value("image-project", project)
	if family, isFamily := strings.CutPrefix(image, "family/"); isFamily {
		p.value("image-family", family)
	} else {
		p.value("image", image)
	}
	p.value("boot-disk-size", fmt.Sprintf("%dGB", disk.DiskSizeGB))
	p.value("boot-disk-type", fleet.LastSegment(disk.DiskType))
}

func (p *printer) seconds(name string, d *computespec.Duration) {
	if d != nil {
		p.value(name, flagDuration(fmt.Sprintf("%ds", d.Seconds)))
	}
}

// computeProblem points to the form for a command that makes a VM, or a part of a slice. It is empty for any other.
func computeProblem(line commandLine, number int) string {
	for _, path := range [][]string{{"instances"}, {"instances", "bulk"}, {"instance-templates"}, {"instance-groups", "managed"}} {
		if line.after(slices.Concat([]string{"compute"}, path, []string{"create"})...) >= 0 {
			return fmt.Sprintf("The gcloud compute %s create on line %d is for Compute Engine, whose commands tpuboard does not read. "+
				"Fill in the form instead: it makes a single VM or a slice there, and shows the equal commands.", strings.Join(path, " "), number)
		}
	}
	return ""
}
