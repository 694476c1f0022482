-- +goose Up

-- Asks to give hardware back. Each is about one incarnation, and goes with it.
CREATE TABLE asks (
    key       INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    resource  INTEGER NOT NULL REFERENCES resource_rows (key) ON DELETE CASCADE,
    ask       TEXT NOT NULL,
    closed_at INTEGER NOT NULL
) STRICT;
CREATE INDEX asks_by_resource ON asks (resource);
CREATE INDEX asks_by_end ON asks (closed_at);
