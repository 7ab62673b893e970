"""The paths that a module specifier may stand for, best first, by the rules of Node and the TypeScript compiler."""

import re
from collections.abc import Iterator, Mapping, Sequence

from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.linking.paths import beside, inside
from muniment.ingest.code.linking.rules import Manifest, Project
from muniment.shared.links import Place

MAX_CONFIGS = 16

_PACKAGE = re.compile(r"((?:@[^/]+/)?[^/]+)(.*)", re.DOTALL)
_BUILT = re.compile(r"^(?:\./)?(?:(?:dist|build|lib|out|esm?|cjs|umd|types|src)(?:[-_.]\w+)?/)+")
# Bundlers are configured in code, which is never run. These are the aliases that their templates set up.
_USUAL_ALIASES = {"@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"], "$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}


def candidates(specifier: str, importer: Place, project: Project) -> Iterator[Place]:
    if specifier.partition("/")[0] in (".", ".."):
        yield from _file_or_folder(beside(importer, specifier), project)
        return
    if specifier.startswith("node:"):
        return
    yield from _through_tsconfig(specifier, importer, project)
    if specifier.startswith(("#", "@/", "~/", "$lib")):
        for package in project.manifests_above(importer, "package.json")[:1]:
            yield from _in_sources(package, _mapped(specifier, package.settings.get("imports", {}) | _USUAL_ALIASES))
    elif match := _PACKAGE.fullmatch(specifier):
        for package in _packages(match[1], importer, project):
            yield from _in_package(package, match[2])


def _file_or_folder(place: Place, project: Project) -> Iterator[Place]:
    yield place
    if package := project.manifest(inside(place, "package.json")):
        yield from _in_package(package, "")


def _packages(name: str, importer: Place, project: Project) -> list[Manifest]:
    """The vault's packages of this name. A test's fixture often borrows the name of a real dependency."""
    packages = (
        package
        for package in project.packages(name)
        if not (is_test_path(package.place.path) or "fixtures" in package.place.path) or is_test_path(importer.path)
    )
    return sorted(packages, key=lambda package: (package.place.source != importer.source, len(package.place.path)))


def _in_package(package: Manifest, subpath: str) -> Iterator[Place]:
    yield from _in_sources(package, _mapped(f".{subpath}", package.settings.get("exports", {})))
    yield from _in_sources(package, [f".{subpath}", f"src{subpath}"])


def _in_sources(package: Manifest, paths: Sequence[str]) -> Iterator[Place]:
    """A manifest names what the build will write, so the file from which that is made comes first."""
    for path in paths:
        source, is_built = _BUILT.subn("src/", path)
        if is_built:
            yield beside(package.place, source)
        yield beside(package.place, path)


def _mapped(specifier: str, table: Mapping[str, list[str]]) -> list[str]:
    """The paths for the exact pattern, or else for the matching one that has the longest text before its `*`."""
    if specifier in table:
        return table[specifier]
    for pattern in sorted(table, key=lambda pattern: -pattern.find("*")):
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            middle = specifier[len(before) :].removesuffix(after)
            return [path.replace("*", middle) for path in table[pattern]]
    return []


def _through_tsconfig(specifier: str, importer: Place, project: Project) -> Iterator[Place]:
    found = project.manifests_above(importer, "tsconfig.json") or project.manifests_above(importer, "jsconfig.json")
    for nearest in found[:1]:
        # A configuration may only list others in its folder, one for the application and one for its tools.
        paths = (path for path in nearest.settings.get("references", ()) if path.endswith(".json"))
        listed = (project.manifest(beside(nearest.place, path)) for path in paths if not path.startswith(".."))
        for config in (nearest, *filter(None, listed)):
            yield from _through_options(specifier, _with_extended(config, project))


def _through_options(specifier: str, configs: list[Manifest]) -> Iterator[Place]:
    base = next((beside(each.place, each.settings["baseUrl"]) for each in configs if "baseUrl" in each.settings), None)
    if config := next((each for each in configs if "paths" in each.settings), None):
        for path in _mapped(specifier, config.settings["paths"]):
            if path.startswith("${configDir}"):
                yield beside(configs[0].place, path.replace("${configDir}", "."))
            else:
                yield inside(base, path) if base else beside(config.place, path)
    if base:
        yield inside(base, specifier)


def _with_extended(config: Manifest, project: Project) -> list[Manifest]:
    """A configuration and those that it extends, in the order in which their options win."""
    configs: list[Manifest] = []
    pending = [config]
    while pending and len(configs) < MAX_CONFIGS:
        configs.append(child := pending.pop())
        for path in child.settings.get("extends", ()):
            places = [beside(child.place, path)]
            if not path.startswith(".") and (match := _PACKAGE.fullmatch(path)):
                places = [beside(each.place, match[2][1:] or "tsconfig") for each in project.packages(match[1])]
            files = (Place(source, f"{name.removesuffix('.json')}.json") for source, name in places)
            pending += filter(None, map(project.manifest, files))
    return configs
