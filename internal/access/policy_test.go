package access

import (
	"slices"
	"testing"

	"tpuboard/internal/fleet"
)

func TestAPersonHasTheirHighestRoleInEachWatchedProject(t *testing.T) {
	policy := &Policy{Grants: []Grant{
		{Admin, []string{"lead@example.org"}, []string{"lab", "unwatched"}},
		{Viewer, []string{"@example.org"}, nil},
		{Researcher, []string{"guest@example.com"}, []string{"lab"}},
		{Admin, []string{"root@example.com"}, nil},
	}}
	for _, c := range []struct {
		name      string
		prod, lab Role
		projects  []string
		unlimited bool
	}{
		{"lead@example.org", Viewer, Admin, []string{"prod", "lab"}, false},
		{"anyone@example.org", Viewer, Viewer, []string{"prod", "lab"}, false},
		{"guest@example.com", NoRole, Researcher, []string{"lab"}, false},
		{"root@example.com", Admin, Admin, []string{"prod", "lab"}, true},
		{TokenAdmin, Admin, Admin, []string{"prod", "lab"}, true},
		{"anyone@sub.example.org", NoRole, NoRole, nil, false},
		{"anyone@example.org@example.net", NoRole, NoRole, nil, false},
		{"example.org", NoRole, NoRole, nil, false},
		{"", NoRole, NoRole, nil, false},
	} {
		p := policy.Person(c.name, []string{"prod", "lab"})
		if p.Roles["prod"] != c.prod || p.Roles["lab"] != c.lab || p.Sees("unwatched") || !slices.Equal(p.Projects, c.projects) || p.Unlimited != c.unlimited {
			t.Errorf("%q: %+v", c.name, p)
		}
		if p.Is(Researcher) != (max(c.prod, c.lab) >= Researcher) || slices.Contains(p.Where(Admin), "prod") != (c.prod == Admin) {
			t.Errorf("%q is a researcher: %t, and an admin in %v", c.name, p.Is(Researcher), p.Where(Admin))
		}
	}
}

func TestTheOwnerIsTheAssignedOneOrThatOfTheFirstRuleThatMatches(t *testing.T) {
	policy := &Policy{Owners: []OwnerRule{
		{Person: "both", LabelKey: "team", LabelValue: "vision", Pattern: "big-*"},
		{Person: "label", LabelKey: "team", LabelValue: "vision"},
		{Person: "pattern", Pattern: "big-?"},
	}}
	for _, c := range []struct{ id, partOf, team, assigned, want string }{
		{"big-1", "", "vision", "assigned", "assigned"},
		{"big-1", "", "vision", "", "both"},
		{"small", "", "vision", "", "label"},
		{"big-1", "", "speech", "", "pattern"},
		{"big-12", "", "", "", ""},
		{"node", "big-1", "", "", "pattern"},
		{"big-1", "small", "", "", ""},
	} {
		r := &fleet.Resource{Name: fleet.Name{ID: c.id}}
		r.PartOf.ID, r.Labels, r.Lineage.Owner = c.partOf, map[string]string{"team": c.team}, c.assigned
		if got := policy.OwnerOf(r); got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestOnlyAnAdminAttachesAnAccountThatIsNotListed(t *testing.T) {
	policy := &Policy{Accounts: map[string][]string{"lab": {"train@example.org"}, "closed": {}}}
	for _, c := range []struct {
		role     Role
		project  string
		accounts []string
		allowed  bool
	}{
		{Researcher, "lab", []string{"Train@Example.org"}, true},
		{Researcher, "lab", []string{"train@example.org", "other@example.org"}, false},
		{Researcher, "lab", []string{""}, false},
		{Researcher, "unlisted", []string{"", DefaultAccount}, true},
		{Researcher, "unlisted", []string{"train@example.org"}, false},
		{Researcher, "closed", []string{""}, false},
		{Admin, "closed", []string{"other@example.org"}, true},
	} {
		problems := policy.AccountProblems(Person{Roles: map[string]Role{c.project: c.role}}, c.project, c.accounts)
		if (problems == nil) != c.allowed || problems != nil && (problems[0].Kind != fleet.Permission || problems[0].Field != fleet.FieldAccount) {
			t.Errorf("%+v: %v", c, problems)
		}
	}
}

func TestWhomToAskIsTheContactOrElseANamedAdmin(t *testing.T) {
	grants := []Grant{{Viewer, []string{"viewer@example.org"}, nil}, {Admin, []string{"@example.org", "lead@example.org", "lead@example.org"}, nil}}
	for contact, want := range map[string]string{"": "lead@example.org", "#tpu": "#tpu"} {
		if got := (&Policy{Grants: grants, Contact: contact}).WhomToAsk(); got != want {
			t.Errorf("with the contact %q: %q", contact, got)
		}
	}
}
