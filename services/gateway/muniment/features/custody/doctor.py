"""The checks of `muniment doctor` that only the engine can make. Each returns a line, or raises what is wrong."""

import os
import shutil
import threading
import time
from collections.abc import Callable

from muniment.engine.context import Context
from muniment.engine.home import Home
from muniment.engine.moved_vaults import vaults_without_folder
from muniment.features.custody.checks import Check, advised
from muniment.features.custody.journal import (
    BACKUP,
    backup_reminder,
    check_reminder,
    days_since,
    note_done,
    read_journal,
)
from muniment.features.memory.health import verify_memory
from muniment.features.memory.memory import Memory
from muniment.graph.custody.tables import connection_counts, database_bytes
from muniment.shared.actions import key_id
from muniment.shared.clock import seconds_of
from muniment.shared.errors import MunimentError
from muniment.shared.key_material import read_material
from muniment.shared.settings import MIB

_LITTLE_SPACE = 500 * MIB
_FEW_CONNECTIONS = 10


def run_checks(context: Context) -> list[Check]:
    database = _run("database", _database, context)
    if database.state == "fault":  # Every other check would wait for it, only to say the same.
        return [database]
    checks = _HOME_CHECKS | (_VAULT_CHECKS if context.opened_vault else {})
    return [database, *(_run(name, check, context) for name, check in checks.items())]


def reminders(context: Context) -> list[str]:
    """What the owner should see to, for `status`."""
    first = context.vault.store.log.first()
    started = seconds_of(first.claimed.clock) if first else time.time()
    due = (
        context.vault.anchor.alarm(),
        backup_reminder(context.home, started),
        check_reminder(context.home, context.vault.id, started),
        _pruning_reminder(context.home),
    )
    return [reminder for reminder in due if reminder]


class _Advice(MunimentError):
    """Nothing is broken yet."""


def _run(name: str, check: Callable[[Context], str], context: Context) -> Check:
    try:
        return Check(name, "ok", check(context))
    except MunimentError as error:
        return advised(name, "warning" if isinstance(error, _Advice) else "fault", error)


def _database(context: Context) -> str:
    used, allowed = connection_counts(context.home.store.schema)
    state = f"{used} of its {allowed} connections are in use"
    if allowed - used < _FEW_CONNECTIONS:
        raise _Advice(f"{state}. Raise its `max_connections`, or lower `workers`.")
    return state


def _keys(context: Context) -> str:
    material, passphrase = read_material(context.home.paths.keys)
    if len(material.sealing_keys) > 1:
        raise _Advice("A rotation of the sealing key was cut short. Run `muniment keys rotate-sealing`.")
    wrapping = "wrapped by a passphrase" if passphrase else "not wrapped"
    return f"{key_id(context.home.keys.signer.public_key)}, sealing key {max(material.sealing_keys)}, {wrapping}"


def _pruning_reminder(home: Home) -> str | None:
    count = len(vaults_without_folder(home.store))
    return f"Vaults whose folder is gone: {count:,}. Run `muniment vault prune` to delete them." if count else None


def _vaults(context: Context) -> str:
    if reminder := _pruning_reminder(context.home):
        raise _Advice(reminder)
    return "each has its folder"


def _memory(context: Context) -> str:
    count = verify_memory(context)
    return f"guards, anchor and {count:,} events verified" if context.home.service(Memory).is_in_use else "not in use"


def _second_anchor(context: Context) -> str:
    folder = context.home.paths.second_anchors
    if folder and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise _Advice(f"Anchors cannot be written to {folder}. Mount or make it, or change `second_anchor_folder`.")
    return str(folder or "none is set")


def _disk(context: Context) -> str:
    free = shutil.disk_usage(context.home.paths.data).free
    if free < _LITTLE_SPACE:
        raise _Advice(f"Only {free // MIB:,} MiB are free. Make room, or run `muniment store gc`.")
    return f"{database_bytes(context.home.store.schema) // MIB:,} MiB used, {free // MIB:,} MiB free"


def _model(context: Context) -> str:
    from muniment.embed.preparing import folder_for
    from muniment.features.library.models import Models  # It loads numpy.

    settings = context.settings
    if settings.embed_url or settings.embed_endpoint:
        context.home.shared.service(Models).embedder.wait(threading.Event()).embed(["doctor"], is_question=True)
    elif not folder_for(settings.embed_model).exists():
        raise _Advice(f"{settings.embed_model} is not downloaded, so search is by keyword. Run `muniment index`.")
    return settings.embed_model


def _backup(context: Context) -> str:
    if reminder := backup_reminder(context.home, started=0):
        raise _Advice(reminder)
    return f"{days_since(read_journal(context.home.paths)[BACKUP])} days ago"


def _log(context: Context) -> str:
    from muniment.features.custody.verify import verify_guards, verify_vault  # It loads the linkers.

    if sum(file.version.symbol_count for file in context.files()) > context.settings.max_loaded_symbols:
        verify_guards(context.vault)
        raise _Advice("Only guards and anchor were verified, as the rest takes minutes here. Run `muniment verify`.")
    count = verify_vault(context.vault)
    note_done(context.home.paths, context.vault.id)
    return f"guards, anchor, derived tables and {count:,} actions verified"


def _watcher(context: Context) -> str:
    watcher = context.vault.indexer.watcher
    if problem := context.vault.problem:
        raise problem
    if watcher and watcher.warning:
        raise _Advice(watcher.warning)
    return "watching" if watcher else "idle, since nothing is serving this vault"


_HOME_CHECKS = {
    "keys": _keys,
    "vaults": _vaults,
    "memory": _memory,
    "second anchor": _second_anchor,
    "disk": _disk,
    "model": _model,
    "backup": _backup,
}
_VAULT_CHECKS = {"log": _log, "watcher": _watcher}
