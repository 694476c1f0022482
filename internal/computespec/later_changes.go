package computespec

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// laterChanges is the gap of a VM that tpuboard made, and that has since been changed elsewhere, as by attaching a disk.
func laterChanges(sent *Spec, latest []byte) []string {
	var now copier
	if json.Unmarshal(latest, &now.from) != nil {
		return nil
	}
	now.copyPairs()
	// Google adds labels of its own, and gcloud adds keys at a first login.
	googlesLabel := func(key string) bool { return strings.HasPrefix(key, "goog-") }
	loginKeys := func(key string) bool { return key == "ssh-keys" }
	disks := now.from.Disks
	resized := len(disks) > 0 && disks[0].DiskSizeGB > int64(cmp.Or(sent.DiskGB, DefaultDiskGB))
	changed := settingsBeyondSpec(latest)
	for name, differs := range map[string]bool{
		"disks":              len(disks) > 1 || resized,
		"network interfaces": len(now.from.NetworkInterfaces) > 1,
		"network tags":       !slices.Equal(slices.Sorted(slices.Values(sent.Tags)), slices.Sorted(slices.Values(now.from.Tags.Items))),
		"labels":             !maps.Equal(without(sent.Labels, googlesLabel), without(now.Labels, googlesLabel)),
		"metadata":           !maps.Equal(without(sent.Metadata, loginKeys), without(now.Metadata, loginKeys)),
	} {
		if differs {
			changed = append(changed, name)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	slices.Sort(changed)
	return []string{"The copy is as the original was made, and lacks later changes to these: " + strings.Join(changed, ", ") + "."}
}

func without(pairs map[string]string, drop func(key string) bool) map[string]string {
	kept := maps.Clone(pairs)
	maps.DeleteFunc(kept, func(key, _ string) bool { return drop(key) })
	return kept
}
