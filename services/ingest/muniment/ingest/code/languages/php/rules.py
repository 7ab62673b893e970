"""PHP's names resolve by namespace, whichever autoloader finds their files."""

from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.linking.paths import file_at
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place


class PhpRules(Rules):
    family = "php"
    prelude = Path(__file__).with_name("prelude.php.txt")
    constructor = "__construct"
    call_member = "__invoke"
    index_member = "offsetGet"
    separates_methods = True
    ignores_case = True

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        """A path that starts with a slash is a file that is included, and any other is a namespace."""
        if not path.startswith("/"):
            # Laravel makes a facade for any class that is named with `Facades` in front.
            return (path, path.removeprefix("Facades.")) if path.startswith("Facades.") else (path,)
        file = file_at(path, place, project)
        return (file_space(file),) if file else ()


RULES = PhpRules()
