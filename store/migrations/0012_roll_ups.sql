-- Reports read small rows and sums instead of events. All of it is worked out from the events of resources that are gone,
-- a batch at a time, and the store catches up when it opens.

-- +goose Up
-- What this table held follows from events and handovers.
DROP TABLE runs;

-- What history is summed by. A row with neither shape nor tier stands for its place.
CREATE TABLE report_groups (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    source    TEXT NOT NULL,
    project   TEXT NOT NULL,
    zone      TEXT NOT NULL,
    shape     TEXT NOT NULL,
    tier      TEXT NOT NULL,
    owner     TEXT NOT NULL,
    -- No row that refers to the group tells of anything later.
    last_gone INTEGER NOT NULL,
    UNIQUE (source, project, zone, shape, tier, owner)
) STRICT;

-- Each stretch of holding hardware under one owner, in Unix milliseconds. A run is shorter than 2^scale,
-- so those that overlap a period are one range of the key for each scale.
CREATE TABLE runs (
    scale     INTEGER NOT NULL,
    ended     INTEGER NOT NULL,
    resource  INTEGER NOT NULL,
    length    INTEGER NOT NULL,
    group_key INTEGER NOT NULL,
    PRIMARY KEY (scale, ended, resource)
) STRICT, WITHOUT ROWID;

-- The milliseconds of runs that lie in a block of days. Blocks are numbered from 1970.
CREATE TABLE run_sums (
    days      INTEGER NOT NULL,
    block     INTEGER NOT NULL,
    group_key INTEGER NOT NULL,
    length    INTEGER NOT NULL,
    PRIMARY KEY (days, block, group_key)
) STRICT, WITHOUT ROWID;

-- The chip-seconds that were watched in each column of a chart, for as long as the chart shows it.
CREATE TABLE chart_sums (
    width       INTEGER NOT NULL,
    start       INTEGER NOT NULL,
    group_key   INTEGER NOT NULL,
    running     REAL NOT NULL,
    waiting     REAL NOT NULL,
    dead        REAL NOT NULL,
    preemptions INTEGER NOT NULL,
    PRIMARY KEY (width, start, group_key)
) STRICT, WITHOUT ROWID;

-- The waits and preemptible runs of the last 30 days.
CREATE TABLE timings (
    ended     INTEGER NOT NULL,
    resource  INTEGER NOT NULL,
    is_run    INTEGER NOT NULL,
    length    INTEGER NOT NULL,
    outcome   INTEGER NOT NULL,
    group_key INTEGER NOT NULL,
    PRIMARY KEY (ended, resource, is_run)
) STRICT, WITHOUT ROWID;

-- One row, which says how far the tables above have got.
CREATE TABLE roll_up (
    last_event    INTEGER NOT NULL,
    pruned_before INTEGER NOT NULL,
    -- The rules that name the owners of runs, and while they are being applied, the last run that has been reviewed.
    owner_rules   TEXT NOT NULL,
    reviewed      TEXT NOT NULL
) STRICT;
INSERT INTO roll_up VALUES (0, 0, coalesce((SELECT CAST(value AS TEXT) FROM settings WHERE key = 'owner-rules'), ''), '');
