package computespec

import (
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

const (
	namePart    = `[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?`
	projectPart = `(?:projects/([a-z0-9][a-z0-9.:-]*)/)?`

	scopePrefix  = "https://www.googleapis.com/auth/"
	defaultScope = scopePrefix + "cloud-platform"
)

var (
	namePattern        = regexp.MustCompile(`^` + namePart + `$`)
	imagePattern       = regexp.MustCompile(`^` + projectPart + `(?:global/images/|zones/[a-z0-9-]+/(imageFamilyViews)/)?((?:family/)?` + namePart + `)$`)
	networkPattern     = regexp.MustCompile(`^` + projectPart + `(?:global/networks/)?(` + namePart + `)$`)
	subnetworkPattern  = regexp.MustCompile(`^` + projectPart + `(?:regions/([a-z0-9-]+)/subnetworks/)?(` + namePart + `)$`)
	reservationPattern = regexp.MustCompile(`^` + projectPart + `(?:(?:(?:zones|locations)/([a-z0-9-]+)/)?reservations/)?(` + namePart + `(?:/reservation(?:Sub)?Blocks/` + namePart + `)*)$`)
)

// relative drops the host and version that Google puts before a link.
func relative(link string) string {
	if _, rest, found := strings.Cut(link, "/projects/"); found {
		return "projects/" + rest
	}
	return link
}

// projectPath starts a link in the project that was named, or else in the target's.
func projectPath(named string, target fleet.Name) string {
	if named == "" {
		named = target.Project
	}
	return "projects/" + named
}

// imageLink takes a link, one of Google's TPU image families, or the name of one of the project's images. It is empty for anything else.
func imageLink(target fleet.Name, image string) string {
	part := imagePattern.FindStringSubmatch(relative(image))
	switch {
	case part == nil:
		return ""
	case slices.ContainsFunc(Families(), func(f Family) bool { return f.Image == image }):
		return "projects/" + ImageProject + "/global/images/family/" + image
	case part[2] != "":
		return projectPath(part[1], target) + "/global/images/family/" + part[3]
	}
	return projectPath(part[1], target) + "/global/images/" + part[3]
}

// networkLink is empty for what names no network.
func networkLink(target fleet.Name, network string) string {
	part := networkPattern.FindStringSubmatch(relative(network))
	if part == nil {
		return ""
	}
	return projectPath(part[1], target) + "/global/networks/" + part[2]
}

// subnetworkLink is empty for what names no subnetwork of the target's region.
func subnetworkLink(target fleet.Name, subnetwork string) string {
	part, region := subnetworkPattern.FindStringSubmatch(relative(subnetwork)), fleet.Region(target.Zone)
	if part == nil || part[2] != "" && part[2] != region {
		return ""
	}
	return projectPath(part[1], target) + "/regions/" + region + "/subnetworks/" + part[3]
}

// reservationValue is a bare name, unless another project shares the reservation. It is empty for what names none of the target's zone.
func reservationValue(target fleet.Name, reservation string) string {
	part := reservationPattern.FindStringSubmatch(relative(reservation))
	switch {
	case part == nil, part[2] != "" && part[2] != target.Zone:
		return ""
	case part[1] == "", part[1] == target.Project:
		return part[3]
	}
	return "projects/" + part[1] + "/reservations/" + part[3]
}

// scopeURL completes the end of a scope's URL. It leaves gcloud's other short names, which are no such end, for Validate to refuse.
func scopeURL(scope string) string {
	if scope == "cloud-platform" || strings.Contains(scope, ".") && !strings.Contains(scope, "/") {
		return scopePrefix + scope
	}
	return scope
}

// PartID names a slice's template and policy. They belong to the region, where two zones may each have a slice of one name.
func PartID(group fleet.Name) string {
	return group.ID + strings.TrimPrefix(group.Zone, fleet.Region(group.Zone))
}

// TemplateLink is projects/P/regions/R/instanceTemplates/ID, for the template that tpuboard makes for a slice.
func TemplateLink(group fleet.Name) string { return partLink(group, "instanceTemplates") }

// PolicyLink is projects/P/regions/R/resourcePolicies/ID, for the workload policy that tpuboard makes for a slice.
func PolicyLink(group fleet.Name) string { return partLink(group, "resourcePolicies") }

func partLink(group fleet.Name, collection string) string {
	return "projects/" + group.Project + "/regions/" + fleet.Region(group.Zone) + "/" + collection + "/" + PartID(group)
}
