-- One row: the format, and which keys everything here is sealed with. `restore_mark` is random, and tells
-- whether the restore that wrote it got as far as its commit.
CREATE TABLE home (
    format_version integer NOT NULL,
    key_fingerprint bytea NOT NULL,
    restore_mark bytea
);
CREATE UNIQUE INDEX ON home ((true));

CREATE TABLE vaults (
    id bytea PRIMARY KEY,
    sealed bytea NOT NULL
);

-- A token's id is its SHA-256. The token itself is never stored here.
CREATE TABLE tokens (
    id bytea PRIMARY KEY,
    vault bytea NOT NULL REFERENCES vaults ON DELETE CASCADE,
    sealed bytea NOT NULL
);

-- Part of every vault's log: a file version names its outline by this keyed digest.
CREATE TABLE outlines (
    id bytea PRIMARY KEY,
    interface bytea STORAGE EXTERNAL NOT NULL,
    outline bytea STORAGE EXTERNAL NOT NULL
);

-- Cache: what reading some content gave, so that a rename, a branch switch or a worktree parses nothing.
CREATE TABLE readings (
    id bytea PRIMARY KEY,
    reader_version integer NOT NULL,
    outline bytea NOT NULL,
    passages bytea STORAGE EXTERNAL NOT NULL
);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END
$$;
