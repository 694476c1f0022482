-- +goose Up

-- A subject can have several problems, each with an acknowledgement of its own. Older rows have
-- no finding, and get theirs when the store opens.
CREATE TABLE acknowledged_findings (
    subject TEXT NOT NULL,
    finding TEXT NOT NULL,
    problem TEXT NOT NULL,
    detail  TEXT NOT NULL,
    actor   TEXT NOT NULL,
    note    TEXT NOT NULL,
    time    INTEGER NOT NULL,
    until   INTEGER NOT NULL,
    PRIMARY KEY (subject, finding)
) STRICT;
INSERT INTO acknowledged_findings SELECT subject, '', problem, '', actor, note, time, until FROM acknowledgements;
DROP TABLE acknowledgements;
ALTER TABLE acknowledged_findings RENAME TO acknowledgements;

-- Each time that a person was away is kept until they dismiss what happened in it.
CREATE TABLE absences (
    person TEXT NOT NULL,
    began  INTEGER NOT NULL,
    ended  INTEGER NOT NULL,
    PRIMARY KEY (person, began)
) STRICT;
INSERT INTO absences SELECT person, recap_since, last_look FROM visits WHERE recap_since != 0;
ALTER TABLE visits DROP COLUMN recap_since;
