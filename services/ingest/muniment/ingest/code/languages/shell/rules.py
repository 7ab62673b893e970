"""A script sees its own functions and those of the files that it sources."""

from collections.abc import Sequence

from muniment.ingest.code.linking.paths import file_at
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place


class ShellRules(Rules):
    family = "shell"
    separator = ""
    separates_methods = True
    is_dynamic = True
    guesses_functions = True

    def space(self, place: Place, namespace: str) -> str:
        return file_space(place)

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return ()

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        file = file_at(path, place, project)
        return (file_space(file),) if file else ()


RULES = ShellRules()
