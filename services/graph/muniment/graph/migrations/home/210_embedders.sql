-- Cache: what an embedding model made of one fixed text, by the keyed digest of its name. It shows changed weights.
CREATE TABLE embedders (
    id bytea PRIMARY KEY,
    sealed bytea NOT NULL
);
