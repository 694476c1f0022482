package config

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

func loadPolicy(t *testing.T, file string, flags ...string) (*access.Policy, error) {
	t.Helper()
	s, err := load(t, file, append(flags, "--project=lab,prod")...)
	must(t, err)
	return s.Policy()
}

func TestEverySectionIsReadAsPeopleTypeIt(t *testing.T) {
	got, err := loadPolicy(t, `
roles:
  - {role: Admins, who: "Lead@Example.org, example.com", projects: LAB}
  - {role: viewer, who: ["*@example.org", "@example.net"]}
owners: [{person: " Lead@Example.org", label: "Team = Vision", name: " big-* "}]
service_accounts: {Lab: "Default, train@example.org"}
contact: "#tpu"
quotas:
  - {project: Lab, zone: US-East5-A, family: V5LitePod, pool: Spot, cores: 64}
  - {region: us-east5, requests: 0}
prices: [{family: V6E, region: US-East5, tier: On Demand, usd: 2.5}]
grants:
  - {project: lab, zones: us-east5-a, types: [V6E], tiers: spot, until: 2031-01-31}
  - {project: prod, until: "2031-01-31 12:00"}
webhooks: [{name: " ops ", url: " https://example.org/Hook ", format: Slack, projects: lab, events: [Preempted]}]
chat-ids: {Lead@Example.org: "<@U024BE7LH>"}
`)
	must(t, err)
	want := &access.Policy{
		Grants: []access.Grant{
			{Role: access.Admin, Who: []string{"lead@example.org", "@example.com"}, Projects: []string{"lab"}},
			{Role: access.Viewer, Who: []string{"@example.org", "@example.net"}},
		},
		Owners:   []access.OwnerRule{{Person: "lead@example.org", LabelKey: "team", LabelValue: "vision", Pattern: "big-*"}},
		Accounts: map[string][]string{"lab": {access.DefaultAccount, "train@example.org"}},
		Contact:  "#tpu",
		Limits: []fleet.Limit{
			{Project: "lab", Place: "us-east5-a", Family: "v5e", Pool: fleet.PreemptiblePool, Value: 64},
			{Place: "us-east5", Regional: true, Family: fleet.RequestCount},
		},
		Prices: []fleet.Price{{Family: "v6e", Region: "us-east5", Tier: fleet.OnDemand, USD: 2.5}},
		Allowances: []fleet.Allowance{
			{Project: "lab", Zones: []string{"us-east5-a"}, Types: []string{"v6e"}, Tiers: []fleet.Tier{fleet.Spot}, Until: time.Date(2031, 1, 31, 23, 59, 59, 0, time.UTC)},
			{Project: "prod", Until: time.Date(2031, 1, 31, 12, 0, 0, 0, time.UTC)},
		},
		Webhooks: []fleet.Webhook{{Name: "ops", URL: "https://example.org/Hook", Slack: true, Projects: []string{"lab"}, Topics: []fleet.Topic{"preempted"}}},
		ChatIDs:  map[string]string{"lead@example.org": "U024BE7LH"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestAFaultInASectionIsRefusedUnderItsKey(t *testing.T) {
	const hook = "name: ops, url: 'https://example.org/hidden'"
	for _, c := range []struct{ key, form, good, bad string }{
		{"roles", "[{who: example.org, role: _}]", "admin", "owner"},
		{"roles", "[{role: admin, who: _}]", "'*@example.org'", "'*'"},
		{"roles", "[{role: admin, who: example.org, projects: _}]", "prod", "unwatched"},
		{"roles", "[{role: admin, who: example.org, _: lab}]", "projects", "project"},
		{"owners", "[{name: a, person: _}]", "a@example.org", "a"},
		{"owners", "[{person: a@example.org, name: _}]", "a", "''"},
		{"owners", "[{person: a@example.org, name: _}]", "'[ab]'", "'[ab'"},
		{"owners", "[{person: a@example.org, label: _}]", "a=b", "a"},
		{"service-accounts", "{lab: _}", "default", "train"},
		{"service-accounts", "{_: default}", "lab", "unwatched"},
		{"quotas", "[{requests: _}]", "0", "-1"},
		{"quotas", "[{family: v4, pool: spot, _}]", "cores: 1", "cores: 1, requests: 1"},
		{"quotas", "[{family: v4, pool: spot, _}]", "cores: 1", "project: lab"},
		{"quotas", "[{requests: 1, _: us-east5}]", "region", "zone"},
		{"quotas", "[{cores: 1, family: v4, pool: _}]", "on-demand", "reserved"},
		{"quotas", "[{cores: 1, pool: spot, family: _}]", "v5p", "v9"},
		{"prices", "[{family: v4, tier: spot, usd: _}]", "0", "-1"},
		{"prices", "[{family: v4, usd: 1, tier: _}]", "spot", "cheap"},
		{"grants", "[{project: _}]", "lab", "unwatched"},
		{"grants", "[{project: lab, zones: _}]", "us-east5-a", "us-east5"},
		{"grants", "[{project: lab, until: _}]", "2031-01-31", "2031-02-31"},
		{"webhooks", "[{name: ops, format: slack, url: _://example.org/hidden}]", "https", "http"},
		{"webhooks", "[{" + hook + ", format: _}]", "slack", "xml"},
		{"webhooks", "[{" + hook + ", format: json, secret: _}]", "hidden", "' '"},
		{"webhooks", "[{" + hook + ", format: slack, events: _}]", "failed", "exploded"},
		{"webhooks", "[{" + hook + ", format: slack}, {url: 'https://example.org', format: slack, name: _}]", "other", "ops"},
		{"chat-ids", "{a@example.org: _}", "'@U1'", "'<!channel>'"},
	} {
		good, bad := c.key+": "+strings.Replace(c.form, "_", c.good, 1), c.key+": "+strings.Replace(c.form, "_", c.bad, 1)
		if _, err := loadPolicy(t, good); err != nil {
			t.Errorf("%s: %v", good, err)
		}
		// A webhook's address and secret must stay out of the log.
		if _, err := loadPolicy(t, bad); err == nil || !strings.Contains(err.Error(), c.key) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestSignInNeedsSomeoneWithARole(t *testing.T) {
	for _, flag := range []string{"--oidc-client-id=id", "--iap-audience=audience"} {
		_, errWithout := loadPolicy(t, "", flag)
		if _, err := loadPolicy(t, "roles: [{role: viewer, who: example.org}]", flag); err != nil || errWithout == nil {
			t.Errorf("%s with a role: %v; without: %v", flag, err, errWithout)
		}
	}
}

func TestThePolicyFollowsEditsOfTheFile(t *testing.T) {
	s, err := load(t, "project: lab")
	must(t, err)
	for _, contact := range []string{"first", "second"} {
		must(t, os.WriteFile(string(s.Config), []byte("contact: "+contact), 0o600))
		if policy, err := s.Policy(); err != nil || policy.Contact != contact {
			t.Errorf("want %s: %+v, %v", contact, policy, err)
		}
	}
}
