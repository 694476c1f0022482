-- +goose Up

-- How the reading of logs and of metrics is going. It is apart from feeds, as it makes no resource stale.
CREATE TABLE telemetry_feeds (
    source       TEXT NOT NULL,
    project      TEXT NOT NULL,
    last_success INTEGER NOT NULL,
    fresh_until  INTEGER NOT NULL,
    error        TEXT NOT NULL,
    PRIMARY KEY (source, project)
) STRICT;

-- What is remembered of a resource's use, besides its points. Periods are counted in five minutes from 1970, and days in UTC.
CREATE TABLE use_states (
    resource INTEGER PRIMARY KEY REFERENCES resource_rows ON DELETE CASCADE,
    json     TEXT NOT NULL,
    -- Whose it was when its days were last put in groups.
    owner    TEXT NOT NULL
) STRICT;

-- A byte for each period of the last few days.
CREATE TABLE use_points (
    day      INTEGER NOT NULL,
    resource INTEGER NOT NULL,
    points   BLOB NOT NULL,
    PRIMARY KEY (day, resource)
) STRICT;

-- Which periods of a day were in use, paused or idle, as the lengths of their stretches. A day has a row for each owner and size.
CREATE TABLE use_days (
    day       INTEGER NOT NULL,
    resource  INTEGER NOT NULL,
    group_key INTEGER NOT NULL,
    stretches BLOB NOT NULL,
    PRIMARY KEY (day, resource, group_key)
) STRICT, WITHOUT ROWID;

-- The periods of use_days, added up in the blocks of run_sums.
CREATE TABLE use_sums (
    days      INTEGER NOT NULL,
    block     INTEGER NOT NULL,
    group_key INTEGER NOT NULL,
    measured  INTEGER NOT NULL,
    used      INTEGER NOT NULL,
    idle      INTEGER NOT NULL,
    PRIMARY KEY (days, block, group_key)
) STRICT, WITHOUT ROWID;
