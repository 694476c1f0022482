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
