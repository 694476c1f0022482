package compute

import (
	"strings"

	"tpuboard/internal/fleet"
)

// scopePath is the path of a zone or a region, or with an empty location that of what is global.
func scopePath(project, location string) string {
	switch {
	case location == "":
		return "projects/" + project + "/global"
	case fleet.ValidZone(location):
		return "projects/" + project + "/zones/" + location
	}
	return "projects/" + project + "/regions/" + location
}

// pathOf is Google's path for a VM or a group.
func pathOf(name fleet.Name) string {
	return scopePath(name.Project, name.Zone) + "/" + string(name.Collection) + "/" + name.ID
}

// linkPath cuts a link down to its path from projects/, so that no call follows a link to another host.
func linkPath(link string) string {
	if strings.HasPrefix(link, "projects/") {
		return link
	}
	_, path, _ := strings.Cut(link, "/projects/")
	return "projects/" + path
}

// linkKey is a link without its project, which Google writes as an id in some fields and as a number in others.
func linkKey(link string) string {
	_, key, _ := strings.Cut(strings.TrimPrefix(linkPath(link), "projects/"), "/")
	return key
}

// nameOfLink names the VM or group that a link points to, in the given project. It is zero for any other link.
func nameOfLink(project, link string) fleet.Name {
	part := strings.Split(linkKey(link), "/")
	if len(part) != 4 || fleet.Collection(part[2]).Source() != fleet.ComputeSource || part[1] == "" || part[3] == "" {
		return fleet.Name{}
	}
	return fleet.Name{Project: project, Zone: part[1], Collection: fleet.Collection(part[2]), ID: part[3]}
}
