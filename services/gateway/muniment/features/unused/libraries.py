"""Which code belongs to a library, whose public names have users outside the vault."""

import posixpath
import re
from collections.abc import Collection
from fnmatch import fnmatch
from functools import cache
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.graph.catalog import File
from muniment.shared.links import Place


class _Manifest(NamedTuple):
    filename: str
    languages: tuple[str, ...]
    published: str = ""
    """What the manifest of a library holds."""
    unpublished: str = r"(?!)"
    """What that of a library does not."""
    is_telling: bool = True
    """If not, an application has the same manifest, and is known by having an entry point."""


_SCRIPTS = "javascript", "typescript", "tsx", "vue", "svelte", "astro"
_MANIFESTS = (
    _Manifest("package.json", _SCRIPTS, r'"(?:main|exports|module|types|bin)"\s*:', r'"private"\s*:\s*true'),
    _Manifest("pyproject.toml", ("python",), r"\[build-system\]", r"package(?:-mode)?\s*=\s*false|Private ::"),
    _Manifest("setup.py", ("python",)),
    _Manifest("*.gemspec", ("ruby",)),
    _Manifest("composer.json", ("php",), unpublished=r'"type"\s*:\s*"project"'),
    _Manifest("pubspec.yaml", ("dart",), unpublished=r"publish_to:\s*['\"]?none"),
    _Manifest("Cargo.toml", ("rust",), unpublished=r"publish\s*=\s*false"),
    _Manifest("go.mod", ("go",), is_telling=False),
)


class Libraries:
    def __init__(self, context: Context, programs: Collection[File]) -> None:
        """`programs` are the files outside tests and examples that declare a route, a command or a `main`."""
        self._context = context
        self._programs = programs
        self._manifests: dict[Place, list[tuple[_Manifest, File]]] = {}
        for file in context.files():
            folder, name = posixpath.split(file.place.path)
            for manifest in (each for each in _MANIFESTS if fnmatch(name, each.filename)):
                self._manifests.setdefault(Place(file.place.source, folder), []).append((manifest, file))
        self._in_folder = cache(self._judge)

    def hold(self, file: File) -> bool:
        if file.version.reader == "go" and "internal" in file.place.path.split("/"):
            return False
        return self._in_folder(Place(file.place.source, posixpath.dirname(file.place.path)), file.version.reader)

    def _judge(self, folder: Place, language: str) -> bool:
        """The nearest manifest decides. Without one, code is a library's unless a program lies in the same project."""
        found = [(each, file) for each, file in self._manifests.get(folder, ()) if language in each.languages]
        if not found and folder.path:
            return self._in_folder(Place(folder.source, posixpath.dirname(folder.path)), language)
        if telling := [(each, self._text_of(file)) for each, file in found if each.is_telling]:
            return any(re.search(m.published, text) and not re.search(m.unpublished, text) for m, text in telling)
        inside = f"{folder.path}/".lstrip("/")
        if language == "go" and any(each.place.path.startswith(f"{inside}internal/") for each in self._context.files()):
            return True  # Its authors set apart what is not for others.
        programs = (each for each in self._programs if each.version.reader == language)
        return not any(each.place.source == folder.source and each.place.path.startswith(inside) for each in programs)

    def _text_of(self, file: File) -> str:
        return "\n".join(passage.text for passage in self._context.store.contents.passages_of([file])[file.id])
