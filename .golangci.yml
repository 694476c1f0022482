version: "2"
run:
  build-tags: [bench]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - modernize
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    govet:
      disable: [composites] # tables of short rows read better without field names
    staticcheck:
      # Errors are shown to people as sentences (ST1005), and not every name needs a comment.
      checks: [all, -ST1005, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    depguard:
      # The arrows of docs/contributing/architecture.md. Each package may import what it names, and any library.
      rules:
        leaves:
          list-mode: lax
          files: ["**/internal/text/*.go", "**/internal/shell/*.go", "**/internal/backoff/*.go", "**/internal/jsonscan/*.go", "**/internal/remote/*.go", "**/internal/sim/history/*.go", "**/internal/sim/filter/*.go", "**/static/*.go", "**/docs/*.go", "!$test"]
          deny: [&ours {pkg: tpuboard/, desc: "see docs/contributing/architecture.md"}]
        sim:
          list-mode: lax
          files: ["**/internal/sim/*.go", "!$test"]
          allow: [tpuboard/internal/sim/]
          deny: [*ours]
        simulated-apis:
          list-mode: lax
          files: ["**/internal/sim/compute/*.go", "**/internal/sim/monitoring/*.go", "**/internal/sim/logging/*.go", "!$test"]
          allow: [tpuboard/internal/sim/history, tpuboard/internal/sim/filter]
          deny: [*ours]
        fleet:
          list-mode: lax
          files: ["**/internal/fleet/*.go", "!$test"]
          allow: [tpuboard/internal/text]
          deny: [*ours]
        on-the-vocabulary:
          list-mode: lax
          files: ["**/internal/access/*.go", "**/internal/tpuspec/*.go", "**/internal/computespec/*.go", "**/internal/signin/*.go", "**/client/*.go", "!$test"]
          allow: [tpuboard/internal/jsonscan, tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/access]
          deny: [*ours]
        query:
          list-mode: lax
          files: ["**/internal/query/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/access]
          deny: [*ours]
        tpu:
          list-mode: lax
          files: ["**/client/tpu/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/tpuspec, tpuboard/internal/jsonscan, tpuboard/client$]
          deny: [*ours]
        compute:
          list-mode: lax
          files: ["**/client/compute/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/computespec, tpuboard/internal/jsonscan, tpuboard/client$]
          deny: [*ours]
        telemetry-clients:
          list-mode: lax
          files: ["**/client/monitoring/*.go", "**/client/logging/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/client$]
          deny: [*ours]
        telemetry:
          list-mode: lax
          files: ["**/internal/telemetry/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/query, tpuboard/internal/backoff, tpuboard/store, tpuboard/client/monitoring, tpuboard/client/logging]
          deny: [*ours]
        input:
          list-mode: lax
          files: ["**/internal/config/*.go", "**/internal/form/*.go", "**/internal/gcloud/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/access, tpuboard/internal/tpuspec, tpuboard/internal/computespec, tpuboard/internal/shell]
          deny: [*ours]
        apireport:
          list-mode: lax
          files: ["**/internal/apireport/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/tpuspec, tpuboard/internal/poller, tpuboard/client]
          deny: [*ours]
        store:
          list-mode: lax
          files: ["**/store/*.go", "!$test"]
          allow: [tpuboard/internal/jsonscan, tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/access, tpuboard/internal/query, tpuboard/internal/backoff]
          deny: [*ours]
        workers:
          list-mode: lax
          files: ["**/internal/poller/*.go", "**/internal/actions/*.go", "**/internal/capacity/*.go", "**/internal/notify/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/access, tpuboard/internal/query, tpuboard/internal/backoff, tpuboard/store]
          deny: [*ours]
        autopilot:
          list-mode: lax
          files: ["**/internal/autopilot/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/access, tpuboard/internal/query, tpuboard/internal/backoff, tpuboard/store, tpuboard/internal/actions]
          deny: [*ours]
        sourcetest:
          list-mode: lax
          files: ["**/internal/sourcetest/*.go"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/access, tpuboard/store, tpuboard/internal/poller, tpuboard/internal/actions]
          deny: [*ours, {pkg: google.golang.org, desc: "the contract knows none of Google's APIs"}]
        no-google:
          list-mode: lax
          files: ["**/internal/fleet/*.go", "**/internal/access/*.go", "**/internal/query/*.go", "**/internal/poller/*.go", "**/internal/actions/*.go", "**/internal/autopilot/*.go", "**/internal/capacity/*.go", "**/internal/notify/*.go", "**/store/*.go", "!$test"]
          deny:
            - {pkg: google.golang.org, desc: "the core knows none of Google's APIs"}
            - {pkg: golang.org/x/oauth2, desc: "the core knows none of Google's APIs"}
        views:
          list-mode: lax
          files: ["**/views/*.go", "!$test"]
          allow: [tpuboard/internal/fleet, tpuboard/internal/text, tpuboard/internal/access, tpuboard/internal/query, tpuboard/internal/tpuspec, tpuboard/internal/computespec, tpuboard/internal/form, tpuboard/internal/capacity, tpuboard/internal/autopilot, tpuboard/internal/config, tpuboard/static]
          deny: [*ours]
        handlers:
          list-mode: lax
          files: ["**/handlers/*.go", "!$test"]
          deny:
            - {pkg: tpuboard/client, desc: "a page never waits for Google"}
            - {pkg: tpuboard/internal/poller, desc: "a page never waits for Google"}
            - {pkg: tpuboard/internal/sim, desc: "only the commands start the simulator"}
        web-framework:
          list-mode: lax
          files: ["$all", "!**/handlers/*.go"]
          deny:
            - {pkg: github.com/labstack/echo, desc: "only handlers uses Echo"}
            - {pkg: github.com/gorilla/sessions, desc: "only handlers uses sessions"}
  exclusions:
    generated: lax
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
