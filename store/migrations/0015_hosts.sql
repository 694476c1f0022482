-- +goose Up

-- The VMs behind the workers of a Cloud TPU API node. A row goes 30 days after its node, as the workers' logs do.
CREATE TABLE hosts (
    resource   INTEGER PRIMARY KEY REFERENCES resource_rows ON DELETE CASCADE,
    -- What the names of its workers' VMs share.
    stem       TEXT NOT NULL,
    run        INTEGER NOT NULL,
    named_at   INTEGER NOT NULL,
    checked_at INTEGER NOT NULL,
    gap        TEXT NOT NULL,
    -- Their ids, separated by spaces, if each is tied and is named by the stem and its number. Otherwise JSON.
    workers    TEXT NOT NULL
) STRICT;
CREATE INDEX hosts_by_stem ON hosts (stem);
