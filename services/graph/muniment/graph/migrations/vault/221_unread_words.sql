-- Cache: for each text file that the index does not read, its stat and the checksums of its words.
CREATE TABLE unread_words (
    id bigint PRIMARY KEY,
    sealed bytea STORAGE EXTERNAL NOT NULL
);
