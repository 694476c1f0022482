package config

import "testing"

func TestRolesMayNameNobody(t *testing.T) {
	for _, roles := range []string{"[]", "[{role: admin, who: []}]", "[{role: admin, who: ''}]", "\n- role: admin\n  who:\n"} {
		policy, err := loadPolicy(t, "roles: "+roles, "--iap-audience=audience")
		must(t, err)
		if person := policy.Person("a@example.org", []string{"lab"}); person.Sees("lab") {
			t.Errorf("%s: %+v", roles, person)
		}
	}
}

func TestOtherWaysOfEmptyingARoleEndItToo(t *testing.T) {
	for _, roles := range []string{"roles:\n# - {role: admin, who: a@example.org}\n", "roles: [{role: admin, who: a@example.org, projects: []}]\n"} {
		policy, err := loadPolicy(t, roles, "--iap-audience=audience")
		must(t, err)
		if who := policy.Person("a@example.org", []string{"lab"}); len(who.Projects) > 0 {
			t.Errorf("%q leaves the roles %v", roles, who.Roles)
		}
	}
}
