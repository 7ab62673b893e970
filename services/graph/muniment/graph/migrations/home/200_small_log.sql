UPDATE home SET format_version = 2;

-- The version of the readers that filled `readings`.
ALTER TABLE home ADD reader_version integer;

-- An outline with a base is stored as its difference from that one. A base has no base itself.
ALTER TABLE outlines ADD base bytea;

-- Cache: what reading some content gave, so that a rename, a branch switch or a worktree parses nothing.
-- `interface` and `sites` are for the linker, and no other table holds them.
DROP TABLE readings;
CREATE TABLE readings (
    id bytea PRIMARY KEY,
    reader_version integer NOT NULL,
    outline bytea NOT NULL,
    interface bytea STORAGE EXTERNAL NOT NULL,
    sites bytea STORAGE EXTERNAL NOT NULL,
    passages bytea STORAGE EXTERNAL NOT NULL
);
CREATE INDEX ON readings (outline);
