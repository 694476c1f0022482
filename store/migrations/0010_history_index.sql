-- A narrow copy of what searches ask about deleted resources, small enough to be read whole for one request.

-- +goose Up
-- A name up to and including its last slash.
CREATE TABLE deleted_places (
    key    INTEGER PRIMARY KEY,
    prefix TEXT NOT NULL UNIQUE
) STRICT;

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

-- Inserting a deleted resource into this view indexes it. Trimming all but slashes off a name's end leaves its prefix.
CREATE VIEW deleted_intake (resource, name, deleted_at, prefix, root, state, stage, tier, type, family, maintenance, labels, owner, note, workers) AS
SELECT r.key, r.name, r.deleted_at, rtrim(r.name, replace(r.name, '/', '')), coalesce(r.facts ->> '$.partOf', r.name),
    coalesce(r.facts ->> '$.state.word', ''), coalesce(r.facts ->> '$.state.stage', ''), coalesce(r.facts ->> '$.tier', ''),
    coalesce(r.facts ->> '$.shape.type', ''), coalesce(r.facts ->> '$.shape.family', ''), r.facts ->> '$.node.maintenance' IS NOT NULL,
    json_remove(coalesce(r.facts -> '$.labels', '{}'), '$."tpuboard-action"'), l.owner, l.note, r.facts -> '$.node.workers'
FROM resources r JOIN lineages l ON l.key = r.lineage WHERE r.deleted_at != 0;

-- +goose StatementBegin
CREATE TRIGGER deleted_add INSTEAD OF INSERT ON deleted_intake BEGIN
    INSERT INTO deleted_places (prefix) VALUES (new.prefix) ON CONFLICT DO NOTHING;
    INSERT INTO deleted_kinds (state, stage, tier, type, family, maintenance)
    VALUES (new.state, new.stage, new.tier, new.type, new.family, new.maintenance) ON CONFLICT DO NOTHING;
    INSERT INTO deleted_tags (labels, owner, note, words, uses)
    VALUES (new.labels, new.owner, new.note, concat_ws(' ', new.note, (SELECT group_concat(key || '=' || value, ' ') FROM json_each(new.labels))), 1)
    ON CONFLICT DO UPDATE SET uses = uses + 1;
    INSERT INTO deleted_index VALUES (
        (SELECT key FROM deleted_places WHERE prefix = new.prefix), substr(new.name, length(new.prefix) + 1), new.resource,
        (SELECT max(+time) FROM events WHERE resource = new.resource AND NOT quiet) - new.deleted_at,
        (SELECT min(+time) FROM events WHERE resource = new.resource AND NOT quiet) - new.deleted_at,
        new.deleted_at,
        (SELECT key FROM deleted_kinds WHERE (state, stage, tier, type, family, maintenance) = (new.state, new.stage, new.tier, new.type, new.family, new.maintenance)),
        (SELECT key FROM deleted_tags WHERE (labels, owner, note) = (new.labels, new.owner, new.note)),
        length(new.root) - length(rtrim(new.root, replace(new.root, '/', ''))),
        (SELECT id FROM (SELECT substr(new.root, length(rtrim(new.root, replace(new.root, '/', ''))) + 1) AS id)
            WHERE instr(substr(new.name, length(new.prefix) + 1), id) != 1),
        (SELECT group_concat(atom, ' ') FROM json_tree(new.workers)),
        (SELECT group_concat(before, ' ') FROM events WHERE resource = new.resource AND kind = 'addresses'));
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER deleted_release_tags AFTER DELETE ON deleted_index BEGIN
    UPDATE deleted_tags SET uses = uses - 1 WHERE key = old.tags;
    DELETE FROM deleted_tags WHERE key = old.tags AND uses = 0;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER deleted_pruned AFTER DELETE ON resources BEGIN
    DELETE FROM deleted_index WHERE resource = old.key
    AND place = (SELECT key FROM deleted_places WHERE prefix = rtrim(old.name, replace(old.name, '/', '')))
    AND id = substr(old.name, length(rtrim(old.name, replace(old.name, '/', ''))) + 1);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER deleted_found_again AFTER UPDATE OF deleted_at ON resources WHEN old.deleted_at != 0 AND new.deleted_at = 0 BEGIN
    DELETE FROM deleted_index WHERE resource = old.key
    AND place = (SELECT key FROM deleted_places WHERE prefix = rtrim(old.name, replace(old.name, '/', '')))
    AND id = substr(old.name, length(rtrim(old.name, replace(old.name, '/', ''))) + 1);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER deleted_retagged AFTER UPDATE OF owner, note ON lineages WHEN old.owner != new.owner OR old.note != new.note BEGIN
    DELETE FROM deleted_index WHERE (place, id, resource) IN (
        SELECT p.key, substr(r.name, length(p.prefix) + 1), r.key
        FROM resources r JOIN deleted_places p ON p.prefix = rtrim(r.name, replace(r.name, '/', '')) WHERE r.lineage = new.key);
    INSERT INTO deleted_intake SELECT * FROM deleted_intake WHERE resource IN (SELECT key FROM resources WHERE lineage = new.key);
END;
-- +goose StatementEnd

INSERT INTO deleted_intake SELECT * FROM deleted_intake;

-- An action's row is large, so these hold all that a search, or the attribution of an event, first asks of it.
DROP INDEX actions_by_time;
CREATE INDEX actions_by_time ON actions (accepted_at, key, actor, target, step);
DROP INDEX actions_by_target;
CREATE INDEX actions_by_target ON actions (target, key, made, accepted_at, finished_at);

-- What a recap may tell of.
CREATE INDEX events_endings ON events (time, resource, witnessed) WHERE NOT quiet AND (kind = 'shortfall' OR from_stage = 'up');
