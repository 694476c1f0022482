-- +goose Up
-- What a message told of, which outlasts its body.
ALTER TABLE outbox ADD COLUMN about TEXT NOT NULL DEFAULT '';
ALTER TABLE outbox ADD COLUMN test INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN tried_at INTEGER NOT NULL DEFAULT 0;
-- The end of the pause that the webhook asked for with Retry-After.
ALTER TABLE outbox ADD COLUMN hold_until INTEGER NOT NULL DEFAULT 0;
CREATE INDEX outbox_by_attempt ON outbox (webhook, tried_at);
CREATE INDEX outbox_by_hold ON outbox (webhook, hold_until);
CREATE INDEX outbox_undelivered ON outbox (webhook) WHERE finished_at = 0 OR error != '';
