"""Change a vault's roots. The entry lives in the vault; the owner's consent lives in the home, out of its reach."""

import os
import re
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from muniment.engine.home import Home
from muniment.engine.vault import Vault
from muniment.features.sources.editing import append_entry, remove_entry
from muniment.graph.access_ledger import GIVEN, WITHDRAWN, consent_id, note_powers
from muniment.ingest.files.sources import SOURCES_FILE, Entry, folder_of, read_entries, roots_of
from muniment.shared.errors import BadInput, NotFound
from muniment.shared.sources import Role, Root


def add_root(home: Home, vault: Vault, folder: Path, role: Role | None, source: str) -> Root:
    """Record a root and consent to it. For one that is recorded already, only the consent is new."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise NotFound(f"{folder} is not a folder. Name the folder that holds the code or notes.")
    if Path.home().resolve().is_relative_to(folder):
        raise BadInput(f"{folder} holds your whole home folder. Name the folder that holds the code or notes.")
    entries = read_entries(vault.folder)
    root = _root_at(folder, roots_of(vault.folder, entries))
    if root is None:
        path = Path(os.path.relpath(folder, vault.folder)).as_posix()
        entry = Entry(source or _free_name(vault, folder), path, role or "both")
        root = roots_of(vault.folder, [*entries, msgspec.to_builtins(entry)])[-1]
        append_entry(vault.folder, entry)
    elif role not in (None, root.role) or source not in ("", root.source):
        raise BadInput(
            f"{folder} is already the root `{root.source}` with the role `{root.role}`. "
            f"Change it in {SOURCES_FILE}, or leave out --role and --name to allow it as it is."
        )
    if not folder.is_relative_to(vault.folder):
        _set_consent(home, vault, root.folder, is_given=True)
    vault.indexer.request()
    return root


def remove_root(home: Home, vault: Vault, source: str) -> None:
    """This works on a faulty entry too, and takes back the consent."""
    entries = read_entries(vault.folder)
    names = [entry.get("source_id") if isinstance(entry, dict) else None for entry in entries]
    if source not in names:
        raise NotFound(f"{SOURCES_FILE} has no root named {source!r}. See `muniment source list`.")
    index = names.index(source)
    remove_entry(vault.folder, index)
    _set_consent(home, vault, folder_of(vault.folder, str(entries[index].get("path"))), is_given=False)
    vault.indexer.request()


def _root_at(folder: Path, roots: list[Root]) -> Root | None:
    return next((root for root in roots if root.folder == str(folder)), None)


def _free_name(vault: Vault, folder: Path) -> str:
    roots = vault.find_roots().all
    if folder == vault.folder:
        return roots[0].source
    stem = re.sub(r"[^\w.-]+", "-", folder.name).strip(".-").lower()[:60] or "root"
    taken = {root.source for root in roots}
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)


def _set_consent(home: Home, vault: Vault, folder: str, *, is_given: bool) -> None:
    record = home.vault_record(vault.id)
    others = set(record.allowed_roots) - {folder}
    home.save_vault(replace(record, allowed_roots=sorted(others | {folder} if is_given else others)))
    note_powers(home.paths.keys, {consent_id(home.keys, vault.id, folder): GIVEN if is_given else WITHDRAWN})
