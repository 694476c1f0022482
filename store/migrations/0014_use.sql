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
