-- +goose Up

-- What is known of a request's spec beyond its latest document, since Google can stop returning fields.
CREATE TABLE specs (
    resource INTEGER PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    -- 'sent' by tpuboard, seen 'early' (before it started), or seen 'late'.
    origin   TEXT NOT NULL,
    -- Empty while the latest document lacks nothing that an earlier one had.
    json     BLOB NOT NULL
) STRICT;

INSERT OR REPLACE INTO specs (resource, origin, json)
SELECT made, 'sent', CAST(spec AS BLOB) FROM actions WHERE spec != '' AND made IN (SELECT key FROM resources);

-- A createTime of 0 is kept for the one live incarnation that Google has sent without it.
UPDATE OR IGNORE resources SET create_time = state_since + key WHERE create_time = 0 AND deleted_at != 0;

-- For an ACTIVE request without all of its nodes: since when, and what has come of it.
ALTER TABLE resources ADD COLUMN short_since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE resources ADD COLUMN shortfall TEXT NOT NULL DEFAULT '';

ALTER TABLE actions ADD COLUMN promise TEXT NOT NULL DEFAULT '';
ALTER TABLE actions ADD COLUMN warnings TEXT NOT NULL DEFAULT '';
-- Why it is not known whether the latest call took effect.
ALTER TABLE actions ADD COLUMN doubt TEXT NOT NULL DEFAULT '';
