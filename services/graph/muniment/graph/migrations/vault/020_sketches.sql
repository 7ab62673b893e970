-- Cache: for each shelf (notes, code, other text), its model and the centre that its sketches are taken from.
CREATE TABLE sketch_spaces (
    id bigint PRIMARY KEY,
    sealed bytea NOT NULL
);

-- Cache: which content of each file its sketches were made from.
CREATE TABLE sketched_files (
    id bigint PRIMARY KEY,
    stamp bigint NOT NULL
);

-- Cache: each passage's keyed sketch, and the id of its sealed vector.
CREATE TABLE sketches (
    file bigint NOT NULL,
    position integer NOT NULL,
    shelf smallint NOT NULL,
    vector bytea NOT NULL,
    sketch bit(512) NOT NULL,
    PRIMARY KEY (file, position)
);
CREATE INDEX ON sketches (shelf);
