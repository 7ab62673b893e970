-- Cache, one row: the roots that the graph was last built from, and the devices that held them.
CREATE TABLE roots (
    id bigint PRIMARY KEY CHECK (id = 0),
    sealed bytea NOT NULL
);
