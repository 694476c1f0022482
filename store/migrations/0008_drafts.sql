-- +goose Up
CREATE TABLE drafts (
    author     TEXT NOT NULL,
    id         TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    parent     TEXT NOT NULL,
    -- A superseded draft is not listed, but a tab that still has its address can open it.
    superseded INTEGER NOT NULL DEFAULT 0,
    saved_at   INTEGER NOT NULL,
    fields     TEXT NOT NULL,
    notes      TEXT NOT NULL,
    pasted     TEXT NOT NULL,
    PRIMARY KEY (author, id)
) STRICT;

CREATE INDEX drafts_by_age ON drafts (saved_at);
