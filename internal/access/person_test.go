package access

import (
	"slices"
	"testing"

	"tpuboard/internal/fleet"
)

const me, other = "me@example.org", "other@example.org"

// person is an admin elsewhere, which must count for nothing in the lab.
func person(inLab Role) Person {
	return Person{Name: me, Roles: map[string]Role{"lab": inLab, "elsewhere": Admin}}
}

func entry(owner string) *fleet.Entry {
	return &fleet.Entry{Resource: &fleet.Resource{Name: fleet.Name{Project: "lab"}}, OwnedBy: owner}
}

func allows(t *testing.T, refusal *fleet.Error) bool {
	t.Helper()
	if refusal != nil && refusal.Kind != fleet.Permission {
		t.Errorf("a refusal of the kind %s", refusal.Kind)
	}
	return refusal == nil
}

func TestOnlyItsOwnerOrAnAdminActsOnAResource(t *testing.T) {
	for role, owners := range map[Role][]string{NoRole: nil, Viewer: nil, Researcher: {me}, Admin: {me, other, ""}} {
		for _, owner := range []string{me, other, ""} {
			e := entry(owner)
			e.Labels = map[string]string{"owner": me} // a label gives no rights
			if got := allows(t, person(role).Forbids(fleet.Delete, e)); got != slices.Contains(owners, owner) {
				t.Errorf("a %s may delete what %q owns: %t", role, owner, got)
			}
		}
	}
	if allows(t, Person{}.CheckAccess(entry(""))) {
		t.Error("the zero Person may act on what has no owner")
	}
}

func TestProtectionStopsEvenAnAdminFromEndingWork(t *testing.T) {
	for stage, allowed := range map[fleet.Stage][]fleet.Verb{fleet.Up: {fleet.Create, fleet.Start}, fleet.Ended: {fleet.Create, fleet.Start, fleet.Requeue}} {
		e := entry(me)
		e.State.Stage, e.Lineage.Protected = stage, true
		for _, verb := range fleet.Verbs() {
			if got := allows(t, person(Admin).Forbids(verb, e)); got != slices.Contains(allowed, verb) {
				t.Errorf("%s is allowed when %s: %t", verb, stage, got)
			}
		}
	}
}

func TestARuleIsOpenToItsAuthorAdminsAndTheOwnerOfWhatItKeeps(t *testing.T) {
	for i, c := range []struct {
		role    Role
		author  string
		kept    *fleet.Entry
		allowed bool
	}{
		{Researcher, me, nil, true},
		{Researcher, me, entry(other), true},
		{Researcher, other, entry(me), true},
		{Researcher, other, entry(other), false},
		{Researcher, other, nil, false},
		{Viewer, me, entry(me), false},
		{Admin, other, nil, true},
	} {
		if got := allows(t, person(c.role).CheckRuleAccess(&fleet.Rule{Project: "lab", Author: c.author}, c.kept)); got != c.allowed {
			t.Errorf("row %d: %t", i, got)
		}
	}
}

func TestATemplateIsManagedByItsAuthorAndItsProjectsAdmins(t *testing.T) {
	for _, c := range []struct {
		person          Person
		author, project string
		want            bool
	}{
		{person(Researcher), me, "lab", true},
		{person(Researcher), other, "lab", false},
		{person(Admin), other, "lab", true},
		{person(Admin), other, "", false},
		{Person{Name: me, Unlimited: true}, other, "", true},
	} {
		template := &fleet.Template{Author: c.author, Fields: map[fleet.Field]string{fleet.FieldProject: c.project}}
		if got := c.person.Manages(template); got != c.want {
			t.Errorf("%+v: %t", c, got)
		}
	}
}

func TestFoldAddressLowersOnlyASCII(t *testing.T) {
	// Unicode lowers the Kelvin sign to k.
	for _, c := range []struct{ typed, want string }{{" A.Z@Example.ORG\r\n", "a.z@example.org"}, {"\u212A@example.org", "\u212A@example.org"}} {
		if got := FoldAddress(c.typed); got != c.want {
			t.Errorf("%q became %q", c.typed, got)
		}
	}
}
