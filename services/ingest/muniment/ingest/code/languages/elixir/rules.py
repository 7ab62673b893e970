"""Elixir's modules have global names. The space of `Shop.Cart` is `Shop`, whether or not that is a module too."""

import posixpath
from collections.abc import Sequence

from muniment.ingest.code.linking.paths import nearest_file
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place

VIEW = "<view>"
"""As an import in a template, the file that compiles it. As a name in that file, what its templates may call."""


class ElixirRules(Rules):
    family = "elixir"
    separator = ""

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        if path != VIEW:
            return (path,)
        view = next(filter(None, (nearest_file([name], place, project) for name in _view_names(place.path))), None)
        return (file_space(view),) if view else ()


def _view_names(template: str) -> list[str]:
    """By Phoenix's conventions: the file of the template's name, that of its folder's, or that folder's view."""
    folder, filename = posixpath.split(template)
    below_templates = f"/{folder}".rpartition("/templates/")[2]
    return [posixpath.join(folder, f"{filename.partition('.')[0]}.ex"), f"{folder}.ex", f"{below_templates}_view.ex"]


RULES = ElixirRules()
