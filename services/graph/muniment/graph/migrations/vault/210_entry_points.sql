-- Derived: the ways in which the outside reaches a symbol, as one file declares them.
CREATE TABLE entry_points (
    id bigint PRIMARY KEY,
    file bigint NOT NULL,
    symbol bigint NOT NULL,
    has_route boolean NOT NULL,
    sealed bytea NOT NULL
);
CREATE INDEX ON entry_points (file);
CREATE INDEX ON entry_points (symbol);
