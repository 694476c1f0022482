-- Decisions no longer go by the Cloud TPU API's words, and what is read is kept for each source.
-- Everything stored so far came from that API, so its words are translated here, once.

-- +goose Up
CREATE TEMP TABLE stages (word TEXT PRIMARY KEY, stage TEXT, cause TEXT);
INSERT INTO stages VALUES
    ('CREATING', 'admitting', ''), ('ACCEPTED', 'queued', ''), ('WAITING_FOR_RESOURCES', 'queued', ''),
    ('PROVISIONING', 'provisioning', ''), ('STARTING', 'starting', ''), ('ACTIVE', 'up', ''), ('READY', 'up', ''),
    ('RESTARTING', 'restarting', ''), ('REIMAGING', 'restarting', ''), ('REPAIRING', 'repairing', ''),
    ('STOPPING', 'stopped', ''), ('STOPPED', 'stopped', ''), ('HIDING', 'hidden', ''), ('HIDDEN', 'hidden', ''), ('UNHIDING', 'hidden', ''),
    ('SUSPENDING', 'ending', 'unknown'), ('SUSPENDED', 'ended', 'unknown'), ('FAILED', 'ended', 'failed'), ('UNKNOWN', 'ended', 'failed'),
    ('PREEMPTED', 'ended', 'preempted'), ('TERMINATED', 'ended', 'google'), ('DELETING', 'deleting', '');

CREATE TEMP TABLE reports (word TEXT PRIMARY KEY, level INTEGER, text TEXT);
INSERT INTO reports VALUES
    ('HEALTHY', 1, 'Healthy'), ('TIMEOUT', 3, 'Not responding'), ('UNHEALTHY_TENSORFLOW', 3, 'ML stack unhealthy'),
    ('UNHEALTHY_MAINTENANCE', 3, 'Down for maintenance'), ('OUT_OF_MEMORY', 0, 'Out of memory'), ('HBM_OUT_OF_MEMORY', 0, 'Chip memory full'),
    ('LOW_MEMORY', 0, 'Low memory'), ('EXECUTE_TIMED_OUT', 0, 'Execution timed out'), ('MESH_BUILD_FAIL', 0, 'Mesh build failed'),
    ('PROJECT_ABUSE', 0, 'Abuse detected'), ('', 0, 'Symptom');

ALTER TABLE events ADD COLUMN from_stage TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN stage TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN cause TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN level INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN label TEXT NOT NULL DEFAULT '';

UPDATE events SET
    from_stage = coalesce((SELECT stage FROM stages WHERE word = before), ''),
    stage = coalesce((SELECT stage FROM stages WHERE word = after), ''),
    cause = coalesce((
        SELECT CASE
            WHEN s.cause = 'failed' AND r.facts ->> '$.request.failure.cause' = 'expired' THEN 'expired'
            WHEN s.cause != 'unknown' THEN s.cause
            WHEN detail = 'USER' THEN 'person'
            WHEN detail = 'SERVICE' THEN iif(r.facts ->> '$.tier' IN ('spot', 'best-effort'), 'preempted', 'google')
            ELSE 'unknown' END
        FROM stages s, resources r WHERE s.word = after AND r.key = events.resource), '')
WHERE kind IN ('appeared', 'state', 'gone');

UPDATE events SET
    level = coalesce((SELECT level FROM reports WHERE word = iif(after = '', before, after)), 2),
    label = coalesce((SELECT text FROM reports WHERE word = iif(after = '', before, after)), iif(after = '', before, after))
WHERE kind = 'health';

UPDATE events SET label = coalesce((SELECT text FROM reports WHERE word = after), after) WHERE kind = 'symptom';

UPDATE resources SET facts = json_set(facts, '$.state', json_object(
    'word', facts ->> '$.state',
    'stage', coalesce((SELECT stage FROM stages WHERE word = facts ->> '$.state'), ''),
    'cause', coalesce((
        SELECT CASE
            WHEN cause = 'failed' AND facts ->> '$.request.failure.cause' = 'expired' THEN 'expired'
            WHEN cause != 'unknown' THEN cause
            WHEN facts ->> '$.request.initiator' = 'USER' THEN 'person'
            WHEN facts ->> '$.request.initiator' = 'SERVICE' THEN iif(facts ->> '$.tier' IN ('spot', 'best-effort'), 'preempted', 'google')
            ELSE 'unknown' END
        FROM stages WHERE word = facts ->> '$.state'), '')));

UPDATE resources SET facts = json_remove(
    json_set(facts, '$.partOf', substr(name, 1, instr(name, '/nodes/')) || 'queuedResources/' || (facts ->> '$.node.requestId')), '$.node.requestId')
WHERE facts ->> '$.node.requestId' IS NOT NULL;

UPDATE resources SET facts = json_set(facts, '$.node.report', json_object(
    'level', coalesce((SELECT level FROM reports WHERE word = facts ->> '$.node.health'), 2),
    'text', coalesce((SELECT text FROM reports WHERE word = facts ->> '$.node.health'), facts ->> '$.node.health')))
