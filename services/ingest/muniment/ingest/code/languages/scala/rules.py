"""Scala's names resolve by package, and it shares its packages with Java."""

from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.languages.java.rules import JvmRules
from muniment.ingest.code.linking.rules import Project
from muniment.shared.links import Place


class ScalaRules(JvmRules):
    prelude = Path(__file__).with_name("prelude.scala.txt")
    root_type = "Any"
    call_member = "apply"
    index_member = "apply"
    iteration_members = ("nextElement",)
    has_overloads = True
    has_extensions = True
    separates_types = True
    checks_arguments = True
    wildcards_take_spaces = True

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        """An import starts in any of the packages around it, so its path lists them."""
        return path.split(",")


RULES = ScalaRules()
