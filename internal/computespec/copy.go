package computespec

import "tpuboard/internal/fleet"

func copyOfDocuments(name fleet.Name, _ fleet.SpecSources) (fleet.Copy, error) {
	return fleet.Copy{}, fleet.Errorf(fleet.WrongState, "tpuboard did not make %s, so it has no spec to copy.", name.ID)
}
