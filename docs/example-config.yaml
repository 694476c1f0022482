# A complete config for a lab with two projects: tpuboard serve --config example-config.yaml
# Only `project` is required. Delete what you do not need.

# What to read.
project: [my-lab, my-grant]
zone: []                              # empty: every zone
source: [tpu, compute, logs, metrics] # metrics shows chip use, and Google bills it
poll: 10s
idle-after: 2h                        # no use for this long counts as idle
read-only: false                      # true refuses every change to Google

# The server.
listen: 127.0.0.1:8080
public-url: https://tpu.example.org   # the address that people use, behind your TLS proxy
db: /var/lib/tpuboard/tpuboard.db     # the folder must exist
keep-history: 400d
log-format: text

# Sign-in with Google. The secret can also come from TPUBOARD_OIDC_CLIENT_SECRET.
oidc-client-id: 1234.apps.googleusercontent.com
oidc-client-secret: replace-me
session-lifetime: 30d

# Who may do what. A person gets the highest role that any entry gives them.
contact: "#tpu-admins on Slack"       # shown to people who sign in without a role
roles:
  - role: admin
    who: [ops@example.org]
  - role: researcher
    who: ["@example.org"]             # the whole domain
  - role: viewer
    who: [partner@example.com]
    projects: [my-grant]              # left out: every project

# How much each person may hold or wait for. Admins have no limit.
limits:
  - who: ["@example.org"]
    chips: 256
    tiers: [spot, flex-start, reserved]
  - who: [vision-lead@example.org]    # an address replaces its domain's entry
    chips: unlimited

# Whoever makes hardware owns it. These rules cover what service accounts make. The first match wins.
owners:
  - person: vision-lead@example.org
    label: owner=vision
  - person: rl-lead@example.org
    name: "ppo-*"
  - person: ops@example.org
    creator: ci@my-lab.iam.gserviceaccount.com

# The accounts that researchers may attach. Their startup scripts can do all that the account can.
# Get chips uses the first. Add `default` to allow the project's default account, and use that.
service-accounts:
  my-lab: [tpu-runner@my-lab.iam.gserviceaccount.com]
  my-grant: [default]

# Quota limits of the Cloud TPU API, for where tpuboard cannot read them from Google. Google counts these in cores.
quotas:
  - {project: my-lab, zone: us-east5-a, family: v6e, pool: preemptible, cores: 512}
  - {region: us-east5, family: v5p, pool: on-demand, cores: 2048}
  - {zone: us-east5-a, requests: 100}

# Your own prices, in US dollars for a chip-hour. The rest are list prices.
prices:
  - {project: my-lab, family: v6e, tier: spot, region: us-east5, usd: 0.81}

# Hardware inside a grant costs nothing until the grant ends. A list that is left out covers anything.
grants:
  - {project: my-grant, zones: [us-central2-b], types: [v4], tiers: [on-demand, spot], until: 2031-06-30}

# Notifications. Leave out events, projects or owners to get all of them.
webhooks:
  - name: lab-chat
    format: slack
    url: https://hooks.slack.com/services/replace-me
    events: [preempted, failed, idle, asked-back, lease-ending, grant-ending]
  - name: pager
    format: json
    url: https://ops.example.org/tpu
    secret: replace-me-with-a-long-random-text  # signs each message
    projects: [my-lab]
    owners: [vision-lead@example.org]

# Slack member ids for mentions, by address or owner label.
chat-ids:
  vision-lead@example.org: U024BE7LH
