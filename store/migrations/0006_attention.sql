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
