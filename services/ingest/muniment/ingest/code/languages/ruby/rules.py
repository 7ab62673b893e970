"""Ruby has one tree of constants. A namespace's space is the scope of the class or module of that name."""

from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.linking.paths import beside, nearest_file
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place


class RubyRules(Rules):
    family = "ruby"
    prelude = Path(__file__).with_name("prelude.rb.txt")
    separator = "#"
    constructor = "initialize"
    index_member = "[]"
    is_dynamic = True
    has_prepends = True
    calls_attributes = True

    def space(self, place: Place, namespace: str) -> str:
        return f"#{namespace.replace('.', '#')}" if namespace else ""

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        """`./x.rb` is a file beside this one, `/x.rb` one on the load path, and anything else a namespace."""
        if path.startswith("./"):
            return (file_space(beside(place, path)),)
        if path.startswith("/"):
            file = nearest_file([f"{folder}{path}" for folder in ("lib", "test", "spec")], place, project)
            return (file_space(file),) if file else ()
        return (self.space(place, path),)


RULES = RubyRules()
