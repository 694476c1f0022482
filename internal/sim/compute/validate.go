package compute

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	modelStandard = "STANDARD"
	modelSpot     = "SPOT"
	modelFlex     = "FLEX_START"
	modelReserved = "RESERVATION_BOUND"

	actionStop   = "STOP"
	actionDelete = "DELETE"

	reservationKey = "compute.googleapis.com/reservation-name"
)

var (
	namePattern     = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)
	projectPattern  = regexp.MustCompile(`^[a-z0-9][a-z0-9.:-]*$`)
	regionPattern   = regexp.MustCompile(`^[a-z]+-[a-z0-9]+$`)
	zonePattern     = regexp.MustCompile(`^[a-z]+-[a-z0-9]+-[a-z0-9]+$`)
	labelKey        = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]*$`)
	labelValue      = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]*$`)
	metadataPattern = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)
)

func checkName(name string) *Error {
	if !namePattern.MatchString(name) {
		return invalid("resource.name", name, "Must be a match of regex '(?:[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?)'")
	}
	return nil
}

func checkEnum(field, value string, known ...string) *Error {
	if value != "" && !slices.Contains(known, value) {
		return invalid(field, value, "Must be one of "+strings.Join(known, ", ")+".")
	}
	return nil
}

// checkProperties holds the rules that a template must meet too.
func checkProperties(p *properties, at string) *Error {
	switch {
	case p.MachineType == "":
		return invalid(at+".machineType", "", "A machine type is required.")
	case len(p.Disks) == 0 || !p.Disks[0].Boot || cmp.Or(p.Disks[0].Source, p.Disks[0].Params.Image) == "":
		return invalid(at+".disks", "", "The first disk must be a boot disk, with a source or an image.")
	case len(p.Interfaces) == 0:
		return invalid(at+".networkInterfaces", "", "At least one network interface is required.")
	case p.Affinity.Type == "SPECIFIC_RESERVATION" && (p.Affinity.Key != reservationKey || len(p.Affinity.Values) == 0):
		return invalid(at+".reservationAffinity", p.Affinity.Key, "A specific reservation needs the key "+reservationKey+" and a value.")
	}
	for _, n := range p.Interfaces {
		if (n.Network != "" && !strings.Contains(n.Network, "global/networks/")) || (n.Subnetwork != "" && !strings.Contains(n.Subnetwork, "/subnetworks/")) {
			return invalid(at+".networkInterfaces", n.Network+" "+n.Subnetwork, "The URL is malformed.")
		}
	}
	s := p.Scheduling
	return cmp.Or(
		checkEnum(at+".scheduling.provisioningModel", s.Model, modelStandard, modelSpot, modelFlex, modelReserved),
		checkEnum(at+".scheduling.instanceTerminationAction", s.Action, actionStop, actionDelete),
		checkEnum(at+".scheduling.onHostMaintenance", s.OnHostMaintenance, "MIGRATE", "TERMINATE"),
		checkEnum(at+".reservationAffinity.consumeReservationType", p.Affinity.Type, "ANY_RESERVATION", "NO_RESERVATION", "SPECIFIC_RESERVATION"),
		checkImage(p.Disks[0].Params.Image), checkKeys(p, at),
	)
}

func checkKeys(p *properties, at string) *Error {
	for _, key := range slices.Sorted(maps.Keys(p.Labels)) {
		if !fitsLabel(labelKey, key) || !fitsLabel(labelValue, p.Labels[key]) {
			return invalid(at+".labels", key, "Labels may hold only lowercase letters, digits, underscores and dashes, up to 63 of them.")
		}
	}
	seen := map[string]bool{}
	for _, item := range p.Metadata.Items {
		if !metadataPattern.MatchString(item.Key) || seen[item.Key] || len(item.Value) > 256<<10 {
			return invalid(at+".metadata", item.Key, "Keys must be well formed and unique, and a value at most 256 KiB.")
		}
		seen[item.Key] = true
	}
	for _, tag := range p.Tags.Items {
		if !namePattern.MatchString(tag) {
			return invalid(at+".tags", tag, "A tag must comply with RFC 1035.")
		}
	}
	return nil
}

