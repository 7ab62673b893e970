"""Check that the triggers which guard the memory's log are as the migrations made them. Nothing is repaired."""

from pathlib import Path

from muniment.graph.schema import Schema
from muniment.shared.errors import VerificationError

_MIGRATIONS = Path(__file__).parent.parent / "migrations"
_APPEND_ONLY = "BEFORE DELETE OR UPDATE OR TRUNCATE ON memory.{} FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
_GUARDS = {
    ("actions", "append_only"): _APPEND_ONLY.format("actions"),
    ("checkpoints", "append_only"): _APPEND_ONLY.format("checkpoints"),
    ("owner_keys", "append_only"): _APPEND_ONLY.format("owner_keys"),
    ("actions", "owner_only"): "BEFORE INSERT ON memory.actions FOR EACH ROW EXECUTE FUNCTION refuse_non_owner()",
}
_ENABLED_TRIGGERS = """
    SELECT relname, tgname, pg_get_triggerdef(pg_trigger.oid), proname, prosrc
    FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid JOIN pg_proc ON pg_proc.oid = tgfoid
    WHERE relnamespace = 'memory'::regnamespace AND tgenabled IN ('O', 'A')"""


def check_guards(schema: Schema) -> None:
    migrations = "".join(file.read_text(encoding="utf-8") for file in _MIGRATIONS.glob("*/*.sql"))
    intact = {
        (table, name): definition
        for table, name, definition, function, source in schema.rows(_ENABLED_TRIGGERS)
        if f"FUNCTION {function}() RETURNS trigger LANGUAGE plpgsql AS $${source}$$" in migrations
    }
    for (table, name), definition in _GUARDS.items():
        if intact.get((table, name)) != f"CREATE TRIGGER {name} {definition}":
            raise VerificationError(
                f"The guard {name} on memory.{table} is missing or altered. Restore the database from a backup."
            )
