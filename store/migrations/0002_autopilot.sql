-- +goose Up
CREATE TABLE rules (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    kind        TEXT NOT NULL,
    -- A request's full name, or for a race or a janitor a project's Location.
    subject     TEXT NOT NULL,
    rule        TEXT NOT NULL,
    finished_at INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX rules_in_force ON rules (kind, subject) WHERE finished_at = 0 AND kind != 'race';
CREATE INDEX rules_by_finish ON rules (finished_at);
CREATE INDEX rules_by_subject ON rules (subject);

ALTER TABLE actions ADD COLUMN rule TEXT NOT NULL DEFAULT '';
ALTER TABLE actions ADD COLUMN rule_kind TEXT NOT NULL DEFAULT '';
CREATE INDEX actions_by_rule ON actions (rule) WHERE rule != '';

-- What is worth telling. Each is written with its cause, and later gathered into messages.
CREATE TABLE announcements (
    key      INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Keeps a condition that lasts from being announced twice.
    once     TEXT UNIQUE,
    time     INTEGER NOT NULL,
    content  TEXT NOT NULL,
    gathered INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX announcements_waiting ON announcements (key) WHERE NOT gathered;

CREATE TABLE outbox (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL,
    webhook     TEXT NOT NULL,
    body        BLOB NOT NULL,
    made_at     INTEGER NOT NULL,
    attempts    INTEGER NOT NULL DEFAULT 0,
    next_at     INTEGER NOT NULL DEFAULT 0,
    error       TEXT NOT NULL DEFAULT '',
    finished_at INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX outbox_by_webhook ON outbox (webhook, finished_at);