func (p *properties) fillDefaults() {
	s := &p.Scheduling
	s.Model = cmp.Or(s.Model, modelStandard)
	s.AutomaticRestart = cmp.Or(s.AutomaticRestart, new(s.Model != modelSpot))
	if s.Model == modelSpot {
		s.Preemptible, s.Action, s.OnHostMaintenance = true, cmp.Or(s.Action, actionStop), cmp.Or(s.OnHostMaintenance, "TERMINATE")
	}
	s.OnHostMaintenance = cmp.Or(s.OnHostMaintenance, "MIGRATE")
}

// checkMachine holds the rules that depend on the zone and the machine type.
func (e *Engine) checkMachine(owner *project, zone string, p *properties) *Error {
	m, diskType := machineNamed(lastPart(p.MachineType)), lastPart(p.Disks[0].Params.Type)
	_, reserved := e.reservationOf(owner, zone, p)
	switch {
	case !slices.Contains(e.machineTypes(zone), m.name):
		return invalid("resource.machineType", p.MachineType, "Machine type with name '"+m.name+"' does not exist in zone '"+zone+"'.")
	case m.chips == 0:
		return nil
	case !slices.Contains(strings.Fields(m.family.creatable), m.name):
		return failure(http.StatusForbidden, "forbidden", "PERMISSIONS_ERROR", "This user agent is not allowed to use the machine type [%s].", m.name)
	case diskType != "" && diskType != m.family.disk:
		return unsupported(diskType + " disk type cannot be used by " + m.name + " machine type.")
	case m.chips == 8 && p.Features.ThreadsPerCore != 1:
		return invalid("resource.advancedMachineFeatures.threadsPerCore", "", "Machine type "+m.name+" needs one thread per core.")
	case p.Scheduling.OnHostMaintenance != "TERMINATE":
		return invalid("resource.scheduling.onHostMaintenance", p.Scheduling.OnHostMaintenance, "Instances with TPUs do not support live migration.")
	case p.reservation() != "" && !reserved:
		return invalid("resource.reservationAffinity", p.reservation(), "Specified reservations do not exist, or do not match the instance.")
	}
	return nil
}

func checkScheduling(p *properties) *Error {
	const at = "resource.scheduling."
	s := p.Scheduling
	switch run := s.MaxRun.value(); {
	case s.Model == modelSpot && *s.AutomaticRestart:
		return invalid(at+"automaticRestart", "true", "Spot VMs cannot restart automatically.")
	case s.Model == modelSpot && p.reservation() != "":
		return invalid("resource.reservationAffinity", p.reservation(), "Spot VMs cannot use reservations.")
	case s.Model == modelReserved && p.reservation() == "":
		return invalid("resource.reservationAffinity", "", "RESERVATION_BOUND needs a specific reservation.")
	case (s.Model == modelFlex || s.Model == modelReserved) && s.Action != actionDelete:
		return invalid(at+"instanceTerminationAction", s.Action, "It must be DELETE for the "+s.Model+" provisioning model.")
	case s.Model == modelFlex && (run < 10*time.Minute || run > 7*24*time.Hour):
		return invalid(at+"maxRunDuration", run.String(), "It must be between 10 minutes and 7 days for the FLEX_START provisioning model.")
	case run > 0 && s.Action == "":
		return invalid(at+"instanceTerminationAction", "", "It is required with maxRunDuration.")
	case s.Model == modelStandard && run == 0 && s.Action != "":
		return invalid(at+"instanceTerminationAction", s.Action, "A standard VM can have one only with maxRunDuration.")
	}
	return nil
}

// fitsLabel checks the length apart, as a pattern that counts Unicode letters takes megabytes.
func fitsLabel(pattern *regexp.Regexp, text string) bool {
	return utf8.RuneCountInString(text) <= 63 && pattern.MatchString(text)
}
