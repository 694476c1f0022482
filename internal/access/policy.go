package access

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

// Role is how much someone may do in a project. Each includes the ones before it.
type Role int

const (
	NoRole Role = iota
	Viewer
	Researcher
	Admin
)

func (r Role) String() string { return [...]string{"none", "viewer", "researcher", "admin"}[r] }

// TokenAdmin is the name of whoever holds the admin token. It has no @, so no address can be mistaken for it.
const TokenAdmin = "admin"

// DefaultAccount stands for a project's default service account in a Policy.
const DefaultAccount = "default"

// Policy is what the config file says about people, capacity and notifications. Addresses in it are in lower case.
type Policy struct {
	Grants []Grant
	Owners []OwnerRule
	// Accounts are the service accounts that a researcher may attach, by project. A project not here allows only DefaultAccount.
	Accounts map[string][]string
	Contact  string

	PersonLimits []LimitEntry

	Limits     []fleet.Limit
	Prices     []fleet.Price
	Allowances []fleet.Allowance

	Webhooks []fleet.Webhook
	// ChatIDs are Slack member ids, by address or by owner label.
	ChatIDs map[string]string

	// Unmanaged are the addresses that get no role from their domain, in order. The store fills it in from sign-ins.
	Unmanaged []string
	heldOver  *Ownership // see WithOwnership
}

type Grant struct {
	Role     Role
	Who      []string // addresses, and domains that start with @
	Projects []string // empty: all
}

// OwnerRule assigns an owner to resources that were created outside tpuboard. All that it has must match.
type OwnerRule struct {
	Person               string
	LabelKey, LabelValue string
	Pattern              string // for the id, with * and ?
	Creator              string // for the address in the audit log, with * and ?
}

// Person looks up someone's highest role in each of the watched projects.
func (p *Policy) Person(name string, projects []string) Person {
	person := Person{Name: name, Roles: map[string]Role{}}
	grants := p.Grants
	if name == TokenAdmin {
		grants = []Grant{{Role: Admin, Who: []string{TokenAdmin}}}
	}
	domain := name[max(strings.LastIndexByte(name, '@'), 0):]
	for _, grant := range grants {
		if !slices.Contains(grant.Who, name) && !slices.Contains(grant.Who, domain) {
			continue
		}
		person.Unlimited = person.Unlimited || grant.Role == Admin && len(grant.Projects) == 0
		for _, project := range projects {
			if len(grant.Projects) == 0 || slices.Contains(grant.Projects, project) {
				person.Roles[project] = max(person.Roles[project], grant.Role)
			}
		}
	}
	for _, project := range projects {
		if person.Sees(project) {
			person.Projects = append(person.Projects, project)
		}
	}
	person.Limit = p.limitOf(person)
	return person
}

// OwnerOf is whoever created it here or was assigned it, and failing that whom NamedByRule names.
func (p *Policy) OwnerOf(r *fleet.Resource) string {
	if r.Lineage.Owner != "" {
		return r.Lineage.Owner
	}
	return p.NamedByRule(r)
}

// NamedByRule is the person of the first rule that matches, or else its creator if they have the role to own it.
func (p *Policy) NamedByRule(r *fleet.Resource) string {
	for _, rule := range p.Owners {
		if rule.LabelKey != "" && r.Labels[rule.LabelKey] != rule.LabelValue || !rule.MatchesCreator(r.Creator) {
			continue
		}
		if named, _ := path.Match(rule.Pattern, r.Root().ID); named || rule.Pattern == "" {
			return rule.Person
		}
	}
	if p.CreatorOwns(r.Creator, r.Name.Project) {
		return r.Creator.Name
	}
	return ""
}

// Named lists the addresses that are given a role in a project. It leaves out whole domains.
func (p *Policy) Named(role Role, project string) (people []string) {
	for _, grant := range p.Grants {
		for _, who := range grant.Who {
			if grant.Role == role && fleet.Allows(grant.Projects, project) && !strings.HasPrefix(who, "@") {
				people = append(people, who)
			}
		}
	}
	return people
}

// WhomToAsk is shown to people who sign in without a role: the configured contact, or else up to three admins.
func (p *Policy) WhomToAsk() string {
	if p.Contact != "" {
		return p.Contact
	}
	var admins []string
	for _, grant := range p.Grants {
		for _, who := range grant.Who {
			if grant.Role == Admin && !strings.HasPrefix(who, "@") && !slices.Contains(admins, who) {
				admins = append(admins, who)
			}
		}
	}
	if len(admins) == 0 {
		return "whoever runs this server"
	}
	return strings.Join(admins[:min(len(admins), 3)], " or ")
}

// UsualAccount is the service account for a request that names none: the first that is listed, or "" where the default one is allowed.
func (p *Policy) UsualAccount(project string) string {
	allowed := p.Accounts[project]
	if len(allowed) == 0 || slices.Contains(allowed, DefaultAccount) {
		return ""
	}
	return allowed[0]
}

// AccountProblems refuses service accounts that the person may not attach. A node's startup script runs as its account.
func (p *Policy) AccountProblems(person Person, project string, accounts []string) fleet.Problems {
	allowed, listed := p.Accounts[project]
	if !listed {
		allowed = []string{DefaultAccount}
	}
	for _, account := range accounts {
		account = cmp.Or(strings.ToLower(account), DefaultAccount)
		if person.Roles[project] < Admin && !slices.Contains(allowed, account) {
			message := "In " + project + " a researcher may attach only these service accounts: " + strings.Join(allowed, ", ") + "."
			if slices.Contains(allowed, DefaultAccount) {
				message += " For the default one, leave it empty."
			}
			return fleet.Problems{{Field: fleet.FieldAccount, Kind: fleet.Permission, Message: message}}
		}
	}
	return nil
}
