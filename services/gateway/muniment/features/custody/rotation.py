"""Rotate the sealing key and the engine key. A crash anywhere loses nothing, and a rerun finishes."""

import os
from contextlib import AbstractContextManager

from muniment.engine.home import Home
from muniment.features.custody.journal import KEK_BACKUP, ROTATION, note_done, note_undone
from muniment.features.memory.memory import Memory, open_trail
from muniment.graph.custody.log_ends import logs_held_still
from muniment.graph.custody.resealing import reseal
from muniment.graph.schema import Schema
from muniment.shared.key_material import FormerKey, read_material, write_material

_CUSTODY_LOCK = -2


def sole_custody(home: Schema) -> AbstractContextManager[None]:
    """A backup must not straddle a rotation. The lock is Postgres's, since the command line makes backups."""
    return home.holding(_CUSTODY_LOCK)


def rotate_sealing_key(home: Home) -> int:
    """Return the new generation. The old key is destroyed last. The caller has sole custody."""
    material, passphrase = read_material(home.paths.keys)
    generation, key = max(material.sealing_keys) + 1, os.urandom(32)
    material.sealing_keys[generation] = key
    write_material(home.paths.keys, material, passphrase)
    home.keys.refresh()

    reseal(home.store.schema, home.keys)
    if (memory := home.service(Memory)).is_in_use:
        with memory.held():
            memory.store.keyring.rewrap()

    material.sealing_keys = {generation: key}
    write_material(home.paths.keys, material, passphrase)
    note_done(home.paths, ROTATION)
    return generation


def rotate_engine_key(home: Home) -> None:
    """One write of the key file does it, and no log changes. The caller has sole custody.

    Whoever has the engine key has the sealing key too, so that is replaced as well.
    """
    memory = home.service(Memory)
    home.service(open_trail)  # Like the memory's, its log must exist before the logs are listed.
    note_undone(home.paths, KEK_BACKUP)
    with memory.held(), logs_held_still(home.store.url, home.keys) as last_checkpoints:
        material, passphrase = read_material(home.paths.keys)
        material.former_keys.append(FormerKey(home.keys.signer.public_key, last_checkpoints))
        material.signing_key = os.urandom(32)
        material.sealing_keys[max(material.sealing_keys) + 1] = os.urandom(32)  # `doctor` then sees a rotation begun.
        write_material(home.paths.keys, material, passphrase)
        home.keys.refresh()
        memory.reopen()
    rotate_sealing_key(home)
