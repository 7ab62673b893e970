"""Kotlin's names resolve by package, and it shares its packages with Java."""

import re
from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.definitions import Definition, Form
from muniment.ingest.code.expressions import Import
from muniment.ingest.code.languages.java.rules import JvmRules
from muniment.shared.links import Place


class KotlinRules(JvmRules):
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
        return [file_class(re.sub(r"\W", "_", f"{stem[:1].upper()}{stem[1:]}Kt"), namespace)]


def file_class(name: str, package: str) -> Definition:
    return Definition(name, Form.ALIAS, value=Import(package))


RULES = KotlinRules()
