"""Check that the triggers which guard a log are as the migrations made them. Nothing is repaired."""

from functools import cache

from muniment.graph.migrate import MIGRATIONS_FOLDER
from muniment.graph.schema import Schema
from muniment.shared.errors import VerificationError

Guards = dict[tuple[str, str], str]
"""By table and name, each trigger's definition, with a gap for the table."""

_APPEND_ONLY = "BEFORE DELETE OR UPDATE OR TRUNCATE ON {} FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
LOG_GUARDS: Guards = {("actions", "append_only"): _APPEND_ONLY, ("checkpoints", "append_only"): _APPEND_ONLY}
MEMORY_GUARDS: Guards = LOG_GUARDS | {
    ("owner_keys", "append_only"): _APPEND_ONLY,
    ("actions", "owner_only"): "BEFORE INSERT ON {} FOR EACH ROW EXECUTE FUNCTION refuse_non_owner()",
}
_ENABLED_TRIGGERS = """
    SELECT relname, tgname, pg_get_triggerdef(pg_trigger.oid), proname, prosrc
    FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid JOIN pg_proc ON pg_proc.oid = tgfoid
    WHERE relnamespace = %s::regnamespace AND tgenabled IN ('O', 'A')"""


def check_guards(schema: Schema, guards: Guards = LOG_GUARDS) -> None:
    intact = {
        (table, name): definition
        for table, name, definition, function, source in schema.rows(_ENABLED_TRIGGERS, [schema.name])
        if f"FUNCTION {function}() RETURNS trigger LANGUAGE plpgsql AS $${source}$$" in _migrations()
    }
    for (table, name), definition in guards.items():
        if intact.get((table, name)) != f"CREATE TRIGGER {name} {definition.format(f'{schema.name}.{table}')}":
            raise VerificationError(
                f"The guard {name} on {schema.name}.{table} is missing or altered. Restore the database from a backup."
            )


@cache
def _migrations() -> str:
    return "".join(file.read_text(encoding="utf-8") for file in MIGRATIONS_FOLDER.glob("*/*.sql"))
