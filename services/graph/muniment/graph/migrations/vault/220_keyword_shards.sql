-- Cache: the keyword index of some files. `files` says which versions those are, and `sealed` holds the postings.
CREATE TABLE keyword_shards (
    id bigint PRIMARY KEY,
    files bytea STORAGE EXTERNAL NOT NULL,
    sealed bytea STORAGE EXTERNAL NOT NULL
);
