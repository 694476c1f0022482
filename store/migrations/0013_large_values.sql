-- +goose Up

-- A long JSON string, such as a startup script, is stored once, however many rows hold it.
CREATE TABLE large_values (
    key  INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    -- How many rows name it in their cuts. The triggers below keep count, and REPLACE would bypass them.
    uses INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX large_values_unused ON large_values (key) WHERE uses = 0;

-- Apart from the count, so that counting does not rewrite them.
CREATE TABLE large_contents (
    value      INTEGER PRIMARY KEY REFERENCES large_values ON DELETE CASCADE,
    compressed BLOB NOT NULL
) STRICT;

-- Cuts say what was taken out of a row's JSON: an object from byte offsets to keys of large_values, or empty.
ALTER TABLE documents ADD COLUMN cuts TEXT NOT NULL DEFAULT '';
ALTER TABLE specs ADD COLUMN cuts TEXT NOT NULL DEFAULT '';
ALTER TABLE actions ADD COLUMN cuts TEXT NOT NULL DEFAULT '';
ALTER TABLE rules ADD COLUMN cuts TEXT NOT NULL DEFAULT '';

-- The tables whose older rows have yet to be converted, and how far that has come.
CREATE TABLE conversions (
    name     TEXT PRIMARY KEY,
    last_key INTEGER NOT NULL DEFAULT 0,
    done     INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO conversions (name)
SELECT 'documents' WHERE EXISTS (SELECT 1 FROM documents) UNION ALL
SELECT 'specs' WHERE EXISTS (SELECT 1 FROM specs) UNION ALL
SELECT 'actions' WHERE EXISTS (SELECT 1 FROM actions) UNION ALL
SELECT 'rules' WHERE EXISTS (SELECT 1 FROM rules);

-- Nothing reads a gathered announcement but for its once, or a delivered message but the latest.
DELETE FROM announcements WHERE gathered AND once IS NULL;
UPDATE announcements SET content = '' WHERE gathered;
DELETE FROM outbox WHERE finished_at != 0 AND error = '' AND hold_until <= tried_at
AND key != (SELECT key FROM outbox o WHERE o.webhook = outbox.webhook ORDER BY tried_at DESC, key DESC LIMIT 1);

-- Pruning finds what is old without a scan.
CREATE INDEX announcements_by_time ON announcements (time);
CREATE INDEX outbox_by_age ON outbox (made_at);
CREATE INDEX absences_by_end ON absences (ended);
CREATE INDEX gaps_by_end ON gaps (ended);

-- The number of the transaction that last deleted a resource, so that a start need not read every ended row for it.
INSERT INTO settings (key, value) SELECT 'last-deletion', coalesce(max(written), 0) FROM resource_rows;

-- +goose StatementBegin
CREATE TRIGGER lineages_end_when_pruned AFTER DELETE ON resource_rows BEGIN
    DELETE FROM lineages WHERE key = old.lineage AND NOT EXISTS (SELECT 1 FROM resource_rows WHERE lineage = old.lineage);
END;
CREATE TRIGGER lineages_end_when_left AFTER UPDATE OF lineage ON resource_rows BEGIN
    DELETE FROM lineages WHERE key = old.lineage AND NOT EXISTS (SELECT 1 FROM resource_rows WHERE lineage = old.lineage);
END;

CREATE TRIGGER documents_take_values AFTER INSERT ON documents WHEN new.cuts != '' BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(new.cuts));
END;
CREATE TRIGGER documents_change_values AFTER UPDATE OF cuts ON documents WHEN new.cuts != old.cuts BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(nullif(new.cuts, '')));
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(nullif(old.cuts, '')));
END;
CREATE TRIGGER documents_release_values AFTER DELETE ON documents WHEN old.cuts != '' BEGIN
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(old.cuts));
END;

CREATE TRIGGER ended_documents_take_values AFTER INSERT ON ended_documents WHEN new.cuts != '' BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(new.cuts));
END;
CREATE TRIGGER ended_documents_change_values AFTER UPDATE OF cuts ON ended_documents WHEN new.cuts != old.cuts BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(nullif(new.cuts, '')));
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(nullif(old.cuts, '')));
END;
CREATE TRIGGER ended_documents_release_values AFTER DELETE ON ended_documents WHEN old.cuts != '' BEGIN
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(old.cuts));
END;

CREATE TRIGGER specs_take_values AFTER INSERT ON specs WHEN new.cuts != '' BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(new.cuts));
END;
CREATE TRIGGER specs_change_values AFTER UPDATE OF cuts ON specs WHEN new.cuts != old.cuts BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(nullif(new.cuts, '')));
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(nullif(old.cuts, '')));
END;
CREATE TRIGGER specs_release_values AFTER DELETE ON specs WHEN old.cuts != '' BEGIN
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(old.cuts));
END;

CREATE TRIGGER actions_take_values AFTER INSERT ON actions WHEN new.cuts != '' BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(new.cuts));
END;
CREATE TRIGGER actions_change_values AFTER UPDATE OF cuts ON actions WHEN new.cuts != old.cuts BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(nullif(new.cuts, '')));
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(nullif(old.cuts, '')));
END;
CREATE TRIGGER actions_release_values AFTER DELETE ON actions WHEN old.cuts != '' BEGIN
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(old.cuts));
END;

CREATE TRIGGER rules_take_values AFTER INSERT ON rules WHEN new.cuts != '' BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(new.cuts));
END;
CREATE TRIGGER rules_change_values AFTER UPDATE OF cuts ON rules WHEN new.cuts != old.cuts BEGIN
    UPDATE large_values SET uses = uses + 1 WHERE key IN (SELECT value FROM json_each(nullif(new.cuts, '')));
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(nullif(old.cuts, '')));
END;
CREATE TRIGGER rules_release_values AFTER DELETE ON rules WHEN old.cuts != '' BEGIN
    UPDATE large_values SET uses = uses - 1 WHERE key IN (SELECT value FROM json_each(old.cuts));
END;
-- +goose StatementEnd
