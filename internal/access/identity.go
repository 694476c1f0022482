package access

import (
	"slices"
	"strings"
)

// Identity is what an identity provider has proved about someone.
type Identity struct {
	Address string // in lower case
	// Managed is whether the address's domain manages the account. A Google account can be opened
	// under any address that receives mail, and outlives the mailbox.
	Managed bool
}

// Domain is the part of an address after the last @.
func Domain(address string) string { return address[strings.LastIndexByte(address, '@')+1:] }

// NamedPerson is Person without the roles that are given to a whole domain. The domain's limit still applies.
func (p *Policy) NamedPerson(name string, projects []string) Person {
	named := Policy{Grants: slices.DeleteFunc(slices.Clone(p.Grants), func(grant Grant) bool { return !slices.Contains(grant.Who, name) })}
	named.PersonLimits = p.PersonLimits
	return named.Person(name, projects)
}

// GrantsToDomainOf reports whether any role is given to the address's whole domain.
func (p *Policy) GrantsToDomainOf(address string) bool {
	return slices.ContainsFunc(p.Grants, func(grant Grant) bool { return slices.Contains(grant.Who, "@"+Domain(address)) })
}
