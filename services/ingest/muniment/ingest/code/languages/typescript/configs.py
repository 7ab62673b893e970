"""What the `tsconfig.json` around a file says, through the others that it extends and lists."""

import re
from collections.abc import Iterator, Sequence

from muniment.ingest.code.linking.paths import beside, inside
from muniment.ingest.code.linking.rules import Manifest, Project
from muniment.shared.links import Place

MAX_CONFIGS = 16

PACKAGE = re.compile(r"((?:@[^/]+/)?[^/]+)(.*)", re.DOTALL)
"""A specifier, as the name of a package and the path in it."""

PLATFORMS = (".native", ".ios", ".android", ".web")
_BUILD_CONFIGS = [f"tsconfig{kind}.json" for kind in (".build", ".lib", ".esm", ".cjs", ".types", "")]

Options = list[Manifest]
"""A configuration and those that it extends, in the order in which their options win."""


def options_for(file: Place, project: Project) -> Iterator[Options]:
    found = project.manifests_above(file, "tsconfig.json") or project.manifests_above(file, "jsconfig.json")
    for nearest in found[:1]:
        # A configuration may only list others in its folder, one for the application and one for its tools.
        paths = (path for path in nearest.settings.get("references", ()) if path.endswith(".json"))
        listed = (project.manifest(beside(nearest.place, path)) for path in paths if not path.startswith(".."))
        for config in (nearest, *filter(None, listed)):
            yield _with_extended(config, project)


def setter_of(option: str, options: Options) -> Manifest | None:
    return next((config for config in options if option in config.settings), None)


def folder_of(option: str, options: Options) -> Place | None:
    config = setter_of(option, options)
    return config and place_of(config.settings[option], config, options)


def place_of(path: str, config: Manifest, options: Options) -> Place:
    """What a path means that is written in this one of the configurations."""
    if path.startswith("${configDir}"):
        return beside(options[0].place, path.replace("${configDir}", "."))
    return beside(config.place, path)


def sources_of(built: Place, project: Project) -> Iterator[Place]:
    """Where the file may lie from which the compiler makes this one."""
    configs = (config for name in _BUILD_CONFIGS for config in project.manifests_above(built, name)[:1])
    for options in (*(_with_extended(config, project) for config in configs), *options_for(built, project)):
        for output in filter(None, (folder_of("outDir", options), folder_of("declarationDir", options))):
            if built.path.startswith(f"{output.path}/"):
                yield from (inside(root, built.path[len(output.path) + 1 :]) for root in _source_roots(options))


def _source_roots(options: Options) -> list[Place]:
    """Without `rootDir`, it is the folder that all the sources have in common."""
    if root := folder_of("rootDir", options):
        return [root]
    included = []
    if config := setter_of("include", options):
        folders = (re.sub(r"(^|/)([^/]*\*.*|[^/]+\.\w+)$", "", path) for path in config.settings["include"])
        included = [place_of(folder, config, options) for folder in folders]
    return [*included, beside(options[0].place, "src"), beside(options[0].place, ".")]


def module_suffixes(project: Project, folder: Place) -> Sequence[str]:
    """What may stand between a module's name and its extension, in the order in which it is tried."""
    for options in options_for(folder, project):
        if config := setter_of("moduleSuffixes", options):
            return list(config.settings["moduleSuffixes"]) or [""]
    packages = project.manifests_above(folder, "package.json")
    return ["", *PLATFORMS] if any(each.settings.get("has_platforms") for each in packages) else [""]


def _with_extended(config: Manifest, project: Project) -> Options:
    configs: list[Manifest] = []
    pending = [config]
    while pending and len(configs) < MAX_CONFIGS:
        configs.append(child := pending.pop())
        for path in child.settings.get("extends", ()):
            places = [beside(child.place, path)]
            if not path.startswith(".") and (match := PACKAGE.fullmatch(path)):
                places = [beside(each.place, match[2][1:] or "tsconfig") for each in project.packages(match[1])]
            files = (Place(source, f"{name.removesuffix('.json')}.json") for source, name in places)
            pending += filter(None, map(project.manifest, files))
    return configs
