CREATE EXTENSION IF NOT EXISTS vector;

-- Cache: a passage's vector, by the keyed digest of its model and its text. All vaults share it.
CREATE TABLE vectors (
    id bytea PRIMARY KEY,
    sealed bytea NOT NULL
);
