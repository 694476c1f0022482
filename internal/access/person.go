// Package access knows people, their roles, what they own and their tokens.
package access

import (
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

// Person is someone with the rights that they have now. The zero value is nobody.
type Person struct {
	Name     string
	Roles    map[string]Role // by project
	Projects []string        // those that they can see, in the config's order
	// Unlimited marks an admin whose role is not limited to named projects. They also manage what belongs to no project, such as tokens.
	Unlimited bool
	Limit     Limit
}

func (p Person) Sees(project string) bool { return p.Roles[project] >= Viewer }

// Where lists the projects in which they have at least a role.
func (p Person) Where(role Role) []string {
	return slices.DeleteFunc(slices.Clone(p.Projects), func(project string) bool { return p.Roles[project] < role })
}

// Is reports whether they have at least a role in some project.
func (p Person) Is(role Role) bool { return len(p.Where(role)) > 0 }

// CheckRole returns a refusal unless they have at least the role in the project.
func (p Person) CheckRole(role Role, project string) *fleet.Error {
	if p.Roles[project] >= role {
		return nil
	}
	return fleet.Errorf(fleet.Permission, "That takes the %s role in %s, which %s does not have.", role, project, p.Name)
}

// NoRoleIn is what the audit trail says of an attempt in a project that is hidden from them.
func (p Person) NoRoleIn(project string) *fleet.Error {
	return fleet.Errorf(fleet.Permission, "%s has no role in %s.", p.Name, project)
}

// CheckAccess says why they may not act on a resource. It is nil for its owner and for admins.
func (p Person) CheckAccess(e *fleet.Entry) *fleet.Error {
	return p.CheckOwner(e.Name.Project, e.OwnedBy)
}

// CheckOwner is CheckAccess for anything that has a project and an owner, such as an action or a template.
func (p Person) CheckOwner(project, owner string) *fleet.Error {
	switch lack := p.CheckRole(Researcher, project); {
	case lack != nil:
		return lack
	case p.Roles[project] == Admin, owner == p.Name:
		return nil
	case owner == "":
		return fleet.Errorf(fleet.Permission, "Nobody owns it here, so only an admin can act on it, or assign it to you.")
	}
	return fleet.Errorf(fleet.Permission, "It belongs to %s. Only they or an admin can act on it.", owner)
}

// CheckRuleAccess returns a refusal unless the person is the rule's author, an admin, or the owner of
// kept. kept is the resource that the rule keeps alive, and may be nil.
func (p Person) CheckRuleAccess(rule *fleet.Rule, kept *fleet.Entry) *fleet.Error {
	if kept != nil && p.CheckAccess(kept) == nil {
		return nil
	}
	barred := p.CheckOwner(rule.Project, rule.Author)
	projects := rule.Race.Projects()
	mayAct := func(project string) bool { return p.CheckOwner(project, rule.Author) == nil }
	switch {
	case p.Name == rule.Author && slices.ContainsFunc(projects, mayAct):
		return nil
	case len(projects)+rule.Race.Hidden > 1 && (rule.Race.Hidden > 0 || len(slices.DeleteFunc(projects, mayAct)) > 0):
		return fleet.Errorf(fleet.Permission, "It belongs to %s. Only they or an admin of all of its projects can stop it.", rule.Author)
	}
	return barred
}

// Forbids says why the person's rights, or the resource's protection, rule out a verb.
func (p Person) Forbids(verb fleet.Verb, e *fleet.Entry) *fleet.Error {
	if barred := p.CheckAccess(e); barred != nil {
		return barred
	}
	endsWork := false
	switch verb {
	case fleet.Delete, fleet.Reset, fleet.Stop, fleet.Maintain:
		endsWork = true
	case fleet.Requeue:
		endsWork = e.State.Stage == fleet.Up
	}
	if e.Lineage.Protected && endsWork {
		return fleet.Errorf(fleet.Permission, "It is protected. Its owner or an admin must lift that first.")
	}
	return nil
}

// FoldAddress trims an email address and lowers its ASCII letters. Unicode case folding could
// make a different address equal to one that has a role.
func FoldAddress(address string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, strings.TrimSpace(address))
}

// Manages reports whether the person may delete a template, and see the metadata in it.
func (p Person) Manages(t *fleet.Template) bool {
	return t.Author == p.Name || p.Unlimited || p.Roles[t.Fields[fleet.FieldProject]] == Admin
}
