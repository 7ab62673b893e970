"""Which reader a path needs. This loads no grammar and no reader, as the engine asks it for every file."""

import importlib
import pkgutil
import re
from fnmatch import translate
from functools import cache, lru_cache
from typing import Any, NamedTuple

from muniment.ingest.code import languages

SCRIPT_LINE_BYTES = 256
_TEST_FOLDERS = r"(?i)(^|/)(tests?|__tests__|testdata)/"


class Format(NamedTuple):
    """A language or a kind of manifest, as listed in the `FORMATS` of a language's folder."""

    name: str
    suffixes: tuple[str, ...] = ()
    filenames: tuple[str, ...] = ()
    """Whole names, in which `*` matches anything. They win over suffixes."""
    test_paths: str = ""
    """A regular expression, searched for in the path."""
    is_manifest: bool = False
    test_folders: str = _TEST_FOLDERS
    interpreters: tuple[str, ...] = ()
    """The programs, without a version, that the `#!` line of a script with no suffix may name."""
    is_template: bool = False
    """Whether code renders such a file by its name."""
    paths: str = ""
    """A regular expression for files that it takes by where they lie, if no other format has their suffix."""
    opening: str = ""
    """How a file starts that is in this language whatever its name."""
    shared_suffixes: tuple[str, ...] = ()
    """Suffixes that other kinds of file have too, so that the first line must decide."""


class _Catalog:
    def __init__(self) -> None:
        self.formats: dict[str, Format] = {}
        self.folders: dict[str, str] = {}
        for folder in pkgutil.iter_modules(languages.__path__, f"{languages.__name__}."):
            for format in getattr(importlib.import_module(folder.name), "FORMATS", ()):
                self.formats[format.name] = format
                self.folders[format.name] = folder.name
        formats = self.formats.values()
        self.by_suffix = {suffix: format.name for format in formats for suffix in format.suffixes}
        self.by_filename = {translate(filename): format.name for format in formats for filename in format.filenames}
        self.by_interpreter = {name: format.name for format in formats for name in format.interpreters}
        self.by_path = {re.compile(format.paths): format.name for format in formats if format.paths}
        self.by_opening = {format.opening: format.name for format in formats if format.opening}
        self.shared_suffixes = tuple(suffix for format in formats for suffix in format.shared_suffixes)
        self.any_filename = re.compile("|".join(self.by_filename))


_catalog = cache(_Catalog)


def code_reader_for(path: str) -> str | None:
    """The name of the language or the kind of manifest that this file is written in."""
    catalog = _catalog()
    filename = path.rpartition("/")[2]
    if catalog.any_filename.fullmatch(filename):
        return next(reader for pattern, reader in catalog.by_filename.items() if re.match(pattern, filename))
    suffix = filename[filename.rfind(".") :]
    reader = catalog.by_suffix.get(suffix) or catalog.by_suffix.get(suffix.lower())
    return reader or next((reader for pattern, reader in catalog.by_path.items() if pattern.search(path)), None)


def may_be_script(path: str) -> bool:
    """Whether the file's first line may show it to be code."""
    filename = path.rpartition("/")[2]
    return "." not in filename or filename[1:].endswith(_catalog().shared_suffixes)


def script_reader_for(opening: bytes) -> str | None:
    """The language that a file's `#!` line names, maybe through a launcher such as `env`, or that opens like this."""
    start = opening[:SCRIPT_LINE_BYTES].decode("utf-8-sig", errors="replace")
    for mark, reader in _catalog().by_opening.items():
        if start.lstrip().lower().startswith(mark):
            return reader
    line = start.partition("\n")[0]
    words = line.removeprefix("#!").split() if line.startswith("#!") else []
    programs = (word.rpartition("/")[2].rstrip("0123456789.") for word in words)
    return next(filter(None, map(_catalog().by_interpreter.get, programs)), None)


def code_formats() -> list[Format]:
    return list(_catalog().formats.values())


def is_code_reader(reader: str) -> bool:
    return reader in _catalog().formats


def suffix_of(reader: str) -> str:
    return next(iter(_catalog().formats[reader].suffixes), "")


def is_manifest(reader: str) -> bool:
    return is_code_reader(reader) and _catalog().formats[reader].is_manifest


def is_template(reader: str) -> bool:
    return is_code_reader(reader) and _catalog().formats[reader].is_template


@lru_cache(1 << 17)  # Several tools ask it of every file.
def is_test_path(path: str) -> bool:
    format = _catalog().formats.get(code_reader_for(path) or "", Format(""))
    return any(re.search(pattern, path) for pattern in (format.test_folders, format.test_paths) if pattern)


def language_module(reader: str, module: str) -> Any:
    """Load `reader.py` or `rules.py` from the folder that declares this reader."""
    return importlib.import_module(f"{_catalog().folders[reader]}.{module}")
