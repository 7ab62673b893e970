-- The transaction that last wrote `lookups`, so that a worker reads only those that are new to it.
ALTER TABLE linking ADD linked_by xid8 NOT NULL DEFAULT pg_current_xact_id();
CREATE INDEX ON linking (linked_by);
