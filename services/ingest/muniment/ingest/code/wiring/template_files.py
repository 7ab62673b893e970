"""Which files a template's name means."""

import posixpath
import re

from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.wiring.choice import MAX_RIVALS, distance, least
from muniment.ingest.code.wiring.facts import WiringFacts, file_stem
from muniment.shared.links import Place
from muniment.shared.routes import HOLE

MAX_TEMPLATES = 40


def template_files(facts: WiringFacts, name: str, user: Place) -> list[Place]:
    """The nearest template files whose paths end in this name, with or without their suffixes.

    If a part of the file's name is not known, they are all those of its folder that may be meant.
    """
    folder = posixpath.normpath("/" + posixpath.dirname(name).replace("../", "").lstrip("~")).rstrip("/").lower()
    filename = posixpath.basename(name).lstrip("_").lower()
    is_pattern = HOLE in filename
    fits = re.compile(re.escape(f"{filename}.").replace(HOLE, ".*")).match
    lookup = f"{posixpath.basename(folder)}/" if is_pattern else file_stem(name)
    found = [
        file
        for file in facts.templates_named(lookup)
        if posixpath.dirname(f"/{file.place.path}").lower().endswith(folder)
        and fits(f"{posixpath.basename(file.place.path).lstrip('_').lower()}.")
    ]
    if is_pattern:
        return [file.place for file in found[:MAX_TEMPLATES]] if folder else []
    # A name is written from the top of a folder of templates, so the file least deep in one is meant.
    return [file.place for file in least((_template_rank(file.place, user), file) for file in found)][:MAX_RIVALS]


def _template_rank(place: Place, user: Place) -> tuple[object, ...]:
    return is_test_path(place.path) and not is_test_path(user.path), distance(place, user), place.path.count("/")


def is_partial(template: Place) -> bool:
    return posixpath.basename(template.path).startswith("_")
