-- +goose Up

-- Leases are rules, and need no table. This keeps an older release, which would ignore them, from opening the file.
SELECT 1;
