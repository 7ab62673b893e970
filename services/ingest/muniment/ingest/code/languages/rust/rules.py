"""Where Rust finds a module or a crate. Each file is a space, and so is each module that is written inside one.

An import path is `crate`, `super`, `self.a.b` for a module in the file, `mod a/b` for one that is declared with
`mod b;` inside `mod a`, `path x.rs` for one with a `#[path]`, or `extern name`.
"""

import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path

from muniment.ingest.code.linking.paths import beside
from muniment.ingest.code.linking.rules import Manifest, Project, Rules
from muniment.shared.links import Place

MACROS = "!"
"""The namespace of all the macros of a package, which are in scope wherever they are used without an import."""

_ROOT_FILES = ("lib.rs", "main.rs")
_TARGET_FOLDERS = ("tests", "benches", "examples", "bin")
_OTHER_PLATFORMS = frozenset({"windows", "win", "wasm", "wasi", "macos", "darwin", "freebsd", "redox"})


class RustRules(Rules):
    family = "rust"
    prelude = Path(__file__).with_name("prelude.rs.txt")
    separator = ""
    index_member = "index"
    iteration_members = ("into_iter", "next", "unwrap")
    wrapper_types = ("Option", "Result", "Poll", "Guard")
    pointer_types = ("Box", "Rc", "Arc", "Pin", "Cow", "Guard", "Lazy")
    has_overloads = True
    has_extensions = True
    separates_methods = True
    overrides_inherited = False
    calls_through_traits = True

    def is_variant(self, place: Place) -> bool:
        return not _OTHER_PLATFORMS.isdisjoint(place.path.removesuffix(".rs").split("/"))

    def space(self, place: Place, namespace: str) -> str:
        if namespace != MACROS:
            return f"{place.source}/{place.path}#{namespace}"
        folders = place.path.split("/")[:-1]
        ends = [depth for depth, name in enumerate(folders) if name in ("src", *_TARGET_FOLDERS)]
        end = folders.index("src") if "src" in folders else ends[0] if ends else 0
        return "/".join((place.source, *folders[:end], MACROS))

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return (self.space(place, MACROS), *project.remember(_macros_of_dependencies, beside(place, "_")))

    def implicit_module(self, name: str, place: Place, project: Project) -> Sequence[str]:
        return project.remember(_extern_crate, name, beside(place, "_")) if name[:1].islower() else ()

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        keyword, _, argument = path.partition(" ")
        if keyword.startswith("self"):
            return [self.space(place, path[len("self.") :])]
        if keyword == "extern":
            return self.implicit_module(argument, place, project)
        if keyword == "mod":
            return _spaces(_declared_module(argument, place, project)[:1])
        if keyword == "path":
            return _spaces(_existing([beside(place, argument)], project))
        return _spaces(_crate_roots(place, project) if keyword == "crate" else _parents(place, project))


def _spaces(places: Iterable[Place]) -> list[str]:
    return [RULES.space(place, "") for place in places]


def _existing(places: Iterable[Place], project: Project) -> list[Place]:
    return [place for place in places if project.files_in(RULES.space(place, ""))]


def _declared_module(path: str, place: Place, project: Project) -> list[Place]:
    stem = posixpath.basename(place.path).removesuffix(".rs")
    # The root of a crate keeps its modules beside it, whatever it is called.
    folders = ("",) if stem == "mod" else (f"{stem}/", "")
    return _existing(
        (beside(place, f"{folder}{path}{end}") for folder in folders for end in (".rs", "/mod.rs")), project
    )


def _listed_roots(place: Place, project: Project) -> list[Place]:
    manifests = project.manifests_above(place, "Cargo.toml")[:1]
    return [
        beside(manifest.place, path)
        for manifest in manifests
        for path in (manifest.settings.get("library", ""), *manifest.settings.get("roots", ()))
    ]


def _is_root(place: Place, project: Project) -> bool:
    *folders, filename = place.path.split("/")
    if filename in _ROOT_FILES or place in _listed_roots(place, project):
        return True
    is_target = bool(folders) and folders[-1] in _TARGET_FOLDERS and (folders[-1] == "bin" or "src" not in folders)
    return is_target and not _roots_beside(place, project)


def _roots_beside(place: Place, project: Project) -> list[Place]:
    folder = posixpath.dirname(place.path)
    listed = [root for root in _listed_roots(place, project) if posixpath.dirname(root.path) == folder]
    return _existing(dict.fromkeys([*(beside(place, name) for name in _ROOT_FILES), *listed]), project)


def _parents(place: Place, project: Project) -> list[Place]:
    """The files that may declare this one as a module."""
    sibling = beside(place, "../_") if place.path.endswith("/mod.rs") else place
    folder = Place(place.source, f"{posixpath.dirname(sibling.path)}.rs")
    return _existing((beside(sibling, "mod.rs"), folder), project)[:1] or _roots_beside(sibling, project)


def _crate_roots(place: Place, project: Project) -> list[Place]:
    if _is_root(place, project):
        return [place]
    for depth in range(place.path.count("/") + 1):
        sibling = beside(place, "../" * depth + "_")
        named_like_folder = _existing([Place(place.source, f"{posixpath.dirname(sibling.path)}.rs")], project)
        if roots := _roots_beside(sibling, project) or [each for each in named_like_folder if _is_root(each, project)]:
            return roots
    return []


def _dependency(name: str, manifests: list[Manifest], project: Project) -> Manifest | None:
    own = manifests[0]
    if name == own.settings.get("library_name"):
        return own
    dependency = own.settings.get("dependencies", {}).get(name)
    if dependency is None:
        return None
    shared = ((each, each.settings.get("shared_dependencies", {}).get(name)) for each in manifests)
    holder, details = (
        (own, dependency) if dependency["path"] else next(((m, d) for m, d in shared if d), (own, dependency))
    )
    if details["path"]:
        return project.manifest(beside(holder.place, f"{details['path']}/Cargo.toml"))
    # A package in the vault is taken to be the one that is published under its name.
    return next(iter(project.packages(details["package"])), None)


def _library(manifest: Manifest) -> Place:
    return beside(manifest.place, manifest.settings.get("library", ""))


def _extern_crate(project: Project, name: str, place: Place) -> Sequence[str]:
    manifests = project.manifests_above(place, "Cargo.toml")
    package = _dependency(name, manifests, project) if manifests else None
    return _spaces(_existing([_library(package)], project)) if package else ()


def _macros_of_dependencies(project: Project, place: Place) -> Sequence[str]:
    manifests = project.manifests_above(place, "Cargo.toml")
    names = manifests[0].settings.get("dependencies", ()) if manifests else ()
    spaces = [
        RULES.space(_library(package), MACROS) for name in names if (package := _dependency(name, manifests, project))
    ]
    return [space for space in spaces if project.has_space(space)]


RULES = RustRules()
