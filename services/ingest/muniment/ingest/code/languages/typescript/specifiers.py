"""The paths that a specifier may stand for, best first, by the rules of Node, Deno and the TypeScript compiler."""

import re
from collections.abc import Iterator, Mapping, Sequence

from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.languages.typescript.configs import (
    PACKAGE,
    Options,
    folder_of,
    options_for,
    place_of,
    setter_of,
    sources_of,
)
from muniment.ingest.code.linking.paths import beside, inside
from muniment.ingest.code.linking.rules import Manifest, Project
from muniment.shared.links import Place

_BUILT = re.compile(r"^(?:\./)?(?:(?:dist|build|lib|out|esm?|cjs|umd|types|src)(?:[-_.]\w+)?/)+")
_JSR = re.compile(r"^jsr:/?(@[^/]+/[^/@]+)(?:@[^/]*)?")
# Bundlers are configured in code, which is never run. These are the aliases that their templates set up.
_USUAL_ALIASES = {"@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"], "$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}


def candidates(specifier: str, importer: Place, project: Project) -> Iterator[Place]:
    if specifier.partition("/")[0] in (".", ".."):
        yield from _file_or_folder(beside(importer, specifier), project)
        return
    if specifier.startswith("node:"):
        return
    if isinstance(mapped := _through_import_maps(specifier, importer, project), Place):
        yield mapped
        return
    specifier = _JSR.sub(r"\1", mapped)
    for options in options_for(importer, project):
        yield from _through_options(specifier, options)
    if specifier.startswith(("#", "@/", "~/", "$lib")):
        for package in project.manifests_above(importer, "package.json")[:1]:
            paths = _mapped(specifier, package.settings.get("imports", {}) | _USUAL_ALIASES)
            yield from _in_sources(package, paths, project)
    elif match := PACKAGE.fullmatch(specifier):
        for package in _packages(match[1], importer, project):
            yield from _in_package(package, match[2], project)


def _file_or_folder(place: Place, project: Project) -> Iterator[Place]:
    yield place
    if package := project.manifest(inside(place, "package.json")):
        yield from _in_package(package, "", project)
    yield from sources_of(place, project)


def _packages(name: str, importer: Place, project: Project) -> list[Manifest]:
    """The vault's packages of this name. A test's fixture often borrows the name of a real dependency."""
    packages = (
        package
        for package in project.packages(name)
        if not (is_test_path(package.place.path) or "fixtures" in package.place.path) or is_test_path(importer.path)
    )
    return sorted(packages, key=lambda package: (package.place.source != importer.source, len(package.place.path)))


def _in_package(package: Manifest, subpath: str, project: Project) -> Iterator[Place]:
    yield from _in_sources(package, _mapped(f".{subpath}", package.settings.get("exports", {})), project)
    yield from _in_sources(package, [f".{subpath}", f"src{subpath}"], project)


def _in_sources(package: Manifest, paths: Sequence[str], project: Project) -> Iterator[Place]:
    """A manifest names what the build will write, so the file from which that is made comes first."""
    for path in paths:
        yield from sources_of(beside(package.place, path), project)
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


def _through_options(specifier: str, options: Options) -> Iterator[Place]:
    base = folder_of("baseUrl", options)
    if config := setter_of("paths", options):
        for path in _mapped(specifier, config.settings["paths"]):
            yield inside(base, path) if base and not path.startswith("$") else place_of(path, config, options)
    if base:
        yield inside(base, specifier)


def _through_import_maps(specifier: str, importer: Place, project: Project) -> Place | str:
    """The file that Deno takes the specifier for, or else what is left to look for: maybe a package of the vault's."""
    configs = [config for name in ("deno.json", "deno.jsonc") for config in project.manifests_above(importer, name)]
    # A member of a workspace also has the imports of the workspace's root.
    for config in sorted(configs, key=lambda config: -config.place.path.count("/")):
        named = config.settings.get("importMap")
        holder = (named and project.manifest(beside(config.place, named))) or config
        scopes = holder.settings.get("scopes", {})
        for scope in sorted(scopes, key=len, reverse=True):
            applies = scope == "./" or f"{importer.path}/".startswith(f"{beside(holder.place, scope).path}/")
            for path in _mapped(specifier, scopes[scope]) if applies else ():
                return beside(holder.place, path) if path.startswith(".") else path
    return specifier
