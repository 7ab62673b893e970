CREATE TABLE actions (
    seq bigint PRIMARY KEY,
    hash bytea NOT NULL UNIQUE,
    subject bytea NOT NULL,
    canonical bytea NOT NULL,
    signature bytea NOT NULL
);
CREATE INDEX ON actions (subject, seq);

-- Apart from the headers, so that a body can be erased or sealed anew. Its id is its action's hash.
CREATE TABLE bodies (
    id bytea PRIMARY KEY,
    sealed bytea NOT NULL
);

-- One for each commit. It signs the hashes of the actions after the previous checkpoint, up to last_seq.
CREATE TABLE checkpoints (
    last_seq bigint PRIMARY KEY,
    hash bytea NOT NULL UNIQUE,
    canonical bytea NOT NULL,
    signature bytea NOT NULL
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON actions EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON checkpoints EXECUTE FUNCTION refuse_change();
