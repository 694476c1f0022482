-- +goose Up

-- Set when an admin chose the owner, and not when the owner created it here.
ALTER TABLE lineages ADD COLUMN assigned INTEGER NOT NULL DEFAULT 0;
UPDATE lineages SET assigned = owner != '' AND NOT EXISTS (
    SELECT 1 FROM actions a JOIN resources r ON r.key = a.made
    WHERE a.target = lineages.name AND a.verb = 'create' AND a.actor = lineages.owner AND r.lineage = lineages.key);

-- Who created this very incarnation here, or was assigned it. A requeue passes it on, and a script does not.
ALTER TABLE resources ADD COLUMN claimed_by TEXT NOT NULL DEFAULT '';

-- Each change of an incarnation's owner, with the one that it had until then.
CREATE TABLE handovers (
    key      INTEGER PRIMARY KEY,
    resource INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    time     INTEGER NOT NULL,
    previous TEXT NOT NULL
) STRICT;
CREATE INDEX handovers_by_resource ON handovers (resource);

-- Until now only the audit trail told of an assignment, as "Changed the owner from A to B".
CREATE TEMP TABLE assignments AS
SELECT d.key, d.time, d.subject, substr(d.what, 24, instr(d.what, ' to ') - 24) AS previous,
    (SELECT max(key) FROM resources WHERE name = d.subject AND create_time <= d.time) AS resource
FROM deeds d WHERE d.what GLOB 'Changed the owner from * to *' AND d.refusal = '';

INSERT INTO handovers (resource, time, previous)
SELECT r.key, a.time, iif(a.previous = 'nobody', coalesce(r.facts ->> '$.labels.owner', ''), a.previous)
FROM assignments a JOIN resources assigned ON assigned.key = a.resource
JOIN resources r ON r.name = a.subject AND r.lineage = assigned.lineage AND r.key <= assigned.key
ORDER BY a.key;

WITH RECURSIVE claimed (key) AS (
    SELECT resource FROM assignments
    UNION SELECT r.key FROM actions a JOIN resources r ON r.key = a.made JOIN lineages l ON l.key = r.lineage
        WHERE a.verb = 'create' AND a.actor = l.owner
    UNION SELECT a.made FROM claimed c JOIN resources r ON r.key = c.key
        JOIN actions a ON a.target = r.name AND a.create_time = r.create_time AND a.verb = 'requeue')
UPDATE resources SET claimed_by = (SELECT owner FROM lineages WHERE key = resources.lineage) WHERE key IN claimed;

DROP TABLE assignments;

-- The bulk action that left the subject out. Sending it twice records that once.
ALTER TABLE deeds ADD COLUMN batch TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX deeds_by_batch ON deeds (batch, actor, subject) WHERE batch != '';
