-- A narrow copy of what searches ask about deleted resources, small enough to be read whole for one request.

-- +goose Up
CREATE TABLE deleted_kinds (
    key         INTEGER PRIMARY KEY,
    state       TEXT NOT NULL,
    stage       TEXT NOT NULL,
    tier        TEXT NOT NULL,
    type        TEXT NOT NULL,
    family      TEXT NOT NULL,
    maintenance INTEGER NOT NULL,
    UNIQUE (state, stage, tier, type, family, maintenance)
) STRICT;

-- What people attached: labels, and the lineage's owner and note. A row goes with its last use.
CREATE TABLE deleted_tags (
    key    INTEGER PRIMARY KEY,
    labels TEXT NOT NULL,
    owner  TEXT NOT NULL,
    note   TEXT NOT NULL,
    -- The note and each label as key=value.
    words  TEXT NOT NULL,
    uses   INTEGER NOT NULL,
    UNIQUE (labels, owner, note)
) STRICT;

-- In order of name, which is that of the JSON lists.
CREATE TABLE deleted_index (
    place       INTEGER NOT NULL,
    id          TEXT NOT NULL,
    resource    INTEGER NOT NULL,
    -- Its last and first events that are news, as offsets from deleted_at, which take less room. Null if it has none.
    last_news   INTEGER,
    first_news  INTEGER,
    deleted_at  INTEGER NOT NULL,
    kind        INTEGER NOT NULL,
    tags        INTEGER NOT NULL,
    -- The id of its root is the first root_length characters of its own, unless other_root is set.
    root_length INTEGER NOT NULL,
    other_root  TEXT,
    -- Those that it had last, and those that it gave up earlier, separated by spaces.
    addresses   TEXT,
    former      TEXT,
    PRIMARY KEY (place, id, resource)
) STRICT, WITHOUT ROWID;

-- Inserting a deleted resource into this view indexes it. That must come before its facts are compressed.
CREATE VIEW deleted_intake (resource, place, id, deleted_at, root, state, stage, tier, type, family, maintenance, labels, owner, note, workers) AS
SELECT r.key, r.place, r.id, r.deleted_at,
    -- The id of its root. Trimming all but slashes off a name's end leaves its prefix.
    coalesce((SELECT substr(name, length(rtrim(name, replace(name, '/', ''))) + 1) FROM (SELECT f.json ->> '$.partOf' AS name)), r.id),
    coalesce(f.json ->> '$.state.word', ''), coalesce(f.json ->> '$.state.stage', ''), coalesce(f.json ->> '$.tier', ''),
    coalesce(f.json ->> '$.shape.type', ''), coalesce(f.json ->> '$.shape.family', ''), f.json ->> '$.node.maintenance' IS NOT NULL,
    json_remove(coalesce(f.json -> '$.labels', '{}'), '$."tpuboard-action"'), l.owner, l.note, f.json -> '$.node.workers'
FROM resource_rows r JOIN live_facts f ON f.resource = r.key JOIN lineages l ON l.key = r.lineage WHERE r.deleted_at != 0;

-- +goose StatementBegin
CREATE TRIGGER deleted_add INSTEAD OF INSERT ON deleted_intake BEGIN
    INSERT INTO deleted_kinds (state, stage, tier, type, family, maintenance)
    VALUES (new.state, new.stage, new.tier, new.type, new.family, new.maintenance) ON CONFLICT DO NOTHING;
    INSERT INTO deleted_tags (labels, owner, note, words, uses)
    VALUES (new.labels, new.owner, new.note, concat_ws(' ', new.note, (SELECT group_concat(key || '=' || value, ' ') FROM json_each(new.labels))), 1)
    ON CONFLICT DO UPDATE SET uses = uses + 1;
    INSERT INTO deleted_index VALUES (
        new.place, new.id, new.resource,
        (SELECT max(+time) FROM event_rows WHERE resource = new.resource AND NOT quiet) - new.deleted_at,
        (SELECT min(+time) FROM event_rows WHERE resource = new.resource AND NOT quiet) - new.deleted_at,
        new.deleted_at,
        (SELECT key FROM deleted_kinds WHERE (state, stage, tier, type, family, maintenance) = (new.state, new.stage, new.tier, new.type, new.family, new.maintenance)),
        (SELECT key FROM deleted_tags WHERE (labels, owner, note) = (new.labels, new.owner, new.note)),
        length(new.root), iif(instr(new.id, new.root) = 1, NULL, new.root),
        (SELECT group_concat(atom, ' ') FROM json_tree(new.workers)),
        (SELECT group_concat(before, ' ') FROM events WHERE resource = new.resource AND words < 0 AND kind = 'addresses'));
END;

CREATE TRIGGER deleted_release_tags AFTER DELETE ON deleted_index BEGIN
    UPDATE deleted_tags SET uses = uses - 1 WHERE key = old.tags;
    DELETE FROM deleted_tags WHERE key = old.tags AND uses = 0;
END;

CREATE TRIGGER deleted_change_tags AFTER UPDATE OF tags ON deleted_index BEGIN
    UPDATE deleted_tags SET uses = uses + 1 WHERE key = new.tags;
    UPDATE deleted_tags SET uses = uses - 1 WHERE key = old.tags;
    DELETE FROM deleted_tags WHERE key = old.tags AND uses = 0;
END;

CREATE TRIGGER deleted_pruned AFTER DELETE ON resource_rows BEGIN
    DELETE FROM deleted_index WHERE (place, id, resource) = (old.place, old.id, old.key);
END;

CREATE TRIGGER deleted_found_again AFTER UPDATE OF deleted_at ON resource_rows WHEN old.deleted_at != 0 AND new.deleted_at = 0 BEGIN
    DELETE FROM deleted_index WHERE (place, id, resource) = (old.place, old.id, old.key);
END;

CREATE TRIGGER deleted_retagged AFTER UPDATE OF owner, note ON lineages WHEN old.owner != new.owner OR old.note != new.note BEGIN
    INSERT INTO deleted_tags (labels, owner, note, words, uses)
    SELECT t.labels, new.owner, new.note, concat_ws(' ', new.note, (SELECT group_concat(key || '=' || value, ' ') FROM json_each(t.labels))), 0
    FROM resource_rows r CROSS JOIN deleted_index n ON (n.place, n.id, n.resource) = (r.place, r.id, r.key) CROSS JOIN deleted_tags t ON t.key = n.tags
    WHERE r.lineage = new.key ON CONFLICT DO NOTHING;
    UPDATE deleted_index SET tags = (
        SELECT fresh.key FROM deleted_tags stale JOIN deleted_tags fresh USING (labels)
        WHERE stale.key = deleted_index.tags AND fresh.owner = new.owner AND fresh.note = new.note)
    WHERE (place, id, resource) IN (SELECT place, id, key FROM resource_rows WHERE lineage = new.key);
END;
-- +goose StatementEnd

INSERT INTO deleted_intake SELECT * FROM deleted_intake;

-- An action's row is large, so these hold all that a search, or the attribution of an event, first asks of it.
DROP INDEX actions_by_time;
CREATE INDEX actions_by_time ON actions (accepted_at, key, actor, target, step);
DROP INDEX actions_by_target;
CREATE INDEX actions_by_target ON actions (target, key, made, accepted_at, finished_at);
