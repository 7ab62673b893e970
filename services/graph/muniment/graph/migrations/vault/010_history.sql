-- Cache: for each git work tree, the commits that lead to its HEAD. `state` is a keyed digest of that HEAD and of
-- the rules by which it was read, and is set once all of its commits are in `commits`.
CREATE TABLE commit_windows (
    id bytea PRIMARY KEY,
    state bytea,
    sealed bytea STORAGE EXTERNAL NOT NULL
);

-- Cache: what each commit changed. `action` signs the digest of that.
CREATE TABLE commits (
    id bytea PRIMARY KEY,
    action bytea NOT NULL,
    sealed bytea STORAGE EXTERNAL NOT NULL
);

-- Cache: the tests that ran each symbol, as a coverage tool measured them.
CREATE TABLE coverage (
    id bigint PRIMARY KEY,
    sealed bytea NOT NULL
);

-- What a worker found out for the engine, until the engine takes it.
CREATE UNLOGGED TABLE answers (
    id bigint PRIMARY KEY,
    sealed bytea STORAGE EXTERNAL NOT NULL
);
