package computespec

import (
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	MinFlexRun = 10 * time.Minute
	MaxFlexRun = 7 * text.Day
	MinWait    = 90 * time.Second
	MaxWait    = 2 * time.Hour

	maxVMName = 63
	// maxSliceName leaves room for the five characters that Google adds to name each VM.
	maxSliceName = 58
	minDiskGB    = 10
	maxDiskGB    = 64 << 10
	maxTags      = 64
	nameRule     = "start with a lower-case letter, hold only lower-case letters, digits and -, and not end in -"
)

// Tiers are those that Compute Engine sells.
func Tiers() []fleet.Tier {
	return []fleet.Tier{fleet.OnDemand, fleet.Spot, fleet.FlexStart, fleet.Reserved}
}

// MaxID is the length of the longest id of a VM or a slice.
func MaxID(collection fleet.Collection) int {
	if collection == fleet.Groups {
		return maxSliceName
	}
	return maxVMName
}

// Validate holds a spec to the rules that Google documents. Which zone has which type is left to Google.
func Validate(target fleet.Name, spec *Spec) fleet.Problems {
	p := checker{target: target, spec: spec}
	p.checkTarget()
	_, misfit := LayoutOf(target.Collection, spec)
	p.Problems = append(p.Problems, misfit...)
	p.checkTier()
	p.checkRunTime()
	p.checkWait()
	p.checkDisk()
	p.checkNetwork()
	p.checkIdentity()
	p.checkPairs()
	return p.Limited()
}

type checker struct {
	fleet.Problems
	target fleet.Name
	spec   *Spec
}

func (p *checker) checkTarget() {
	if !fleet.ValidProject(p.target.Project) {
		p.Addf(fleet.FieldProject, "Choose a project.")
	}
	if p.target.Zone == "" {
		p.Addf(fleet.FieldZone, "Choose a zone.")
	} else if !fleet.ValidZone(p.target.Zone) {
		p.Addf(fleet.FieldZone, "%q is not a zone, such as us-east5-a.", p.target.Zone)
	}
	noun, limit := "VM", MaxID(p.target.Collection)
	if p.target.Collection == fleet.Groups {
		noun = "slice"
	}
	switch id := p.target.ID; {
	case id == "":
		p.Addf(fleet.FieldID, "Give the %s an id.", noun)
	case len(id) > limit:
		p.Addf(fleet.FieldID, "In Compute Engine a %s's id has up to %d characters, and this has %d.", noun, limit, len(id))
	case !namePattern.MatchString(id):
		p.Addf(fleet.FieldID, "In Compute Engine an id must %s.", nameRule)
	}
}

func (p *checker) checkTier() {
	tier, reservation := p.spec.Tier, p.spec.Reservation
	switch {
	case tier == "":
		p.Addf(fleet.FieldTier, "Choose a tier: on-demand, spot, flex-start or reserved.")
	case !slices.Contains(Tiers(), tier):
		p.Addf(fleet.FieldTier, "Compute Engine's tiers are on-demand, spot, flex-start and reserved, not %q.", tier)
	case tier != fleet.Reserved && reservation != "":
		p.Addf(fleet.FieldReservation, "Only the reserved tier takes a reservation.")
	case tier == fleet.Reserved && reservation == "":
		p.Addf(fleet.FieldReservation, "Name the reservation. In Compute Engine a TPU uses only one that it names.")
	case tier == fleet.Reserved && reservationValue(p.target, reservation) == "":
		p.Addf(fleet.FieldReservation, "%q is not a reservation of this zone. Give its name, or projects/P/reservations/NAME for a shared one.", reservation)
	}
}

func (p *checker) checkRunTime() {
	flex := p.spec.Tier == fleet.FlexStart
	switch run, err := text.ParseDuration(p.spec.RunFor); {
	case p.spec.RunFor == "" && flex:
		p.Addf(fleet.FieldRunTime, "Flex-start needs a run time, from 10 minutes to 7 days.")
	case p.spec.RunFor == "":
	case err != nil:
		p.Addf(fleet.FieldRunTime, "%s", err)
	case flex && (run < MinFlexRun || run > MaxFlexRun):
		p.Addf(fleet.FieldRunTime, "Flex-start runs for 10 minutes to 7 days.")
	case run < time.Second:
		p.Addf(fleet.FieldRunTime, "The run time must be more than zero.")
	}
}

