"""Which Gradle or Maven module a file lies in, and which others are on its class path."""

import posixpath
from collections.abc import Sequence
from functools import partial

from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.languages.java.manifest import module_id
from muniment.ingest.code.linking.paths import beside
from muniment.ingest.code.linking.rules import Manifest, Project, file_space
from muniment.ingest.code.linking.units import units_used_by
from muniment.shared.links import Place

_GRADLE_BUILDS = ("build.gradle", "build.gradle.kts")
_GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")


def class_path(place: Place, project: Project) -> Sequence[str]:
    return project.remember(_class_path, beside(place, "_"), is_test_path(place.path))


def _class_path(project: Project, place: Place, is_test: bool) -> Sequence[str]:
    manifest = _nearest(project, place, ("pom.xml", *_GRADLE_BUILDS))
    folder = posixpath.dirname(manifest.place.path) if manifest else ""
    between, has_sources, _ = f"/{place.path.removeprefix(folder).lstrip('/')}".partition("/src/")
    if manifest is None or (has_sources and between):
        # A folder with a `src` of its own is a module, although its dependencies are set elsewhere.
        return [file_space(Place(place.source, (folder + between).strip("/") if has_sources else ""))]
    find = _artifacts if manifest.place.path.endswith("pom.xml") else _gradle_modules
    return units_used_by(manifest, partial(find, project), is_test=is_test)


def _nearest(project: Project, place: Place, filenames: Sequence[str]) -> Manifest | None:
    found = (manifest for filename in filenames for manifest in project.manifests_above(place, filename)[:1])
    return max(found, key=lambda manifest: manifest.place.path.count("/"), default=None)


def _gradle_modules(project: Project, path: str, user: Manifest) -> list[Manifest]:
    settings = _nearest(project, user.place, _GRADLE_SETTINGS) or Manifest(Place(user.place.source, "_"), {})
    folder = settings.settings.get("folders", {}).get(module_id(path), path.strip(":").replace(":", "/"))
    places = [beside(settings.place, posixpath.join(folder, filename)) for filename in _GRADLE_BUILDS]
    return [next(filter(None, map(project.manifest, places)), Manifest(places[0], {}))]


def _artifacts(project: Project, coordinates: str, user: Manifest) -> list[Manifest]:
    """The nearest module of this name. A group that is written as a property fits any."""
    group, _, artifact = coordinates.partition(":")
    fitting = [each for each in project.packages(artifact) if "$" in group or each.settings["group"] in (group, "")]
    return sorted(fitting, key=lambda each: -len(posixpath.commonpath([each.place.path, user.place.path])))[:1]
