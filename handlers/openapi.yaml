openapi: 3.0.3
info:
  title: tpuboard
  version: "1"
  description: Google Cloud TPUs in the Cloud TPU API, Compute Engine and GKE, as tpuboard has recorded them, and actions on them. Later releases may add fields and values.
servers: [{url: /api/v1}]
security: [{token: []}]
paths:
  /fleet:
    get:
      operationId: listFleet
      summary: List each request, standalone node, group and TPU VM outside a group, in order of name
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/project"
        - $ref: "#/components/parameters/zone"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/shown"
        - $ref: "#/components/parameters/tier"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/health"
        - $ref: "#/components/parameters/mine"
        - $ref: "#/components/parameters/fleetSource"
        - $ref: "#/components/parameters/phase"
        - $ref: "#/components/parameters/cause"
        - $ref: "#/components/parameters/use"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/FleetList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /fleet/projects/{project}/locations/{zone}/{collection}/{id}:
    get:
      operationId: getFleetItem
      summary: Get what has a full name now
      parameters:
        - {name: project, in: path, required: true, schema: {type: string}}
        - {name: zone, in: path, required: true, description: "A zone, or the region of a regional group.", schema: {type: string}}
        - {name: collection, in: path, required: true, schema: {type: string, enum: [queuedResources, nodes, instanceGroupManagers, instances]}}
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/timeout"
      responses:
        "200": {description: The item, content: {application/json: {schema: {$ref: "#/components/schemas/FleetItem"}}}}
        default: {$ref: "#/components/responses/Error"}
  /lookup:
    get:
      operationId: lookUp
      summary: Say whether a name is ready, following its race or requeue
      parameters:
        - {name: name, in: query, required: true, description: "A full name, a race's id or a short id. The refusal of an ambiguous one has candidates beside error.", schema: {type: string}}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/timeout"
        - {name: version, in: query, description: "That of the last reply. A held reply then also comes when detail changes.", schema: {type: string}}
      responses:
        "200": {description: How it stands, content: {application/json: {schema: {$ref: "#/components/schemas/Lookup"}}}}
        default: {$ref: "#/components/responses/Error"}
  /ssh-config:
    get:
      operationId: getSSHConfig
      summary: Get an SSH Host block for each worker of one name, or of all that runs
      parameters:
        - {name: name, in: query, description: "As for /lookup. Without it, the fleet's filters apply.", schema: {type: string}}
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/mine"
      responses:
        "200": {description: The config, content: {application/json: {schema: {$ref: "#/components/schemas/SSHConfig"}}}}
        default: {$ref: "#/components/responses/Error"}
  /queued-resources:
    get:
      operationId: listRequests
      summary: List requests, in order of name
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/project"
        - $ref: "#/components/parameters/zone"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/shown"
        - $ref: "#/components/parameters/tier"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/health"
        - $ref: "#/components/parameters/mine"
        - $ref: "#/components/parameters/phase"
        - $ref: "#/components/parameters/cause"
        - $ref: "#/components/parameters/use"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/RequestList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /nodes:
    get:
      operationId: listNodes
      summary: List nodes, in order of name
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/project"
        - $ref: "#/components/parameters/zone"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/shown"
        - $ref: "#/components/parameters/tier"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/health"
        - $ref: "#/components/parameters/mine"
        - $ref: "#/components/parameters/phase"
        - $ref: "#/components/parameters/cause"
        - $ref: "#/components/parameters/use"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/NodeList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /sources:
    get:
      operationId: listSources
      summary: Tell how fresh each project is
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/SourceList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /capacity:
    get:
      operationId: listCapacity
      summary: List the Cloud TPU API's quotas and their use in cores, or Compute Engine's in chips
      parameters:
        - {name: source, in: query, schema: {type: string, enum: [tpu, compute], default: tpu}}
        - {name: region, in: query, description: Only with source=compute., schema: {type: string}}
        - $ref: "#/components/parameters/project"
        - $ref: "#/components/parameters/zone"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/AccountList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /options:
    get:
      operationId: listOptions
      summary: List the ways of getting a number of chips, best first
      parameters:
        - {name: chips, in: query, required: true, schema: {type: integer, minimum: 1, maximum: 100000}}
        - {name: min, in: query, description: The fewest chips that would do. By default the same as chips., schema: {type: integer, minimum: 1}}
        - {name: family, in: query, description: "Generations, such as v6e or v5p, separated by commas.", schema: {type: string}}
        - {name: tier, in: query, description: "By default reserved, spot, flex-start and on-demand.", schema: {type: string}}
        - {name: region, in: query, description: "Regions such as us-east5, or their beginnings, such as us-east or europe.", schema: {type: string}}
        - {name: id, in: query, description: The id to put in each item's target., schema: {type: string}}
        - $ref: "#/components/parameters/project"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/OptionList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /actions:
    get:
      operationId: listActions
      summary: List actions, newest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/ActionList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: submitAction
      summary: Ask for a change
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Intent"}}}}
      responses:
        "202": {description: Stored and on its way, content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}}
        default: {$ref: "#/components/responses/Error"}
  /actions/{id}:
    get:
      operationId: getAction
      summary: Follow an action
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The action, content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}}
        default: {$ref: "#/components/responses/Error"}
  /actions/{id}/abandon:
    post:
      operationId: abandonAction
      summary: Stop following an action
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The action, content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}}
        default: {$ref: "#/components/responses/Error"}
  /asks:
    get:
      operationId: listAsks
      summary: List the asks that are open, or closed in the last day
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/AskList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: askForItBack
      summary: Ask for running hardware back, or join the open ask for it. This deletes nothing
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewAsk"}}}}
      responses:
        "201": {description: The ask, content: {application/json: {schema: {$ref: "#/components/schemas/Ask"}}}}
        "200": {description: You had asked already, content: {application/json: {schema: {$ref: "#/components/schemas/Ask"}}}}
        default: {$ref: "#/components/responses/Error"}
  /asks/{id}:
    get:
      operationId: getAsk
      summary: Follow an ask
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The ask, content: {application/json: {schema: {$ref: "#/components/schemas/Ask"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: withdrawAsk
      summary: Withdraw from an ask, which closes with its last asker
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The ask, content: {application/json: {schema: {$ref: "#/components/schemas/Ask"}}}}
        default: {$ref: "#/components/responses/Error"}
  /asks/{id}/answer:
    post:
      operationId: answerAsk
      summary: Answer an ask, as the owner or an admin
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}}
      responses:
        "200": {description: The ask, content: {application/json: {schema: {$ref: "#/components/schemas/Ask"}}}}
        default: {$ref: "#/components/responses/Error"}
  /import:
    post:
      operationId: importText
      summary: Read pasted text into specs, and create nothing
      requestBody: {required: true, content: {text/plain: {schema: {type: string}}}}
      responses:
        "200": {description: What was understood and what was not, content: {application/json: {schema: {$ref: "#/components/schemas/Import"}}}}
        default: {$ref: "#/components/responses/Error"}
  /keep-alives:
    get:
      operationId: listKeepAlives
      summary: List the auto-requeue rules in force
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/KeepAliveList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: startKeepAlive
      summary: Turn on auto-requeue
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewKeepAlive"}}}}
      responses:
        "201": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/KeepAlive"}}}}
        default: {$ref: "#/components/responses/Error"}
  /keep-alives/{id}:
    get:
      operationId: getKeepAlive
      summary: Follow an auto-requeue rule
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/KeepAlive"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: stopKeepAlive
      summary: Turn off auto-requeue
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/KeepAlive"}}}}
        default: {$ref: "#/components/responses/Error"}
  /leases:
    get:
      operationId: listLeases
      summary: List the leases in force
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/LeaseList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: setLease
      summary: Set a lease, or move its end
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewLease"}}}}
      responses:
        "201": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}}
        default: {$ref: "#/components/responses/Error"}
  /leases/{id}:
    get:
      operationId: getLease
      summary: Follow a lease
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeLease
      summary: Remove a lease
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}}
        default: {$ref: "#/components/responses/Error"}
  /races:
    get:
      operationId: listRaces
      summary: List the races in force
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/RaceList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: startRace
      summary: Start a race
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewRace"}}}}
      responses:
        "201": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/Race"}}}}
        default: {$ref: "#/components/responses/Error"}
  /races/{id}:
    get:
      operationId: getRace
      summary: Follow a race
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/Race"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: stopRace
      summary: Cancel a race
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The rule, content: {application/json: {schema: {$ref: "#/components/schemas/Race"}}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Error:
      description: A refusal or a fault
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {$ref: "#/components/schemas/Error"}}}}}
  parameters:
    wait: {name: wait, in: query, description: "Holds the reply until it runs with all of its addresses, has ended for good, or the time is up.", schema: {type: string, enum: [running]}}
    timeout: {name: timeout, in: query, description: "How long to wait: 30s by default, and up to 60s.", schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
    idempotencyKey: {name: Idempotency-Key, in: header, description: The same key gives the same result., schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: The last reply's next., schema: {type: string}}
    q: {name: q, in: query, description: 'Up to 16 words that must all match: part of a name, label, owner or address, or a whole word that the fleet page shows, such as preempted.', schema: {type: string}}
    project: {name: project, in: query, schema: {type: string}}
    zone: {name: zone, in: query, schema: {type: string}}
    state: {name: state, in: query, schema: {type: string}}
    shown: {name: shown, in: query, description: "The state as the fleet page words it, such as preempted or requeueing. With state too, either may match.", schema: {type: string}}
    tier: {name: tier, in: query, schema: {type: string}}
    type: {name: type, in: query, schema: {type: string}}
    owner: {name: owner, in: query, schema: {type: string}}
    health: {name: health, in: query, schema: {type: string, enum: [unhealthy, maintenance, stale]}}
    fleetSource: {name: source, in: query, description: "tpu or compute.", schema: {type: string}}
    phase: {name: phase, in: query, description: "Phases, separated by commas.", schema: {type: string}}
    use: {name: use, in: query, description: "Any of idle, quiet (no use, but not yet idle), busy and unknown, separated by commas. Only what runs matches.", schema: {type: string}}
    cause: {name: cause, in: query, description: "Causes, separated by commas.", schema: {type: string}}
    mine: {name: mine, in: query, schema: {type: boolean}}
    deleted: {name: deleted, in: query, description: Include deleted ones., schema: {type: boolean}}
  schemas:
    Name: {type: string, pattern: "^projects/[^/]+/locations/[^/]+/(queuedResources|nodes|instanceGroupManagers|instances)/[^/]+$"}
    Spec: {type: object, additionalProperties: true, description: "A v2alpha1 QueuedResource in Google's JSON. For a target in Compute Engine it is tpuboard's own: acceleratorType, tier, and any of topology, reservation, runFor, waitFor, image, diskGb, network, subnetwork, externalIps, serviceAccount, scopes, tags, labels and metadata."}
    Tier: {type: string, enum: [on-demand, spot, best-effort, guaranteed, reserved, flex-start, unknown]}
    Verb: {type: string, enum: [create, delete, reset, requeue, maintain, stop, start]}
    Error:
      type: object
      nullable: true
      required: [kind, message]
      properties:
        kind: {type: string, enum: [invalid, unauthenticated, permission, not-found, exists, state, changed, quota, stockout, rate-limit, api-disabled, unavailable, other, limit]}
        message: {type: string}
    NewAsk:
      type: object
      required: [target, message]
      properties:
        target: {$ref: "#/components/schemas/Name"}
        message: {type: string, minLength: 1, maxLength: 200}
        createTime: {type: string, description: "That of the resource that you saw. If it has been replaced, nothing is asked."}
    Answer:
      type: object
      required: [answer]
      properties:
        answer: {type: string, enum: [release, keep, lease], description: "release deletes the hardware, with force."}
        reason: {type: string, maxLength: 200, description: Required for keep. A lease takes none.}
        until: {type: string, description: "The end of a lease: a time or a duration."}
    Ask:
      type: object
      required: [id, target, status, owner, notified, askers, answeredBy, reason, action, until, closeTime]
      properties:
        id: {type: string}
        target: {$ref: "#/components/schemas/Name"}
        status: {type: string, enum: [open, releasing, released, kept, leased, withdrawn, ended]}
        owner: {type: string, description: Who was asked. Empty for the admins.}
        notified: {type: boolean, description: Whether a webhook was told.}
        askers:
          type: array
          items:
            type: object
            required: [name, message, time, withdrawn]
            properties:
              name: {type: string}
              message: {type: string}
              time: {type: string, format: date-time}
              withdrawn: {type: boolean}
        answeredBy: {type: string}
        reason: {type: string}
        action: {type: string, description: "The id of a release's delete."}
        until: {type: string, format: date-time, nullable: true, description: The end of the lease that answered it.}
        closeTime: {type: string, format: date-time, nullable: true}
    AskList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Ask"}}
        total: {type: integer}
        next: {type: string}
    Request:
      type: object
      required: [name, project, zone, id, state, tier, acceleratorType, chips, workers, owner, note, protected, labels, createTime, deleteTime, stale, slices, nodes, error, shortfall]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        project: {type: string}
        zone: {type: string}
        id: {type: string}
        state: {type: string, description: "Google's own word."}
        tier: {$ref: "#/components/schemas/Tier"}
        acceleratorType: {type: string}
        chips: {type: integer, nullable: true, description: Null when unknown.}
        workers: {type: integer, nullable: true, description: Null when unknown.}
        owner: {type: string}
        note: {type: string}
        protected: {type: boolean}
        labels: {type: object, additionalProperties: {type: string}}
        createTime: {type: string, format: date-time}
        deleteTime: {type: string, format: date-time, nullable: true}
        stale: {type: boolean}
        slices: {type: integer}
        shortfall: {type: string, enum: ["", preempted, missing], description: "Set when it is ACTIVE, but its nodes are all preempted or some are missing."}
        nodes: {type: array, items: {type: string}}
        error: {$ref: "#/components/schemas/Error"}
    Node:
      type: object
      required: [name, project, zone, id, state, tier, acceleratorType, chips, workers, owner, note, protected, labels, createTime, deleteTime, stale, health, queuedResource, symptoms, addresses]
      properties:
        addresses: {type: array, items: {$ref: "#/components/schemas/Address"}}
        name: {$ref: "#/components/schemas/Name"}
        project: {type: string}
        zone: {type: string}
        id: {type: string}
        state: {type: string, description: "Google's own word."}
        tier: {$ref: "#/components/schemas/Tier"}
        acceleratorType: {type: string}
        chips: {type: integer, nullable: true, description: Null when unknown.}
        workers: {type: integer, nullable: true, description: Null when unknown.}
        owner: {type: string}
        note: {type: string}
        protected: {type: boolean}
        labels: {type: object, additionalProperties: {type: string}}
        createTime: {type: string, format: date-time}
        deleteTime: {type: string, format: date-time, nullable: true}
        stale: {type: boolean}
        health: {type: string, description: "Google's own word, or empty."}
        queuedResource: {type: string, description: "A short id, or empty."}
        symptoms: {type: array, items: {$ref: "#/components/schemas/Symptom"}}
    FleetItem:
      type: object
      required: [name, project, zone, id, state, tier, acceleratorType, chips, workers, owner, note, protected, labels, createTime, deleteTime, stale,
        source, kind, phase, cause, runsIn, managedBy, cluster, pool, race, creator, addresses, error, waitReason, use]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        project: {type: string}
        zone: {type: string, description: The region of a regional group.}
        id: {type: string}
        state: {type: string, description: "Google's own word."}
        tier: {$ref: "#/components/schemas/Tier"}
        acceleratorType: {type: string}
        chips: {type: integer, nullable: true, description: Null when unknown.}
        workers: {type: integer, nullable: true, description: Null when unknown.}
        owner: {type: string}
        note: {type: string}
        protected: {type: boolean}
        labels: {type: object, additionalProperties: {type: string}}
        createTime: {type: string, format: date-time}
        deleteTime: {type: string, format: date-time, nullable: true}
        stale: {type: boolean}
        source: {type: string, enum: [tpu, compute]}
        kind: {type: string, enum: [queued-resource, node, instance, instance-group]}
        phase: {type: string, enum: [waiting, running, dead, stopped, unknown]}
        cause: {type: string, enum: ["", preempted, expired, failed, person, google, unknown]}
        runsIn: {type: string, description: "The same as zone, except for a regional group whose zone Google has chosen."}
        managedBy: {type: string, enum: ["", gke]}
        cluster: {type: string}
        pool: {type: string}
        race: {type: string, description: "The id of the race in force that it is an option of, or empty."}
        creator: {type: string, description: "Who made it, here or as the audit log says, or empty. A requeue keeps it."}
        addresses: {type: array, items: {$ref: "#/components/schemas/Address"}}
        error: {$ref: "#/components/schemas/Error"}
        waitReason: {$ref: "#/components/schemas/Error"}
        use:
          type: object
          nullable: true
          description: Null when unknown. idleSince is null unless it has been idle for --idle-after.
          properties: {percent: {type: number}, idleSince: {type: string, format: date-time, nullable: true}, asOf: {type: string, format: date-time}}
    Lookup:
      type: object
      required: [status, detail, follow, version, item]
      properties:
        status: {type: string, enum: [ready, pending, ended]}
        detail: {type: string, description: "The same in words, which may change."}
        follow: {type: string, description: "The race's id or the full name, to ask for next time."}
        version: {type: string}
        item: {nullable: true, description: Null while nothing exists, allOf: [{$ref: "#/components/schemas/FleetItem"}]}
    SSHConfig:
      type: object
      required: [config, skipped]
      properties:
        config: {type: string}
        skipped: {type: array, description: "What runs, but is stale or lacks addresses.", items: {$ref: "#/components/schemas/Name"}}
    Address:
      type: object
      required: [node, worker, internal, external]
      properties:
        node: {type: string, description: The short id of the node or VM.}
        worker: {type: integer, description: "Its index in the node. In a group, its place in order of name, which is not its rank."}
        internal: {type: string}
        external: {type: string}
    FleetList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/FleetItem"}}
        total: {type: integer}
        next: {type: string}
    Symptom:
      type: object
      required: [type, worker, details, time]
      properties:
        type: {type: string}
        worker: {type: string}
        details: {type: string}
        time: {type: string}
    Source:
      type: object
      description: All but feeds describe the Cloud TPU API, or Compute Engine where the Cloud TPU API is off or not read.
      required: [project, lastSuccess, unreachable, error, stale, feeds]
      properties:
        project: {type: string}
        lastSuccess: {type: string, format: date-time, nullable: true}
        unreachable: {type: array, items: {type: string}}
        error: {$ref: "#/components/schemas/Error"}
        stale: {type: boolean}
        feeds:
          type: object
          description: One for each source that the server reads.
          properties:
            tpu: {$ref: "#/components/schemas/Feed"}
            compute: {$ref: "#/components/schemas/Feed"}
    Feed:
      type: object
      required: [status, error, lastSuccess, unreachable]
      properties:
        status: {type: string, enum: [ok, stale, "off"], description: A source that has refused every read is off. One whose first read has not ended is stale.}
        error: {$ref: "#/components/schemas/Error"}
        lastSuccess: {type: string, format: date-time, nullable: true}
        unreachable: {type: array, items: {type: string}}
    Option:
      type: object
      required: [project, zone, source, acceleratorType, tier, chips, fit, free, wait, lifetime, usdPerHour, why, reservation, reclaim,
        waitsSeen, waitBorrowed, lifetimesSeen, lifetimeBorrowed, billing, suggested, kind, collection, target, spec]
      properties:
        project: {type: string}
        zone: {type: string}
        source: {type: string, enum: [tpu, compute]}
        acceleratorType: {type: string}
        tier: {$ref: "#/components/schemas/Tier"}
        chips: {type: integer}
        fit: {type: string, enum: ["yes", after-reclaim, unknown, "no"]}
        free: {type: integer, nullable: true, description: "The chips that quota leaves, or that are free in the reservation."}
        wait: {type: integer, nullable: true, description: "The median wait, in seconds."}
        lifetime: {type: integer, nullable: true, description: "The median time until a preemption, in seconds."}
        usdPerHour: {type: number, nullable: true, description: "For all its chips. Zero inside a grant or a reservation, and null where there is no price."}
        why: {type: string, description: "Why it does not simply fit, in words that may change."}
        reservation: {type: string}
        reclaim: {type: array, items: {$ref: "#/components/schemas/Name"}, description: The ended requests to delete so that it fits.}
        waitsSeen: {type: integer}
        waitBorrowed: {type: boolean, description: The wait is that of similar sizes.}
        lifetimesSeen: {type: integer}
        lifetimeBorrowed: {type: boolean}
        billing: {type: string, enum: [billed, grant, prepaid, unknown]}
        suggested: {type: boolean, description: One of the few that the page ticks.}
        kind: {type: string, enum: [queued-resource, instance, instance-group]}
        collection: {type: string, enum: [queuedResources, instances, instanceGroupManagers]}
        target: {type: string, description: The full name to create. Empty unless the query has an id.}
        spec: {$ref: "#/components/schemas/Spec"}
    OptionList:
      type: object
      required: [items, total, next, note]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Option"}}
        total: {type: integer}
        next: {type: string}
        note: {type: string, description: "Why there are none, or why they are larger than was asked for."}
    ComputeAccount:
      type: object
      description: In chips. The counts are null for an unknown accelerator.
      required: [project, region, family, pool, running, waiting, dead, other, reserved, limit, stale]
      properties:
        project: {type: string}
        region: {type: string}
        family: {type: string}
        pool: {type: string, enum: [on-demand, preemptible, reserved, unknown]}
        running: {type: integer, nullable: true}
        waiting: {type: integer, nullable: true}
        dead: {type: integer, nullable: true, description: Stopped VMs. Google does not say whether they hold quota.}
        other: {type: integer, nullable: true}
        reserved: {type: integer, nullable: true, description: "In the on-demand pool, the whole of each reservation that is not a calendar one."}
        limit: {type: integer, nullable: true, description: Null when unknown.}
        stale: {type: boolean}
    Account:
      type: object
      required: [project, zone, family, pool, running, waiting, dead, other, reserved, limit, stale, region, requests]
      properties:
        project: {type: string}
        zone: {type: string}
        family: {type: string}
        pool: {type: string, enum: [on-demand, preemptible, reserved, unknown]}
        running: {type: integer, nullable: true, description: Null when unknown.}
        waiting: {type: integer, nullable: true, description: Null when unknown.}
        dead: {type: integer, nullable: true, description: Null when unknown.}
        other: {type: integer, nullable: true, description: Null when unknown.}
        reserved:
          type: integer
          nullable: true
          description: >-
            In the on-demand pool, the cores of reserved requests in any state that count against its limit, which calendar reservations do not.
            The line of the reserved pool has the same cores by state, so leave this out of a total over pools. 0 in other pools, and null when unknown.
        limit: {type: integer, nullable: true, description: Null when unknown.}
        stale: {type: boolean}
        region:
          type: object
          nullable: true
          description: The limit on these cores in the whole region, and its use. Null when none is known.
          properties: {used: {type: integer}, limit: {type: integer}}
        requests:
          type: object
          nullable: true
          description: The cap on requests in the zone, and their number. Null when none is known.
          properties: {used: {type: integer}, limit: {type: integer}}
    Intent:
      type: object
      required: [verb, target]
      properties:
        verb: {$ref: "#/components/schemas/Verb"}
        target: {$ref: "#/components/schemas/Name"}
        spec: {$ref: "#/components/schemas/Spec"}
        force: {type: boolean}
        nodes: {type: array, items: {type: string}}
        createTime: {type: string, format: date-time}
        reason: {type: string, maxLength: 200}
    Action:
      type: object
      required: [id, verb, target, actor, rule, reason, status, error, force, createTime, operation, acceptTime, finishTime, warnings]
      properties:
        id: {type: string}
        verb: {$ref: "#/components/schemas/Verb"}
        target: {$ref: "#/components/schemas/Name"}
        actor: {type: string}
        rule: {type: string, description: "The id of the rule that filed it, or empty."}
        reason: {type: string}
        status: {type: string, enum: [pending, running, succeeded, failed, unknown]}
        error: {$ref: "#/components/schemas/Error"}
        force: {type: boolean}
        createTime: {type: string, format: date-time, nullable: true}
        operation: {type: string}
        acceptTime: {type: string, format: date-time}
        warnings: {type: array, items: {type: string}, description: "What a requeue's spec may lack, and which of a slice's template and policy were left in place."}
        finishTime: {type: string, format: date-time, nullable: true}
    Import:
      type: object
      required: [requests, problems]
      properties:
        requests: {type: array, items: {$ref: "#/components/schemas/Draft"}}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    Draft:
      type: object
      required: [target, spec]
      properties:
        target: {type: string, description: "A full name, with the parts that were not given left empty."}
        spec: {$ref: "#/components/schemas/Spec"}
    Problem:
      type: object
      required: [message]
      properties:
        message: {type: string}
        field: {type: string}
        request: {type: integer, nullable: true}
    NewKeepAlive:
      type: object
      required: [target]
      properties:
        target: {$ref: "#/components/schemas/Name"}
        grace: {type: string, description: "A duration, such as 2m."}
        until: {type: string, description: "A time, or a duration from now."}
        perHour: {type: integer}
        perDay: {type: integer}
        dropDeadline: {type: boolean, description: "Requeue without a deadline that is a fixed time."}
        createTime: {type: string, format: date-time}
    KeepAlive:
      type: object
      required: [id, status, author, next, reason, finishTime, target, grace, until, perHour, perDay, dropDeadline, warnings]
      properties:
        id: {type: string}
        status: {type: string, enum: [running, stopped]}
        author: {type: string}
        next: {type: string, description: "Its next step, or why it ended."}
        reason: {type: string, description: "A stable code for next, such as grace or won. More may be added. Empty if an earlier release last stored the rule."}
        finishTime: {type: string, format: date-time, nullable: true}
        target: {$ref: "#/components/schemas/Name"}
        grace: {type: string}
        until: {type: string, format: date-time}
        perHour: {type: integer}
        perDay: {type: integer}
        dropDeadline: {type: boolean}
        warnings: {type: array, items: {type: string}, description: "What a requeue's spec may lack."}
    NewLease:
      type: object
      required: [target, until]
      properties:
        target: {$ref: "#/components/schemas/Name"}
        until: {type: string, description: "A time, or a duration from now. At least an hour away, on hardware that is not your own."}
        createTime: {type: string, format: date-time}
    Lease:
      type: object
      required: [id, status, author, next, reason, finishTime, target, until, warnTime]
      properties:
        id: {type: string}
        status: {type: string, enum: [running, ended, stopped], description: "It has ended once its time is up and its target is gone. It has stopped if it ceased in any other way."}
        author: {type: string, description: "Who last set its end."}
        next: {type: string, description: "Its next step, or why it ended."}
        reason: {type: string, description: "A stable code for next, such as warned or protected. More may be added."}
        finishTime: {type: string, format: date-time, nullable: true}
        target: {$ref: "#/components/schemas/Name"}
        until: {type: string, format: date-time, description: "When its target is deleted. A fresh warning moves it."}
        warnTime: {type: string, format: date-time, nullable: true, description: "When the owner was warned of this end."}
    NewRace:
      type: object
      description: "Give entrants, or else project, queuedResourceId, zones and spec."
      properties:
        entrants: {type: array, minItems: 1, maxItems: 8, items: {$ref: "#/components/schemas/NewEntrant"}}
        project: {type: string}
        queuedResourceId: {type: string, description: "The race's name. With entrants, the first one's id unless given."}
        zones: {type: array, minItems: 2, maxItems: 8, items: {type: string}}
        spec: {$ref: "#/components/schemas/Spec"}
        deadline: {type: string, description: "A time, or a duration from now."}
        keepAlive: {type: boolean}
        again: {type: boolean, description: "Start the whole race anew when the winner is preempted."}
        until: {type: string, description: "With again: a time, or a duration from now."}
        grace: {type: string, description: "With again: a duration."}
        perHour: {type: integer}
        perDay: {type: integer}
    NewEntrant:
      type: object
      required: [target]
      properties:
        target: {$ref: "#/components/schemas/Name"}
        spec: {type: object, description: "As for a create. Without one, the target must be waiting, and keeps its place in the queue."}
        after: {type: string, description: "A duration from the start of each round."}
        createTime: {type: string, description: "Without a spec: refuses the race if the target has been replaced."}
        reclaim:
          type: array
          description: "Ended queued resources of its project to delete first."
          items:
            type: object
            required: [target, createTime]
            properties:
              target: {$ref: "#/components/schemas/Name"}
              createTime: {type: string}
    Entrant:
      type: object
      required: [target, acceleratorType, tier, after, status, error]
      properties:
        target: {$ref: "#/components/schemas/Name"}
        acceleratorType: {type: string}
        tier: {type: string}
        after: {type: string}
        status: {type: string, enum: [delayed, reclaiming, requested, waiting, won, failed, cancelling, cancelled, left]}
        error: {$ref: "#/components/schemas/Error"}
    Race:
      type: object
      required: [id, status, author, next, reason, finishTime, project, queuedResourceId, zones, deadline, winner, refusals, warnings, entrants, again, until, round]
      properties:
        id: {type: string}
        status: {type: string, enum: [running, won, failed, cancelled]}
        author: {type: string}
        next: {type: string, description: "Its next step, or why it ended."}
        reason: {type: string, description: "A stable code for next, such as grace or won. More may be added. Empty if an earlier release last stored the rule."}
        finishTime: {type: string, format: date-time, nullable: true}
        project: {type: string}
        queuedResourceId: {type: string}
        zones: {type: array, items: {type: string}}
        deadline: {type: string, format: date-time}
        winner: {type: string, description: "A full name. Empty until an option has started, and while it races again."}
        entrants: {type: array, items: {$ref: "#/components/schemas/Entrant"}, description: "Those in projects that the caller sees."}
        again: {type: boolean}
        until: {type: string, format: date-time, nullable: true, description: "When it stops racing again."}
        round: {type: integer}
        refusals: {type: object, description: "By zone, why it dropped out.", additionalProperties: {$ref: "#/components/schemas/Error"}}
        warnings: {type: array, items: {type: string}, description: "Such as other uses of its id, or a part of a slice that could not be deleted."}
    RequestList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Request"}}
        total: {type: integer}
        next: {type: string}
    NodeList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Node"}}
        total: {type: integer}
        next: {type: string}
    SourceList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Source"}}
        total: {type: integer}
        next: {type: string}
    AccountList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {oneOf: [{$ref: "#/components/schemas/Account"}, {$ref: "#/components/schemas/ComputeAccount"}]}}
        total: {type: integer}
        next: {type: string}
    ActionList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Action"}}
        total: {type: integer}
        next: {type: string}
    KeepAliveList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/KeepAlive"}}
        total: {type: integer}
        next: {type: string}
    LeaseList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Lease"}}
        total: {type: integer}
        next: {type: string}
    RaceList:
      type: object
      required: [items, total, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Race"}}
        total: {type: integer}
        next: {type: string}
