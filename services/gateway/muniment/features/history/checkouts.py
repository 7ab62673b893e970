"""The git work trees that a vault's files lie in. Finding them reads a few small files and loads no git library."""

import os
from pathlib import Path
from typing import NamedTuple

import msgspec

from muniment.engine.vault import Vault
from muniment.ingest.readers import READER_VERSION
from muniment.shared.git.heads import find_top, read_head, read_shallow, why_unreadable
from muniment.shared.history import Commit

_COMPARISON_VERSION = 4
"""Raise this when the same commit would give other changes. Every commit is then read again."""


class Checkout(NamedTuple):
    top: str
    folder: str
    """The part of it that holds the vault's roots. Empty for all of it."""
    head: str
    id: bytes
    """Stands for the work tree and the rules by which its commits are read."""
    state: bytes
    """Also changes when other commits lead to HEAD."""


def find_checkouts(vault: Vault) -> list[Checkout]:
    """Innermost first. A repository that has no commit yet, or that cannot be read, counts as none."""
    folders = _folders_by_top(vault)
    heads = {top: read_head(top) for top in sorted(folders, reverse=True) if not why_unreadable(top)}
    return [_checkout(vault, top, folders[top], head) for top, head in heads.items() if head]


def unread_repositories(vault: Vault) -> list[str]:
    """Why some repositories are not among the checkouts."""
    return sorted({reason for top in _folders_by_top(vault) if (reason := why_unreadable(top))})


def row_of(vault: Vault, checkout: Checkout, commit: Commit) -> bytes:
    """The id under which a commit's changes are stored."""
    return vault.store.keys.digest(checkout.id + commit.id.encode())


def _folders_by_top(vault: Vault) -> dict[Path, list[str]]:
    scanner = vault.indexer.scanner
    folders: dict[Path, list[str]] = {}
    for folder in scanner.repository_folders() if scanner else ():
        if top := find_top(Path(folder)):
            folders.setdefault(top, []).append(folder)
    return folders


def _checkout(vault: Vault, top: Path, folders: list[str], head: str) -> Checkout:
    digest, encode = vault.store.keys.digest, msgspec.msgpack.encode
    folder = "/".join(Path(os.path.commonpath(folders)).relative_to(top).parts)
    id = digest(encode([os.fsencode(top), vault.snapshot.roots, READER_VERSION, _COMPARISON_VERSION]))
    state = digest(encode([id, head, read_shallow(top), vault.settings.history_depth]))
    return Checkout(str(top), folder, head, id, state)
