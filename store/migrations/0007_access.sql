-- +goose Up
-- Whether the domain of an address manages its account, as the identity provider last said.
CREATE TABLE identities (
    address TEXT PRIMARY KEY,
    managed INTEGER NOT NULL
) STRICT;

-- A revoked token is kept, so that the audit trail can name it when it is used.
ALTER TABLE tokens ADD COLUMN revoked INTEGER NOT NULL DEFAULT 0;
-- The hash of the admin token that it was made under, if any.
ALTER TABLE tokens ADD COLUMN made_under TEXT NOT NULL DEFAULT '';

-- Every admin token that the server has run with.
CREATE TABLE admin_tokens (secret_hash TEXT PRIMARY KEY) STRICT;
