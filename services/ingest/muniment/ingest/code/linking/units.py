"""The units of a build, such as Gradle's modules and .NET's projects, of which two may define one qualified name.

A unit is named by its root and its folder. Its manifest lists under `dependencies` pairs of a `Reach` and whatever
names the other unit.
"""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum

from muniment.ingest.code.linking.rules import Manifest, file_space
from muniment.shared.links import Place

MAX_UNITS = 500


class Reach(StrEnum):
    """Who may use a dependency's code."""

    DEPENDENTS = "dependents"
    """The unit, and the units that depend on it."""
    UNIT = "unit"
    TESTS = "tests"


def unit_of(manifest: Place) -> str:
    return file_space(Place(manifest.source, posixpath.dirname(manifest.path)))


def units_used_by(
    start: Manifest, find: Callable[[str, Manifest], Iterable[Manifest]], *, is_test: bool
) -> Sequence[str]:
    """The unit and those whose code it may use, in the order in which the compiler searches them."""
    own = (Reach.DEPENDENTS, Reach.UNIT, *([Reach.TESTS] if is_test else []))
    found, manifests = {unit_of(start.place): None}, [start]
    for manifest in manifests:
        for reach, name in manifest.settings.get("dependencies", ()):
            for other in find(name, manifest) if reach in (own if manifest is start else own[:1]) else ():
                if unit_of(other.place) not in found and len(found) < MAX_UNITS:
                    found[unit_of(other.place)] = None
                    manifests.append(other)
    return list(found)
