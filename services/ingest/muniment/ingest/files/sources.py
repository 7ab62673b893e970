"""Read `sources.json`, which names a vault's roots.

The file is content like any other, so it cannot by itself bring in a folder from outside the vault.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import msgspec

from muniment.ingest.files.languages import checked_languages
from muniment.ingest.files.policy import why_private
from muniment.shared.errors import BadInput
from muniment.shared.sources import Role, Root

SOURCES_FILE = "sources.json"
OWN_SOURCE = "main"
_ADVICE = "Fix it; until then no new file is indexed."


class Entry(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    source_id: str
    path: str
    role: Role = "both"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    languages: dict[str, str] = {}


def unused_name(source: str, roots: list[Root]) -> str:
    while any(root.source == source for root in roots):
        source += "-vault"
    return source


def declared_roots(folder: Path, inherited: Sequence[Root] = ()) -> list[Root]:
    """Every root, with or without consent, the vault's own first. An inherited one stands in for its namesake."""
    own, taken = str(folder.resolve()), {name for root in inherited for name in (root.source, root.folder)}
    written = roots_of(folder, read_entries(folder))
    roots = [*(root for root in written if taken.isdisjoint((root.source, root.folder))), *inherited]
    if all(root.folder != own for root in roots):
        roots.append(Root(unused_name(OWN_SOURCE, roots), own))
    return sorted(roots, key=lambda root: root.folder != own)


def read_entries(folder: Path) -> list[Any]:
    """The entries as they are written, unchecked."""
    file = folder / SOURCES_FILE
    if not os.path.lexists(file):
        return []
    if not file.is_file() or not file.resolve().is_relative_to(folder.resolve()):
        raise BadInput(f"{file} is not a regular file inside the vault. Replace it with one, or remove it.")
    # The decoder is slow to import, and most vaults have no such file.
    from muniment.ingest.files.text import decode

    try:
        document = msgspec.json.decode(decode(file.read_bytes()) or "")
    except (OSError, msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"{file} cannot be read: {error}. {_ADVICE}") from None
    entries = document.get("sources") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise BadInput(f'{file} must have the form {{"sources": [...]}}. {_ADVICE}')
    return entries


def roots_of(folder: Path, entries: list[Any]) -> list[Root]:
    """One root for each entry, in their order."""
    roots: list[Root] = []
    for number, written in enumerate(entries, 1):
        try:
            roots.append(_root(folder, msgspec.convert(written, Entry), roots))
        except ValueError as error:
            name = f" ({written['source_id']!r})" if isinstance(written, dict) and "source_id" in written else ""
            raise BadInput(f"Entry {number}{name} of {folder / SOURCES_FILE} is wrong: {error}. {_ADVICE}") from None
    return roots


def folder_of(vault_folder: Path, path: str) -> str:
    """A Mac may have spelled an accent one way in the file, and git the other way on this disk."""
    written = os.path.expanduser(path.replace("\\", "/"))
    spellings = [vault_folder / each for each in (written, normalize("NFC", written), normalize("NFD", written))]
    return os.path.realpath(next(filter(os.path.lexists, spellings), spellings[0]))


def _root(vault_folder: Path, entry: Entry, earlier: list[Root]) -> Root:
    if not re.fullmatch(r"\w[\w.-]{0,63}", entry.source_id):
        raise ValueError("`source_id` takes up to 64 letters, digits, dots, dashes and underscores")
    if not entry.path.strip():
        raise ValueError("`path` is empty; the vault's own folder is `.`")
    location = folder_of(vault_folder, entry.path)
    for name in Path(os.path.relpath(location, vault_folder.resolve())).parts:
        if reason := why_private(name, True):
            raise ValueError(f"`{name}` cannot be a root, as {reason}")
    for root in earlier:
        if root.source == entry.source_id:
            raise ValueError("an earlier entry has the same `source_id`")
        if root.folder == location:
            raise ValueError(f"`{root.source}` names the same folder; use one entry with the role `both`")
    languages = checked_languages(entry.languages)
    return Root(entry.source_id, location, entry.role, entry.include, entry.exclude, languages=languages)
