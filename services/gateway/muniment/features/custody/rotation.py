"""Rotate the sealing key. The old one is destroyed last, so a crash anywhere loses nothing, and a rerun finishes."""

import os
from contextlib import AbstractContextManager

from muniment.engine.home import Home
from muniment.features.custody.journal import ROTATION, note_done
from muniment.features.memory.memory import Memory
from muniment.graph.custody.resealing import reseal
from muniment.graph.schema import Schema
from muniment.shared.key_material import read_material, write_material

_CUSTODY_LOCK = -2


def sole_custody(home: Schema) -> AbstractContextManager[None]:
    """A backup must not straddle a rotation. The lock is Postgres's, since the command line makes backups."""
    return home.holding(_CUSTODY_LOCK)


def rotate_sealing_key(home: Home) -> int:
    """Return the new generation. The caller has sole custody."""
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
