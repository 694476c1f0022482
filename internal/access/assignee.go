package access

import (
	"regexp"
	"strings"
)

var (
	oneAddress = regexp.MustCompile(`^[^@\s,;:<>"*]+@[^@\s,;:<>"*]+$`)
	oneDomain  = regexp.MustCompile(`^\*?@[a-z0-9.-]+$`)
)

// AssigneeFault says why a folded address cannot be made an owner in a project, where it has that role. It is empty if it can.
func AssigneeFault(address string, role Role, project string) string {
	switch {
	case strings.Count(address, "@") > 1:
		return "That is a list. An owner is one person, so give one address."
	case oneDomain.MatchString(address):
		return address + " is a whole domain. An owner is one person, so give their address."
	case address != TokenAdmin && !oneAddress.MatchString(address):
		return "That is not one person's address. Give only that, such as name@example.org."
	case role == NoRole:
		return address + " has no role in " + project + ". Check the spelling, or give them one in the config first."
	case role < Researcher:
		return address + " is a viewer in " + project + ", and could not act on it. Make them a researcher in the config first."
	}
	return ""
}
