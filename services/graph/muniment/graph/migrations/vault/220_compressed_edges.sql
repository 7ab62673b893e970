-- Format 1 stored the packed edges as they are. They repeat their ids, and so compress to a third.
ALTER TABLE code_edges ADD is_compressed boolean NOT NULL DEFAULT false;
