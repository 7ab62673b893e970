"""Java's names resolve by package, whatever the file is called and wherever it lies."""

from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.languages.java.modules import class_path
from muniment.ingest.code.linking.rules import Project, Rules
from muniment.shared.links import Place


class JvmRules(Rules):
    family = "jvm"

    def units(self, place: Place, project: Project) -> Sequence[str]:
        return class_path(place, project)


class JavaRules(JvmRules):
    prelude = Path(__file__).with_name("prelude.java.txt")
    root_type = "Object"
    array_type = "Array"
    call_member = "<call>"
    iteration_members = ("iterator", "next")
    has_overloads = True
    separates_methods = True
    audience = "java"


RULES = JavaRules()
