package gcloud

import (
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/shell"
	"tpuboard/internal/text"
)

type flagKind int

const (
	takesValue flagKind = iota
	isSwitch
	repeats
)

type flagInfo struct {
	field fleet.Field
	kind  flagKind
}

// createFlags are the flags of the stable and alpha commands, and gcloud's global ones. Those with no field do not affect the request.
func createFlags() map[string]flagInfo {
	return map[string]flagInfo{
		"project": {field: fleet.FieldProject}, "zone": {field: fleet.FieldZone},
		"node-id": {field: fleet.FieldNodeID}, "node-prefix": {field: fleet.FieldNodeID},
		"node-count": {field: fleet.FieldSlices}, "workload-type": {field: fleet.FieldWorkload},
		"accelerator-type": {field: fleet.FieldType}, "type": {field: fleet.FieldFamily}, "topology": {field: fleet.FieldTopology},
		"runtime-version": {field: fleet.FieldRuntime},

		"spot": {fleet.FieldTier, isSwitch}, "best-effort": {fleet.FieldTier, isSwitch},
		"guaranteed": {fleet.FieldTier, isSwitch}, "reserved": {fleet.FieldTier, isSwitch},
		"provisioning-model": {field: fleet.FieldTier},
		"min-duration":       {field: fleet.FieldMinDuration}, "max-run-duration": {field: fleet.FieldRunTime},
		"reservation": {field: fleet.FieldReservation}, "reservation-host-project": {field: fleet.FieldReservation},
		"reservation-host-folder": {field: fleet.FieldReservation}, "reservation-host-organization": {field: fleet.FieldReservation},
		"valid-after-duration": {field: fleet.FieldStartAfter}, "valid-after-time": {field: fleet.FieldStartAfter},
		"valid-until-duration": {field: fleet.FieldDeadline}, "valid-until-time": {field: fleet.FieldDeadline},

		"network": {field: fleet.FieldNetwork}, "subnetwork": {field: fleet.FieldSubnetwork},
		"internal-ips": {fleet.FieldExternalIPs, isSwitch}, "network-config": {fleet.FieldMoreNICs, repeats},
		"range": {field: fleet.FieldCIDR}, "tags": {field: fleet.FieldTags},
		"service-account": {field: fleet.FieldAccount}, "scopes": {field: fleet.FieldScopes},
		"description": {field: fleet.FieldDescription}, "labels": {field: fleet.FieldLabels},
		"metadata": {field: fleet.FieldMetadata}, "metadata-from-file": {field: fleet.FieldMetadata},
		"data-disk": {fleet.FieldDataDisks, repeats}, "boot-disk": {field: fleet.FieldBootKey},
		"shielded-secure-boot": {fleet.FieldSecureBoot, isSwitch}, "autocheckpoint-enabled": {fleet.FieldCheckpoint, isSwitch},

		"async": {kind: isSwitch}, "quiet": {kind: isSwitch}, "q": {kind: isSwitch}, "log-http": {kind: isSwitch},
		"user-output-enabled": {kind: isSwitch}, "format": {}, "flatten": {}, "verbosity": {}, "http-timeout": {}, "trace-token": {},
		"account": {}, "impersonate-service-account": {}, "access-token-file": {}, "billing-project": {}, "universe-domain": {},
		"authority-selector": {}, "authorization-token-file": {}, "credential-file-override": {},
		"configuration": {}, "flags-file": {},
	}
}

type flag struct {
	flagInfo
	name, typed, value string
	known, hasValue    bool
}

type word struct {
	text   string
	secret bool // it may be part of a metadata value, so no message quotes it
}

// commandLine is gcloud's arguments, in which flags may stand anywhere among the words.
type commandLine struct {
	words []word
	flags []flag
}

func splitArgs(args []string, gaps *shell.Gaps) commandLine {
	var line commandLine
	known, secret := createFlags(), false
	for i := 0; i < len(args); i++ {
		if !isFlag(args[i]) {
			if strings.TrimSpace(args[i]) != "" && args[i] != "--" {
				line.words = append(line.words, word{args[i], secret})
			}
			continue
		}
		var f flag
		f.typed, f.value, f.hasValue = strings.Cut(args[i], "=")
		f.name = text.Keyword(f.typed)
		if name, negated := strings.CutPrefix(f.name, "no-"); negated && known[name].kind == isSwitch && !f.hasValue {
			f.name, f.value, f.hasValue = name, "false", true
		}
		f.flagInfo, f.known = known[f.name]
		if next := i + 1; !f.hasValue && f.kind != isSwitch && next < len(args) && !isFlag(args[next]) {
			// An unknown flag takes the next word as its value, so that one mistake gives one problem, unless that word may be the id.
			if at := line.after("create"); f.known || at >= 0 && at < len(line.words) && !gaps.In(args[next]) {
				f.value, f.hasValue, i = args[next], true, next
			}
		}
		line.flags, secret = append(line.flags, f), secret || !f.known || f.name == "metadata"
	}
	return line
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") && strings.Trim(arg, "-") != "" }

// after returns the position of the word that follows a command's path, or -1.
func (c commandLine) after(path ...string) int {
	const longestPath = 8
	for end := len(path); end <= min(len(c.words), longestPath); end++ {
		if slices.EqualFunc(c.words[end-len(path):end], path, func(w word, name string) bool {
			return len(w.text) == len(name) && text.Keyword(w.text) == name
		}) {
			return end
		}
	}
	return -1
}

func (c commandLine) has(name string) bool {
	return slices.ContainsFunc(c.flags, func(f flag) bool { return f.name == name })
}
