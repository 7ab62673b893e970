-- Cache, in a large vault only: the lookups that each file answers, so that a worker loads just the files that it needs.
CREATE TABLE listings (
    id bigint PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    reader_version integer NOT NULL,
    sealed bytea STORAGE EXTERNAL NOT NULL
);
