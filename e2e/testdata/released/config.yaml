# Every key of the release. The test fills in the values that begin with a dollar sign.
project: [lab]
zone: [us-east5-a, europe-west4-a]
api: v2alpha1
endpoint: $SIMULATOR
no-credentials: true
listen: 127.0.0.1:0
db: $DB
poll: 1s
admin-token: $ADMIN_TOKEN
keep-history: 7d # short, so that the old file is pruned alike on every date
log-format: json
read-only: false
public-url: http://127.0.0.1:1
oidc-issuer: $ISSUER
oidc-client-id: test-client
oidc-client-secret: test-secret
iap-audience: test-audience
iap-keys: $ISSUER/.well-known/jwks.json
session-lifetime: 30d
contact: admin@example.org
roles:
  - {role: admin, who: [admin@example.org]}
  - {role: researcher, who: [example.org], projects: [lab]}
  - {role: viewer, who: [viewer@example.org]}
owners:
  - {person: owner@example.org, name: owned*}
  - {person: owner@example.org, label: user=owner}
service-accounts:
  lab: [default, trainer@example.org]
quotas:
  - {project: lab, zone: us-east5-a, family: v6e, pool: on-demand, cores: 512}
  - {region: us-east5, family: v5e, pool: preemptible, cores: 64}
  - {requests: 100}
prices:
  - {family: v6e, region: us-east5, tier: spot, usd: 1.5}
grants:
  - {project: lab, zones: [us-east5-a], types: [v6e], tiers: [spot], until: "2031-05-01"}
webhooks:
  - {name: lab, url: $WEBHOOK, format: json, secret: test-secret}
  - name: chat
    url: $WEBHOOK
    format: slack
    projects: [lab]
    owners: [owner@example.org]
    events: [granted, preempted, failed, unhealthy, maintenance, ending, reset, deleted, rule-stopped, unreadable, readable]
chat-ids:
  owner@example.org: U0000TEST
