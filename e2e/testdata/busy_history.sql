-- The busy lab's past, in the first release's format: 300,000 ended requests, half over a year and half over the last two days.
-- Four in five ran on one node until they were preempted, and the rest failed. One in ten was made through tpuboard.
-- One in a hundred carries a 30 kB script: that format keeps a copy in each document, so one on each would take 16 GB.
CREATE TEMP TABLE past AS
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 300000),
dated AS (
    SELECT n, unixepoch() - 3600 - iif(n <= 150000, 172800 + (150000 - n) * 208, (300000 - n) * 172800 / 150000) AS created,
        n * 7919 % 1000 AS luck, n % 5 != 0 AS ran, 'sim-project-' || (n / 5 % 10 + 1) AS project,
        '["vision", "nlp", "rl", "speech", "infra"]' ->> (n / 7 % 5) AS owner,
        '["us-east5-b", "us-east1-d", "europe-west4-a"]' ->> (n % 3) AS zone, 8 << (n / 11 % 4) AS chips
    FROM numbers),
named AS (SELECT *, owner || '-past-' || format('%06d', n) AS id, 'projects/' || project || '/locations/' || zone AS location FROM dated)
SELECT *, location || '/queuedResources/' || id AS request, location || '/nodes/' || id AS node, 'v6e-' || chips AS type,
    format('10.%d.%d.%d', 64 + n / 65536, n / 256 % 256, n % 256) AS address,
    created * 1000000000 AS queued, (created + 60 + luck) * 1000000000 AS started,
    (created + 400 + 2 * luck) * 1000000000 AS ended, (created + 500 + 2 * luck) * 1000000000 AS gone,
    json_object('type', 'v6e-' || chips, 'family', 'v6e', 'slices', 1, 'chips', chips, 'cores', chips, 'workers', iif(chips = 8, 1, chips / 4)) AS shape
FROM named;

CREATE TEMP VIEW specs AS SELECT n, json_object(
    'acceleratorType', type, 'runtimeVersion', 'v2-alpha-tpuv6e', 'labels', json_object('owner', owner),
    'metadata', json_object('startup-script', iif(n % 100 = 1, replace(hex(zeroblob(1000)), '00', 'pip install "jax[tpu]" --quiet' || char(10)), 'echo ready')),
    'networkConfig', json_object('network', 'default', 'enableExternalIps', json('true'))) AS spec FROM past;
CREATE UNIQUE INDEX temp.past_by_number ON past (n);

INSERT INTO lineages (key, name) SELECT n, request FROM past;

INSERT INTO resources (key, name, create_time, lineage, facts, digest, state_since, witnessed, written, deleted_at)
SELECT 2 * n, request, queued, n, json_object(
        'state', iif(ran, 'SUSPENDED', 'FAILED'), 'shape', json(shape), 'tier', 'spot', 'runtime', 'v2-alpha-tpuv6e', 'labels', json_object('owner', owner),
        'request', iif(ran, json_object('initiator', 'SERVICE', 'nodeIds', json_array(id)),
            json_object('failure', json_object('kind', 'stockout', 'message', 'There is no more capacity in the zone.'), 'nodeIds', json_array(id)))),
    randomblob(16), ended, 1, 0, gone FROM past
UNION ALL
SELECT 2 * n + 1, node, started, n, json_object(
        'state', 'PREEMPTED', 'shape', json(shape), 'tier', 'spot', 'runtime', 'v2-alpha-tpuv6e', 'labels', json_object('owner', owner),
        'node', json_object('requestId', id, 'workers', json_array(json_object('ip', address)))),
    randomblob(16), ended, 1, 0, gone FROM past WHERE ran
ORDER BY 1;

INSERT INTO documents (resource, json)
SELECT r.key, CAST(iif(r.key % 2 = 0,
    json_object('name', request, 'createTime', strftime('%Y-%m-%dT%H:%M:%SZ', created, 'unixepoch'), 'spot', json_object(),
        'tpu', json_object('nodeSpec', json_array(json_object('parent', location, 'nodeId', id, 'node', json(spec)))),
        'state', json_object('state', iif(ran, 'SUSPENDED', 'FAILED'), 'stateInitiator', 'SERVICE')),
    json_set(spec, '$.name', node, '$.id', CAST(abs(random()) AS TEXT), '$.createTime', strftime('%Y-%m-%dT%H:%M:%SZ', started / 1000000000, 'unixepoch'),
        '$.state', 'PREEMPTED', '$.schedulingConfig.spot', json('true'), '$.queuedResource', request, '$.apiVersion', 'V2_ALPHA1',
        '$.networkEndpoints', json_array(json_object('ipAddress', address, 'port', 8470)))) AS BLOB)
FROM resources r JOIN past p ON p.n = r.key / 2 JOIN specs s ON s.n = p.n ORDER BY r.key;

WITH steps (step, ran, member, moment, kind, before, after, detail) AS (VALUES
    (1, 1, 0, 'queued', 'appeared', '', 'WAITING_FOR_RESOURCES', ''), (2, 1, 0, 'started', 'state', 'WAITING_FOR_RESOURCES', 'ACTIVE', ''),
    (3, 1, 1, 'started', 'appeared', '', 'READY', ''), (4, 1, 0, 'ended', 'state', 'ACTIVE', 'SUSPENDED', 'SERVICE'),
    (5, 1, 1, 'ended', 'state', 'READY', 'PREEMPTED', ''), (6, 1, 0, 'gone', 'gone', 'SUSPENDED', '', ''), (7, 1, 1, 'gone', 'gone', 'PREEMPTED', '', ''),
    (1, 0, 0, 'queued', 'appeared', '', 'WAITING_FOR_RESOURCES', ''), (2, 0, 0, 'ended', 'state', 'WAITING_FOR_RESOURCES', 'FAILED', 'stockout'),
    (3, 0, 0, 'gone', 'gone', 'FAILED', '', '')),
dated AS (
    SELECT n, steps.*, CASE moment WHEN 'queued' THEN queued WHEN 'started' THEN started WHEN 'ended' THEN ended ELSE gone END AS time
    FROM past JOIN steps USING (ran))
INSERT INTO events (resource, time, last_read, kind, before, after, detail, witnessed, quiet)
SELECT 2 * n + member, time, time - 10000000000, kind, before, after, detail, 1, member FROM dated ORDER BY time, n, step;

INSERT INTO actions (id, actor, reason, idempotency_key, verb, target, create_time, force, spec, nodes, batch, status, step, request_id,
    sent_at, last_sent_at, made, accepted_at, finished_at)
SELECT lower(hex(randomblob(18))), owner || '@example.org', '', '', 'create', request, 0, 0,
    json_object('spot', json_object(), 'tpu', json_object('nodeSpec', json_array(json_object('node', json(spec))))), '', '', 'succeeded', 'create',
    lower(hex(randomblob(18))), queued, queued, 2 * n, queued, queued + 1000000000
FROM past JOIN specs USING (n) WHERE n % 10 = 1 ORDER BY n;

INSERT INTO sources SELECT DISTINCT project, '-', unixepoch() * 1000000000, '', 1 FROM past;
