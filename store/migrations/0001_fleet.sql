-- Times are Unix nanoseconds, and 0 means none.

-- +goose Up
CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE lineages (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,
    owner     TEXT NOT NULL DEFAULT '',
    note      TEXT NOT NULL DEFAULT '',
    protected INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX lineages_by_name ON lineages (name);

-- One row for each incarnation of a request or a node, kept after its deletion.
CREATE TABLE resources (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    name        TEXT NOT NULL,
    create_time INTEGER NOT NULL,
    lineage     INTEGER NOT NULL REFERENCES lineages,
    facts       TEXT NOT NULL,
    digest      BLOB NOT NULL,
    state_since INTEGER NOT NULL,
    witnessed   INTEGER NOT NULL,
    -- The number of the transaction that last wrote the row.
    written     INTEGER NOT NULL,
    deleted_at  INTEGER NOT NULL DEFAULT 0,
    UNIQUE (name, create_time)
) STRICT;
CREATE UNIQUE INDEX resources_live ON resources (name) WHERE deleted_at = 0;
CREATE INDEX resources_by_end ON resources (deleted_at);
CREATE INDEX resources_by_lineage ON resources (lineage);

-- Google's JSON is large and rarely read, so it stays out of the rows above.
CREATE TABLE documents (
    resource INTEGER PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    json     BLOB NOT NULL
) STRICT;

CREATE TABLE events (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    resource  INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    time      INTEGER NOT NULL,
    -- The zone's good read before the one that found it.
    last_read INTEGER NOT NULL,
    kind      TEXT NOT NULL,
    before    TEXT NOT NULL,
    after     TEXT NOT NULL,
    detail    TEXT NOT NULL,
    witnessed INTEGER NOT NULL,
    -- Not news: found by a zone's first read, or a node merely following its request.
    quiet     INTEGER NOT NULL
) STRICT;
CREATE INDEX events_by_resource ON events (resource);
CREATE INDEX events_of_addresses ON events (resource) WHERE kind = 'addresses';
CREATE INDEX events_news ON events (time) WHERE NOT quiet;

-- Zone '-' stands for every zone of the project that has no row of its own.
CREATE TABLE sources (
    project      TEXT NOT NULL,
    zone         TEXT NOT NULL,
    last_success INTEGER NOT NULL,
    error        TEXT NOT NULL,
    simulated    INTEGER NOT NULL,
    PRIMARY KEY (project, zone)
) STRICT;

-- Stretches in which a zone was not watched. History means nothing without them.
CREATE TABLE gaps (
    project TEXT NOT NULL,
    zone    TEXT NOT NULL,
    began   INTEGER NOT NULL,
    ended   INTEGER NOT NULL
) STRICT;

CREATE TABLE catalogues (
    project   TEXT NOT NULL,
    zone      TEXT NOT NULL,
    catalogue TEXT NOT NULL,
    read_at   INTEGER NOT NULL,
    PRIMARY KEY (project, zone)
) STRICT;

CREATE TABLE quotas (
    project TEXT PRIMARY KEY,
    limits  TEXT NOT NULL DEFAULT '',
    read_at INTEGER NOT NULL DEFAULT 0,
    error   TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE actions (
    key             INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    actor           TEXT NOT NULL,
    reason          TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    verb            TEXT NOT NULL,
    target          TEXT NOT NULL,
    create_time     INTEGER NOT NULL,
    force           INTEGER NOT NULL,
    spec            TEXT NOT NULL,
    nodes           TEXT NOT NULL,
    batch           TEXT NOT NULL,
    status          TEXT NOT NULL,
    error           TEXT NOT NULL DEFAULT '',
    step            TEXT NOT NULL,
    request_id      TEXT NOT NULL,
    sent_at         INTEGER NOT NULL DEFAULT 0,
    last_sent_at    INTEGER NOT NULL DEFAULT 0,
    operation       TEXT NOT NULL DEFAULT '',
    made            INTEGER NOT NULL DEFAULT 0,
    accepted_at     INTEGER NOT NULL,
    finished_at     INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX actions_unfinished ON actions (target) WHERE finished_at = 0;
CREATE UNIQUE INDEX actions_by_idempotency_key ON actions (actor, idempotency_key) WHERE idempotency_key != '';
CREATE INDEX actions_by_target ON actions (target);
CREATE INDEX actions_by_batch ON actions (batch) WHERE batch != '';
CREATE INDEX actions_by_time ON actions (accepted_at);
CREATE INDEX actions_by_finish ON actions (finished_at);

CREATE TABLE templates (
    key      INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL UNIQUE COLLATE NOCASE,
    author   TEXT NOT NULL,
    fields   TEXT NOT NULL,
    saved_at INTEGER NOT NULL
) STRICT;

CREATE TABLE sessions (
    secret_hash TEXT PRIMARY KEY,
    subject     TEXT NOT NULL,
    expires_at  INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
    key          INTEGER PRIMARY KEY AUTOINCREMENT,
    secret_hash  TEXT NOT NULL UNIQUE,
    display      INTEGER NOT NULL,
    owner        TEXT NOT NULL,
    label        TEXT NOT NULL,
    projects     TEXT NOT NULL,
    created_at   INTEGER NOT NULL,
    last_used_at INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The audit trail of what is not a call to Google.
CREATE TABLE deeds (
    key     INTEGER PRIMARY KEY AUTOINCREMENT,
    time    INTEGER NOT NULL,
    actor   TEXT NOT NULL,
    subject TEXT NOT NULL,
    what    TEXT NOT NULL,
    reason  TEXT NOT NULL,
    refusal TEXT NOT NULL
) STRICT;
CREATE INDEX deeds_by_time ON deeds (time);

CREATE TABLE acknowledgements (
    subject TEXT PRIMARY KEY,
    problem TEXT NOT NULL,
    actor   TEXT NOT NULL,
    note    TEXT NOT NULL,
    time    INTEGER NOT NULL,
    until   INTEGER NOT NULL
) STRICT;

CREATE TABLE visits (
    person      TEXT PRIMARY KEY,
    last_look   INTEGER NOT NULL,
    recap_since INTEGER NOT NULL
) STRICT;
