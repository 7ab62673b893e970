-- Derived: a file's symbols, a few to a row. They are filled in from the log when the vault is next opened.
DROP TABLE symbols;
CREATE TABLE symbols (
    id bigint PRIMARY KEY,
    file bigint NOT NULL,
    sealed bytea STORAGE EXTERNAL NOT NULL
) WITH (toast_tuple_target = 8000);
CREATE INDEX ON symbols (file);

-- Derived: the row that holds each symbol, by 32 bits of its keyed id or name. A collision costs a needless opening.
CREATE TABLE symbol_lookups (
    block bigint NOT NULL,
    short_id integer NOT NULL,
    short_name integer NOT NULL
);
CREATE INDEX ON symbol_lookups (block);
CREATE INDEX ON symbol_lookups (short_id);
CREATE INDEX ON symbol_lookups (short_name);

-- Derived: what is loaded for all files at once. `traits` are for walks, and `sealed` holds the symbols' names.
CREATE TABLE symbol_summaries (
    id bigint PRIMARY KEY,
    traits bytea STORAGE EXTERNAL NOT NULL,
    sealed bytea STORAGE EXTERNAL NOT NULL
);
