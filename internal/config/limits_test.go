package config

import (
	"strings"
	"testing"
)

const limitedLab = `
roles:
  - {role: researcher, who: [example.org, guest@example.net, free@example.com]}
  - {role: admin, who: ops@example.org}
  - {role: admin, who: lead@example.org, projects: lab}
limits:
  - {who: "*@Example.org", chips: 64, tiers: " Spot, On Demand,flex_start, spot"}
  - {Who: " Big@Example.org, guest@example.net", Chips: "1,024 chips", Projects: PROD}
  - {who: star@example.org, chips: Unlimited}
  - {who: gone@example.org, chips: 0}
`

func TestTheMostSpecificLimitApplies(t *testing.T) {
	policy, err := loadPolicy(t, limitedLab)
	must(t, err)
	projects := []string{"lab", "prod"}
	for who, want := range map[string]string{
		"anyone@example.org": "64 chips; only spot, on demand, flex-start",
		"big@example.org":    "1,024 chips; only in prod",
		"gone@example.org":   "0 chips",
		"star@example.org":   "none",
		"free@example.com":   "none",
		"ops@example.org":    "none",
		"admin":              "none",
	} {
		if got := policy.Person(who, projects).Limit.String(); got != want {
			t.Errorf("%s has %q, want %q", who, got, want)
		}
	}
	if lead := policy.Person("lead@example.org", projects).Limit; lead.AppliesIn("lab") || !lead.AppliesIn("prod") {
		t.Errorf("an admin of lab alone has %+v", lead)
	}
}

func TestAnAccountThatItsDomainDoesNotManageKeepsTheDomainsLimit(t *testing.T) {
	policy, err := loadPolicy(t, "roles: [{role: researcher, who: a@example.org}]\nlimits: [{who: example.org, chips: 8}]")
	must(t, err)
	if got := policy.NamedPerson("a@example.org", []string{"lab"}).Limit.String(); got != "8 chips" {
		t.Errorf("the limit is %q", got)
	}
}

func TestABadLimitNamesItsCause(t *testing.T) {
	for entries, want := range map[string]string{
		`{chips: 8}`:                     "entry 1: give `who`",
		`{who: a.org}`:                   "give `chips`, `tiers` or `projects`",
		`{who: ada, chips: 8}`:           `"ada" is neither`,
		`{who: a.org, chips: -1}`:        "not -1",
		`{who: a.org, chips: 1.5}`:       "not 1.5",
		`{who: a.org, chips: "8 cores"}`: `not "8 cores"`,
		`{who: a.org, chips: null}`:      "`chips` is a whole number",
		`{who: a.org, tiers: {a: b}}`:    "`tiers` must be a list",
		`{who: a.org, cores: 8}`:         `unknown field "cores"`,
		`{who: a.org, tiers: []}`:        "cannot be empty",
		`{who: a.org, tiers: cheap}`:     `not "cheap"`,
		`{who: a.org, projects: other}`:  `"other", which is not among`,

		`{who: a.org, chips: 8}, {who: "@A.org", chips: 9}`: "entries 1 and 2: both name @a.org",
	} {
		if _, err := loadPolicy(t, "limits: ["+entries+"]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entries, err, want)
		}
	}
}
