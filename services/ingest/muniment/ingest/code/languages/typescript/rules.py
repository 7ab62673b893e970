"""Which file an import means. A module's space holds its exports, and files that are not modules share one."""

import posixpath
import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from muniment.ingest.code.languages.typescript.configs import PLATFORMS, module_suffixes
from muniment.ingest.code.languages.typescript.specifiers import candidates
from muniment.ingest.code.linking.paths import beside
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place

SCRIPT = "script"
"""The namespace of files without imports and exports, which see each other's names."""
AMBIENT = "ambient"
"""The namespace of declarations that every file sees."""
CALL = "<call>"
INDEX = "<index>"
WHOLE_EXPORT = "<exports>"

_SUFFIX = re.compile(r"(\.d)?\.([cm]?[jt]s|[jt]sx)$")
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".mjs", ".cts", ".cjs", ".vue")
_AUTO_IMPORTED = re.compile(r"/(composables|utils|stores)/")
_ASSETS = (".css", ".scss", ".less", ".json", ".svg", ".png", ".jpg")


class ScriptRules(Rules):
    family = "javascript"
    prelude = Path(__file__).with_name("prelude.ts.txt")
    separator = ""
    constructor = "constructor"
    call_member = CALL
    index_member = INDEX
    iteration_members = ("[Symbol.iterator]", "<item>")
    wrapper_types = ("Promise", "PromiseLike")
    function_type = "Function"
    whole_export = WHOLE_EXPORT
    is_dynamic = True

    def space(self, place: Place, namespace: str) -> str:
        return f"{place.source}<{namespace}>" if namespace else f"{place.source}/{place.path}"

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return (self.space(place, AMBIENT),)

    def auto_imports(self, name: str, place: Place, project: Project) -> Sequence[str]:
        """Nuxt and its like import what the files in certain folders export."""
        home = project.remember(_auto_importing_package, Place(place.source, posixpath.dirname(place.path) + "/"))
        spaces = (self.space(file, "") for file in project.files_defining(name)) if home else ()
        return [space for space in spaces if space.startswith(home[0]) and _AUTO_IMPORTED.search(space)]

    def implicit_module(self, name: str, place: Place, project: Project) -> Sequence[str]:
        """A component that is registered for the whole application."""
        files = project.files_named(f"{name}.vue") if place.path.endswith(".vue") else []
        return [self.space(file, "") for file in files if file.source == place.source] if len(files) == 1 else ()

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        if not path:
            return (self.space(place, ""),)
        suffixes = project.remember(module_suffixes, beside(place, "_"))
        if len(suffixes) > 1:
            # A file for one platform is only ever built with the others for that platform.
            suffixes = (*(each for each in PLATFORMS if f"{each}." in posixpath.basename(place.path)), *suffixes)
        return self._resolve(path, place, suffixes, project)

    def other_builds(self, path: str, place: Place, project: Project) -> Sequence[str]:
        suffixes = project.remember(module_suffixes, beside(place, "_"))
        platforms = dict.fromkeys((*suffixes, *PLATFORMS)) if path and len(suffixes) > 1 else ()
        return [space for suffix in platforms for space in self._resolve(path, place, [suffix], project)[:1]]

    def _resolve(self, path: str, place: Place, suffixes: Sequence[str], project: Project) -> Sequence[str]:
        specifier = path.partition("?")[0]
        for source, written in () if specifier.endswith(_ASSETS) else candidates(specifier, place, project):
            for filename, suffix in product(_filenames(written), suffixes):
                file = Place(source, _for_platform(filename, suffix))
                if file != place and (space := self._space_of(file, project)):
                    return (space, *self._declarations(file, project))
        return ()

    def _space_of(self, file: Place, project: Project) -> str:
        """A script has no space of its own, but importing it for its effects still leads to the file."""
        private = file_space(file)
        if not project.files_in(private):
            return ""
        return self.space(file, "") if project.files_in(self.space(file, "")) else private

    def _declarations(self, file: Place, project: Project) -> list[str]:
        """The types of a JavaScript module may be written beside it."""
        stem, suffix = posixpath.splitext(file.path)
        space = self.space(Place(file.source, f"{stem}.d.ts"), "")
        return [space] if suffix == ".js" and project.files_in(space) else []


def _auto_importing_package(project: Project, folder: Place) -> list[str]:
    """How the spaces start that lie in the package around this folder, if its build adds imports."""
    nearest = project.manifests_above(folder, "package.json")[:1]
    return [
        f"{folder.source}/{each.place.path}".removesuffix("package.json")
        for each in nearest
        if each.settings.get("auto_imports")
    ]


def _for_platform(filename: str, suffix: str) -> str:
    extension = _SUFFIX.search(filename) if suffix else None
    return filename[: extension.start()] + suffix + extension[0] if extension else filename


def _filenames(path: str) -> list[str]:
    if path.endswith((".vue", ".svelte", ".astro")):
        return [path, f"{path}.ts", f"{path}.js"]
    if match := _SUFFIX.search(path):
        # TypeScript imports a module by the name that it will have once it is compiled.
        stem = path[: match.start()]
        return [stem + "." + match[2].replace("j", "t"), f"{stem}.tsx", path, *(stem + each for each in _SUFFIXES)]
    guessed = [stem + suffix for stem in (path, posixpath.normpath(f"{path}/index")) for suffix in _SUFFIXES]
    # The vault may have given another suffix to this language.
    return [*guessed, path]


RULES = ScriptRules()
