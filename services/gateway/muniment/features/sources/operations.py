"""List the indexed files, explain any path, and manage the roots."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from muniment.engine.answers import Cursor, offset_of, page
from muniment.engine.context import Context, Grant
from muniment.engine.naming import in_folder, require_source
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.engine.roots import why_awaiting
from muniment.features.decisions.governing import facts_of
from muniment.features.decisions.standing import Standing
from muniment.features.sources.listing import sorted_files
from muniment.features.sources.roots import add_root, remove_root
from muniment.graph.catalog import File
from muniment.shared.errors import Unavailable
from muniment.shared.sources import Role

_HASH_CHARS = 64


class ListSources(Arguments):
    folder: Annotated[str, Meta(description="Only the files in this folder.")] = ""
    source_id: Annotated[str, Meta(description="Only this root.")] = ""
    cursor: Cursor = ""


class Source(Struct, omit_defaults=True):
    path: str
    content_hash: str
    source_id: str = ""
    """Given in a vault with several roots."""


class RootInfo(Struct):
    source_id: str
    folder: str
    role: Role
    allowed: bool
    files: int


class AddRoot(Arguments):
    folder: str
    role: Role | None = None
    source_id: str = ""


class RemoveRoot(Arguments):
    source_id: str


class Why(Arguments):
    path: str


class Explanation(Struct):
    path: str
    indexed: bool
    reason: str


@operation("aingle_sources", endpoint=Endpoint.NOTES, grant=Grant.READ)
def sources(context: Context, arguments: ListSources) -> list[Source]:
    """List the indexed files, each with the BLAKE3 hash of its content."""
    context.notice_if_not_ready()
    require_source(context, arguments.source_id)
    files = _listed(context, arguments)
    start, budget = offset_of(arguments.cursor), context.settings.max_answer_bytes - 200
    has_many_roots = len(context.snapshot.roots) > 1
    described = (
        Source(file.place.path, file.version.content_hash.hex(), file.place.source if has_many_roots else "")
        for file in files[start : start + budget // _HASH_CHARS + 1]
    )
    shown, _ = page(list(described), "", budget)
    if (end := start + len(shown)) < len(files):
        context.notices.append(f'{len(files)} files match. For more, pass cursor "{end}", or narrow by folder.')
    return shown


def _listed(context: Context, asked: ListSources) -> list[File]:
    files, is_inside = sorted_files(context.snapshot), in_folder(context, asked.folder)
    if not (asked.folder or asked.source_id):
        return files
    return [file for file in files if asked.source_id in ("", file.place.source) and is_inside(file.place)]


@operation("source_list", grant=Grant.SETTINGS)
def list_roots(context: Context, _: Arguments) -> list[RootInfo]:
    """The vault's roots, and whether each may be read."""
    vault = context.vault
    files = Counter(file.place.source for file in vault.snapshot.files())
    roots = vault.find_roots()
    return [
        RootInfo(root.source, root.folder, root.role, root in roots.readable, files[root.source]) for root in roots.all
    ]


@operation("source_add", grant=Grant.OWNER)
def add_source(context: Context, arguments: AddRoot) -> RootInfo:
    """Record a root in sources.json, and allow it if it lies outside the vault."""
    vault = context.vault
    added = add_root(context.home, vault, vault.folder / arguments.folder, arguments.role, arguments.source_id)
    return next(root for root in list_roots(context, Arguments()) if root.source_id == added.source)


@operation("source_remove", grant=Grant.OWNER, is_destructive=True)
def remove_source(context: Context, arguments: RemoveRoot) -> RemoveRoot:
    """Take a root out of sources.json, and take back the consent to it."""
    remove_root(context.home, context.vault, arguments.source_id)
    return arguments


@operation("why", grant=Grant.SETTINGS)
def why(context: Context, arguments: Why) -> Explanation:
    """Why a file or a folder is indexed, or why not."""
    vault, scanner = context.vault, context.vault.indexer.scanner
    if scanner is None:
        raise Unavailable("The vault has not been scanned yet. Run `muniment index`.")
    # The last name stays as it is given, so that a link is explained as a link.
    folder, name = os.path.split(os.path.abspath(vault.folder / arguments.path))
    path = os.path.join(os.path.realpath(folder), name)
    place, reason = scanner.place_of(path), scanner.why_not(path)
    if place is None:
        awaiting = (root for root in vault.find_roots().awaiting if Path(path).is_relative_to(root.folder))
        reason = next(map(why_awaiting, awaiting), reason)
    elif reason is None:
        if file := vault.snapshot.at(place):
            reason = f"it is read as {file.version.reader}, as `{place.path}` in the root `{place.source}`"
            return Explanation(path, True, reason + _standing_of(context, file))
        if os.path.isdir(path):
            return Explanation(path, True, f"it is a folder of the root `{place.source}`")
        reason = vault.store.stat_cache.skipped().get(place)
    return Explanation(path, False, reason or "it has not been read yet")


def _standing_of(context: Context, file: File) -> str:
    """What drift and decisions make of a note, unless it is an ordinary one."""
    facts = facts_of(context, [file]).get(file)
    if facts is None:
        return ""
    roles = {Standing.RECORD: ". It is a decision record", Standing.HISTORICAL: ". It is never listed as a decision"}
    return roles.get(facts.standing, "") + (facts.why_skipped and f". Drift skips it, as {facts.why_skipped}")