WHERE facts ->> '$.node.health' IS NOT NULL;

UPDATE resources SET facts = json_set(facts, '$.node.symptoms', json((
    SELECT json_group_array(json_set(s.value, '$.label', coalesce((SELECT text FROM reports WHERE word = s.value ->> '$.type'), s.value ->> '$.type')))
    FROM json_each(facts, '$.node.symptoms') s)))
WHERE facts -> '$.node.symptoms' IS NOT NULL;

UPDATE resources SET facts = json_set(facts,
    '$.node.maintenance.ongoing', json(iif(facts ->> '$.node.maintenance.status' = 'ONGOING', 'true', 'false')),
    '$.node.maintenance.canStart', json(iif(facts ->> '$.node.maintenance.status' = 'PENDING' AND facts ->> '$.node.maintenance.canReschedule', 'true', 'false')))
WHERE facts -> '$.node.maintenance' IS NOT NULL;

DROP TABLE stages;
DROP TABLE reports;

-- One row for each stretch of holding hardware that has ended.
CREATE TABLE runs (
    key             INTEGER PRIMARY KEY AUTOINCREMENT,
    resource        INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    shape           TEXT NOT NULL,
    tier            TEXT NOT NULL,
    -- Empty for a run from before this table, if only a rule of the config named its owner.
    owner           TEXT NOT NULL,
    began           INTEGER NOT NULL,
    began_witnessed INTEGER NOT NULL,
    -- Where its end was not witnessed, the last read that still saw it running.
    ended           INTEGER NOT NULL,
    ended_witnessed INTEGER NOT NULL,
    cause           TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_resource ON runs (resource);
CREATE INDEX runs_by_end ON runs (ended);

INSERT INTO runs (resource, shape, tier, owner, began, began_witnessed, ended, ended_witnessed, cause)
SELECT r.key, r.facts -> '$.shape', r.facts ->> '$.tier', coalesce(nullif(l.owner, ''), r.facts ->> '$.labels.owner', ''),
    b.time, b.witnessed, max(iif(e.witnessed, e.time, e.last_read), b.time), e.witnessed,
    coalesce(nullif(e.cause, ''), iif(e.kind = 'gone' OR e.stage IN ('stopped', 'deleting'), 'person', 'unknown'))
FROM events e JOIN resources r ON r.key = e.resource JOIN lineages l ON l.key = r.lineage
JOIN events b ON b.key = (
    SELECT max(key) FROM events WHERE resource = e.resource AND key < e.key
    AND stage IN ('up', 'restarting', 'repairing') AND from_stage NOT IN ('up', 'restarting', 'repairing'))
WHERE e.from_stage IN ('up', 'restarting', 'repairing') AND e.stage NOT IN ('up', 'restarting', 'repairing') AND r.facts ->> '$.partOf' IS NULL
ORDER BY e.key;

-- Zone '-' stands for every zone of the project that has no row of its own.
CREATE TABLE feeds (
    source       TEXT NOT NULL,
    project      TEXT NOT NULL,
    zone         TEXT NOT NULL,
    last_success INTEGER NOT NULL,
    error        TEXT NOT NULL,
    simulated    INTEGER NOT NULL,
    PRIMARY KEY (source, project, zone)
) STRICT;
INSERT INTO feeds SELECT 'tpu', project, zone, last_success, error, simulated FROM sources;
DROP TABLE sources;

ALTER TABLE gaps ADD COLUMN source TEXT NOT NULL DEFAULT 'tpu';

ALTER TABLE catalogues RENAME TO old_catalogues;
CREATE TABLE catalogues (
    source    TEXT NOT NULL,
    project   TEXT NOT NULL,
    zone      TEXT NOT NULL,
    catalogue TEXT NOT NULL,
    read_at   INTEGER NOT NULL,
    PRIMARY KEY (source, project, zone)
) STRICT;
INSERT INTO catalogues SELECT 'tpu', project, zone, catalogue, read_at FROM old_catalogues;
DROP TABLE old_catalogues;

ALTER TABLE quotas RENAME TO old_quotas;
CREATE TABLE quotas (
    source  TEXT NOT NULL,
    project TEXT NOT NULL,
    limits  TEXT NOT NULL DEFAULT '',
    read_at INTEGER NOT NULL DEFAULT 0,
    error   TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (source, project)
) STRICT;
INSERT INTO quotas SELECT 'tpu', project, limits, read_at, error FROM old_quotas;
DROP TABLE old_quotas;

-- An action from before has no plan. If it is unfinished, it gets one at its next move.
ALTER TABLE actions ADD COLUMN plan TEXT NOT NULL DEFAULT '';
ALTER TABLE actions ADD COLUMN plan_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN shape TEXT NOT NULL DEFAULT '';
ALTER TABLE actions ADD COLUMN tier TEXT NOT NULL DEFAULT '';