func (p *checker) checkWait() {
	switch wait, err := text.ParseDuration(p.spec.WaitFor); {
	case p.spec.WaitFor == "":
	case p.target.Collection == fleet.Groups:
		p.Addf(fleet.FieldDeadline, "A slice in Compute Engine waits until it is cancelled, so it takes no limit on the wait.")
	case p.spec.Tier != fleet.FlexStart:
		p.Addf(fleet.FieldDeadline, "Only a flex-start VM waits for capacity. Any other starts or fails at once, so it takes no limit on the wait.")
	case err != nil:
		p.Addf(fleet.FieldDeadline, "%s", err)
	case wait != 0 && (wait < MinWait || wait > MaxWait):
		p.Addf(fleet.FieldDeadline, "A flex-start VM waits for 90 seconds to 2 hours, or with 0s not at all.")
	}
}

func (p *checker) checkDisk() {
	if image := p.spec.Image; image != "" && imageLink(p.target, image) == "" {
		p.Addf(fleet.FieldBootImage, "%q is not an image. Give its name, projects/P/global/images/NAME or projects/P/global/images/family/NAME.", image)
	}
	if size := p.spec.DiskGB; size != 0 && (size < minDiskGB || size > maxDiskGB) {
		p.Addf(fleet.FieldBootSize, "A boot disk has from %d to %s GB.", minDiskGB, text.Number(maxDiskGB))
	}
}

func (p *checker) checkNetwork() {
	if network := p.spec.Network; network != "" && networkLink(p.target, network) == "" {
		p.Addf(fleet.FieldNetwork, "%q is not a network. Give its name, or projects/P/global/networks/NAME.", network)
	}
	if subnetwork := p.spec.Subnetwork; subnetwork != "" && subnetworkLink(p.target, subnetwork) == "" {
		p.Addf(fleet.FieldSubnetwork, "%q is not a subnetwork of this zone's region. Give its name, or projects/P/regions/R/subnetworks/NAME.", subnetwork)
	}
	if len(p.spec.Tags) > maxTags {
		p.Addf(fleet.FieldTags, "There is room for %d network tags.", maxTags)
		return
	}
	for _, tag := range p.spec.Tags {
		if !namePattern.MatchString(tag) {
			p.Addf(fleet.FieldTags, "The tag %q must %s.", tag, nameRule)
		}
	}
}

func (p *checker) checkIdentity() {
	switch account := p.spec.ServiceAccount; {
	case account == NoAccount && len(p.spec.Scopes) > 0:
		p.Addf(fleet.FieldScopes, "Scopes need a service account.")
	case account != "" && account != NoAccount && !strings.Contains(account, "@"):
		p.Addf(fleet.FieldAccount, "%q is not a service account's email address.", account)
	}
	for _, scope := range p.spec.Scopes[:min(len(p.spec.Scopes), fleet.MaxProblems)] {
		if !strings.HasPrefix(scope, "https://") || strings.ContainsAny(scope, ", \t\n") {
			p.Addf(fleet.FieldScopes, "%q is not a scope. Give its URL, such as %s.", scope, defaultScope)
		}
	}
}

// checkPairs also refuses the keys by which a VM would pass for GKE's, or for a member of a group.
func (p *checker) checkPairs() {
	p.CheckLabels(p.spec.Labels)
	p.CheckMetadata(p.spec.Metadata)
	for key := range p.spec.Labels {
		if isGKELabel(key) {
			p.Addf(fleet.FieldLabels, "Labels that start with goog-gke- or goog-k8s- are GKE's, and tpuboard never changes what has them.")
			break
		}
	}
	if _, set := p.spec.Metadata["kube-labels"]; set {
		p.Addf(fleet.FieldMetadata, "The metadata key kube-labels is GKE's, and tpuboard never changes what has it.")
	}
	for _, key := range groupKeys() {
		if _, set := p.spec.Metadata[key]; set {
			p.Addf(fleet.FieldMetadata, "Google sets the metadata key %s itself.", key)
		}
	}
}

func isGKELabel(key string) bool {
	return strings.HasPrefix(key, "goog-gke-") || strings.HasPrefix(key, "goog-k8s-")
}

// groupKeys are the metadata that a group gives its VMs.
func groupKeys() []string { return []string{"created-by", "instance-template"} }
