-- +goose Up

-- The VMs behind the workers of a Cloud TPU API node. A row goes 30 days after its node, as the workers' logs do.
CREATE TABLE hosts (
    resource INTEGER PRIMARY KEY REFERENCES resource_rows ON DELETE CASCADE,
    -- What the names of its workers' VMs share.
    stem     TEXT NOT NULL,
    json     TEXT NOT NULL
) STRICT;
CREATE INDEX hosts_by_stem ON hosts (stem);
