-- Besides runs, history keeps waits, time spent ended, preemptions and the time lost to them, by group and for any period.
-- All of it is worked out again from events when the store opens.

-- +goose Up
DROP TABLE runs;
DROP TABLE run_sums;
DROP TABLE chart_sums;
UPDATE roll_up SET last_event = 0, reviewed = '';

-- A span is a stretch of running, waiting, being ended or being preempted. A row has those of a resource that follow one another
-- under one owner, in Unix milliseconds. It is shorter than 2^scale, so the rows that overlap a period are one range of the key for each scale.
CREATE TABLE spans (
    scale     INTEGER NOT NULL,
    ended     INTEGER NOT NULL,
    resource  INTEGER NOT NULL,
    length    INTEGER NOT NULL,
    group_key INTEGER NOT NULL,
    -- The length and kinds of each span.
    parts     BLOB NOT NULL,
    PRIMARY KEY (scale, ended, resource)
) STRICT, WITHOUT ROWID;

-- The milliseconds of each kind of span that lie in a block of days, and the number of preemptions. Blocks are numbered from 1970.
CREATE TABLE span_sums (
    days        INTEGER NOT NULL,
    block       INTEGER NOT NULL,
    group_key   INTEGER NOT NULL,
    running     INTEGER NOT NULL,
    waiting     INTEGER NOT NULL,
    ended       INTEGER NOT NULL,
    lost        INTEGER NOT NULL,
    preemptions INTEGER NOT NULL,
    PRIMARY KEY (days, block, group_key)
) STRICT, WITHOUT ROWID;

-- Each time for which a reservation was listed with one size and state. Google keeps no such history.
CREATE TABLE reservation_terms (
    source      TEXT NOT NULL,
    project     TEXT NOT NULL,
    zone        TEXT NOT NULL,
    reservation TEXT NOT NULL,
    began       INTEGER NOT NULL,
    -- Zero while it is still listed so.
    ended       INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX reservation_terms_open ON reservation_terms (source, project, zone, reservation) WHERE ended = 0;
CREATE INDEX reservation_terms_by_end ON reservation_terms (ended);
