-- Derived: each file's newest version.
CREATE TABLE files (
    id bigint PRIMARY KEY,
    action bytea NOT NULL,
    reading bytea NOT NULL
);

CREATE TABLE symbols (
    id bigint PRIMARY KEY,
    file bigint NOT NULL,
    name bigint NOT NULL,
    test_mark smallint NOT NULL,
    sealed bytea NOT NULL
);
CREATE INDEX ON symbols (file);
CREATE INDEX ON symbols (name);

-- An edge cites the action of `file`, where it starts. Either end is a symbol or a whole file.
CREATE TABLE code_edges (
    file bigint PRIMARY KEY,
    packed bytea STORAGE EXTERNAL NOT NULL
);

CREATE TABLE note_edges (
    file bigint NOT NULL,
    source bigint NOT NULL,
    target_file bigint NOT NULL,
    target bigint NOT NULL,
    line integer NOT NULL,
    predicate smallint NOT NULL
);
CREATE INDEX ON note_edges (file);
CREATE INDEX ON note_edges (target);
CREATE INDEX ON note_edges (source) WHERE predicate = 11; -- DOCUMENTED_BY

CREATE TABLE unresolved (
    file bigint NOT NULL,
    name bigint NOT NULL,
    calls integer NOT NULL
);
CREATE INDEX ON unresolved (file);
CREATE INDEX ON unresolved (name);

-- What linking still owes each file. `announced` is the action whose interface other files have been checked against,
-- and a removed file keeps its row until its removal is announced too.
CREATE TABLE linking (
    file bigint PRIMARY KEY,
    announced bytea,
    is_stale boolean NOT NULL DEFAULT true,
    has_failed boolean NOT NULL DEFAULT false,
    lookups bytea STORAGE EXTERNAL NOT NULL DEFAULT ''
);
CREATE INDEX ON linking (file) WHERE is_stale;

-- Cache: how each file looked when it was last read, and why it was skipped if it was.
CREATE TABLE sightings (
    id bigint PRIMARY KEY,
    is_skipped boolean NOT NULL,
    sealed bytea NOT NULL
);
CREATE INDEX ON sightings (id) WHERE is_skipped;

CREATE TABLE jobs (
    id bigint PRIMARY KEY,
    attempts integer NOT NULL DEFAULT 0,
    sealed bytea STORAGE EXTERNAL NOT NULL,
    problem bytea
);
