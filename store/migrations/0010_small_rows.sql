-- What rows repeat is stored once. The views resources and events put it back, and writers use the tables behind them.

-- +goose Up
-- A name is a place's prefix, which ends with its last slash, followed by an id.
CREATE TABLE places (
    key    INTEGER PRIMARY KEY,
    prefix TEXT NOT NULL UNIQUE
) STRICT;
-- Trimming all but slashes off a name's end leaves its prefix.
INSERT INTO places (prefix)
SELECT rtrim(name, replace(name, '/', '')) FROM resources UNION SELECT rtrim(name, replace(name, '/', '')) FROM lineages;

CREATE TABLE new_lineages (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    place     INTEGER NOT NULL,
    id        TEXT NOT NULL,
    owner     TEXT NOT NULL,
    note      TEXT NOT NULL,
    protected INTEGER NOT NULL,
    -- Set when an admin chose the owner, and not when the owner created it here.
    assigned  INTEGER NOT NULL DEFAULT 0
) STRICT;

-- One row for each incarnation, kept after its deletion.
CREATE TABLE new_resources (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    place       INTEGER NOT NULL,
    id          TEXT NOT NULL,
    create_time INTEGER NOT NULL,
    lineage     INTEGER NOT NULL REFERENCES lineages,
    -- It is a member of nothing else. Its facts say so too, but SQL cannot read them once they are compressed.
    standalone  INTEGER NOT NULL,
    digest      BLOB NOT NULL,
    state_since INTEGER NOT NULL,
    witnessed   INTEGER NOT NULL,
    -- The number of the transaction that last wrote the row.
    written     INTEGER NOT NULL,
    deleted_at  INTEGER NOT NULL DEFAULT 0,
    short_since INTEGER NOT NULL DEFAULT 0,
    shortfall   TEXT NOT NULL DEFAULT '',
    claimed_by  TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE live_facts (
    resource INTEGER PRIMARY KEY REFERENCES resource_rows ON DELETE CASCADE,
    json     TEXT NOT NULL
) STRICT;

-- Facts and documents move here, compressed, when their resource is deleted. Shrinking them in place would leave pages half empty.
CREATE TABLE ended_documents (
    -- Not the primary key, so that rows are appended, and fill their pages, in whatever order resources end.
    resource   INTEGER NOT NULL UNIQUE REFERENCES resource_rows ON DELETE CASCADE,
    -- The facts on one line, and then the document, which repeats most of their strings.
    compressed BLOB NOT NULL,
    cuts       TEXT NOT NULL
) STRICT;

-- A row with a positive key is shared by all events that say the same. Addresses and free text seldom repeat,
-- so an event with those has a row of its own, with a negative key, which is deleted with it.
CREATE TABLE event_words (
    key        INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL,
    before     TEXT NOT NULL,
    after      TEXT NOT NULL,
    detail     TEXT NOT NULL,
    from_stage TEXT NOT NULL,
    stage      TEXT NOT NULL,
    cause      TEXT NOT NULL,
    level      INTEGER NOT NULL,
    label      TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX event_words_shared ON event_words (kind, before, after, detail, from_stage, stage, cause, level, label) WHERE key > 0;

CREATE TABLE event_rows (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    resource   INTEGER NOT NULL REFERENCES resource_rows ON DELETE CASCADE,
    time       INTEGER NOT NULL,
    -- The time since the zone's good read before the one that found it.
    since_read INTEGER NOT NULL,
    words      INTEGER NOT NULL,
    witnessed  INTEGER NOT NULL,
    -- Not news: found by a zone's first read, or a node merely following its request.
    quiet      INTEGER NOT NULL,
    -- News of a shortfall or of leaving the stage 'up', which a recap may tell of.
    ending     INTEGER NOT NULL
) STRICT;

-- The keys of pruned rows stay used.
INSERT INTO sqlite_sequence SELECT iif(name = 'events', 'event_rows', 'new_' || name), seq FROM sqlite_sequence WHERE name IN ('lineages', 'resources', 'events');

INSERT INTO event_words SELECT NULL, * FROM (
    SELECT DISTINCT kind, before, after, detail, from_stage, stage, cause, level, label FROM events WHERE kind != 'addresses' AND detail NOT GLOB '*[^A-Za-z_-]*');
INSERT INTO event_rows
SELECT e.key, e.resource, e.time, e.time - e.last_read, coalesce(w.key, -e.key), e.witnessed, e.quiet, NOT e.quiet AND (e.kind = 'shortfall' OR e.from_stage = 'up')
FROM events e LEFT JOIN event_words w ON w.key > 0 AND (w.kind, w.before, w.after, w.detail, w.from_stage, w.stage, w.cause, w.level, w.label)
    = (e.kind, e.before, e.after, e.detail, e.from_stage, e.stage, e.cause, e.level, e.label);
INSERT INTO event_words
SELECT n.words, kind, before, after, detail, from_stage, stage, cause, level, label FROM event_rows n CROSS JOIN events e USING (key) WHERE n.words < 0;
DROP TABLE events;

INSERT INTO new_lineages
SELECT l.key, p.key, substr(name, length(prefix) + 1), owner, note, protected, assigned
FROM lineages l CROSS JOIN places p ON prefix = rtrim(name, replace(name, '/', '')) WHERE EXISTS (SELECT 1 FROM resources WHERE lineage = l.key);
DROP TABLE lineages;
ALTER TABLE new_lineages RENAME TO lineages;

INSERT INTO live_facts SELECT key, facts FROM resources;
INSERT INTO new_resources
SELECT r.key, p.key, substr(name, length(prefix) + 1), create_time, lineage, facts ->> '$.partOf' IS NULL, iif(deleted_at = 0, digest, x''),
    state_since, witnessed, written, deleted_at, short_since, shortfall, claimed_by
FROM resources r CROSS JOIN places p ON prefix = rtrim(name, replace(name, '/', ''));
-- The first renaming takes the references of other tables along.
ALTER TABLE resources RENAME TO resource_rows;
DROP TABLE resource_rows;
ALTER TABLE new_resources RENAME TO resource_rows;

CREATE INDEX lineages_by_name ON lineages (place, id);
CREATE UNIQUE INDEX resources_by_name ON resource_rows (place, id, create_time);
CREATE UNIQUE INDEX resources_live ON resource_rows (place, id) WHERE deleted_at = 0;
CREATE INDEX resources_by_end ON resource_rows (deleted_at);
CREATE INDEX resources_by_lineage ON resource_rows (lineage);
CREATE INDEX events_by_resource ON event_rows (resource);
CREATE INDEX events_with_own_words ON event_rows (resource) WHERE words < 0;
CREATE INDEX events_news ON event_rows (time) WHERE NOT quiet;
CREATE INDEX events_endings ON event_rows (time, resource, witnessed) WHERE ending;

-- SQLite skips a LEFT JOIN or a subquery whose columns nobody asks for. No index holds name: search by place and id.
-- A resource that has come back from deletion has facts in both tables. decodeFacts reads either.
CREATE VIEW resources AS
SELECT r.*, p.prefix || r.id AS name,
    coalesce((SELECT json FROM live_facts WHERE resource = r.key), (SELECT compressed FROM ended_documents WHERE resource = r.key)) AS facts
FROM resource_rows r LEFT JOIN places p ON p.key = r.place;

CREATE VIEW events AS
SELECT e.*, time - since_read AS last_read, kind, before, after, detail, from_stage, stage, cause, level, label
FROM event_rows e LEFT JOIN event_words w ON w.key = e.words;

-- +goose StatementBegin
CREATE TRIGGER events_release_words AFTER DELETE ON event_rows WHEN old.words < 0 BEGIN
    DELETE FROM event_words WHERE key = old.words;
END;
-- +goose StatementEnd
