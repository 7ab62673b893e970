-- The keys that may sign a decision. Readers go by signatures and the pinned key, never by this table:
-- it lets Postgres stop a faulty writer before the log holds something that can never be removed.
CREATE TABLE owner_keys (
    public_key bytea PRIMARY KEY
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON owner_keys EXECUTE FUNCTION refuse_change();

-- The kind and the author are read from the signed header itself. The kind is its second item, and the author
-- is followed only by the clock (9 bytes) and the body's digest (34 bytes).
CREATE FUNCTION refuse_non_owner() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    kind text := encode(substring(NEW.canonical FROM 4 FOR get_byte(NEW.canonical, 2) & 31), 'escape');
    author bytea := substring(NEW.canonical FROM length(NEW.canonical) - 74 FOR 32);
BEGIN
    IF kind !~ '^((preference|decision|project|goal|learning|note)\.[a-z_]+|event\.corrected)$'
        AND NOT EXISTS (SELECT FROM memory.owner_keys WHERE public_key = author)
    THEN
        RAISE EXCEPTION 'only the owner may write this kind of event';
    END IF;
    RETURN NEW;
END
$$;

CREATE TRIGGER owner_only BEFORE INSERT ON actions FOR EACH ROW EXECUTE FUNCTION refuse_non_owner();
