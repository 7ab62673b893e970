"""Kotlin's names resolve by package, and it shares its packages with Java."""

from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.definitions import Definition, Form
from muniment.ingest.code.expressions import Import
from muniment.ingest.code.linking.rules import Rules
from muniment.shared.links import Place


class KotlinRules(Rules):
    family = "jvm"
    prelude = Path(__file__).with_name("prelude.kt.txt")
    root_type = "Any"
    call_member = "invoke"
    index_member = "get"
    iteration_members = ("iterator", "next")
    has_overloads = True
    has_extensions = True
    functions_are_values = False

    def getter(self, name: str) -> str:
        return name if name.startswith("is") else f"get{name[:1].upper()}{name[1:]}"

    def implied_definitions(self, place: Place, namespace: str) -> Sequence[Definition]:
        """Java sees the functions at the top of `Tools.kt` as members of `ToolsKt`."""
        stem = place.path.rpartition("/")[2].partition(".")[0]
        return [Definition(f"{stem[:1].upper()}{stem[1:]}Kt", Form.ALIAS, value=Import(namespace))]


RULES = KotlinRules()
