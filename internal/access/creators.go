package access

import (
	"path"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

// MatchesCreator reports whether the rule's creator, if it has one, is this caller or the account that they acted as.
func (r OwnerRule) MatchesCreator(c *fleet.Caller) bool {
	matches := func(name string) bool {
		matched, _ := path.Match(r.Creator, name)
		return matched && name != ""
	}
	return r.Creator == "" || c.Outside() && (matches(c.Name) || matches(c.Via))
}

// CreatorOwns reports whether the audit log names someone who has the role to own what they made in a project.
func (p *Policy) CreatorOwns(c *fleet.Caller, project string) bool {
	// A federated subject can end like an address, and anyone who runs an identity provider can choose one.
	if !c.Outside() || !strings.Contains(c.Name, "@") || strings.ContainsAny(c.Name, ":/") {
		return false
	}
	domain := c.Name[strings.LastIndexByte(c.Name, '@'):]
	owners := p.Ownership()
	for _, grant := range owners.Grants {
		if grant.Role < Researcher || len(grant.Projects) > 0 && !slices.Contains(grant.Projects, project) {
			continue
		}
		if slices.Contains(grant.Who, c.Name) || slices.Contains(grant.Who, domain) && !slices.Contains(owners.Unmanaged, c.Name) {
			return true
		}
	}
	return false
}
