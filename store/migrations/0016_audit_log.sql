-- +goose Up

-- Each person or account that has made, deleted or reset something, once for each tool that they used.
CREATE TABLE callers (
    key     INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    via     TEXT NOT NULL,
    tool    TEXT NOT NULL,
    -- They asked tpuboard. Otherwise the audit log names them.
    here    INTEGER NOT NULL,
    -- When a row was last known to refer to it.
    used_at INTEGER NOT NULL,
    UNIQUE (name, via, tool, here)
) STRICT;

-- Keys of callers. A creator of -1 has been looked for in the audit log, in vain. The default stands for unknown:
-- it takes as many bytes as a key, where 0 would take none, and a row that grows splits its page.
ALTER TABLE resource_rows ADD COLUMN creator INTEGER NOT NULL DEFAULT -999;
ALTER TABLE resource_rows ADD COLUMN deleter INTEGER NOT NULL DEFAULT -999;

-- How far each project's audit log has been read, and when reading began.
CREATE TABLE log_cursors (
    project    TEXT PRIMARY KEY,
    began      INTEGER NOT NULL,
    read_until INTEGER NOT NULL
) STRICT;
