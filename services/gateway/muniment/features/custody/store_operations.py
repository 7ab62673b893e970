"""The owner's operations on what is stored. They are rare, so what does the work is imported only when it is needed."""

import os
from pathlib import Path

from msgspec import Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, operation
from muniment.features.custody.consent import Challenge, Consented, owner_keys, require_consent
from muniment.features.custody.rotation import rotate_engine_key, rotate_sealing_key, sole_custody
from muniment.graph.custody.tables import database_bytes
from muniment.graph.custody.upkeep import reclaim_space
from muniment.shared.actions import key_id
from muniment.shared.key_material import key_passphrase, read_material, write_material


class Wrapping(Consented):
    is_wanted: bool = True


class Forget(Consented):
    path: str = ""
    dry_run: bool = False


class Which(Arguments):
    folder: str
    search_parents: bool = False


class Collected(Struct):
    readings: int
    vectors: int
    freed_bytes: int


@operation("custody_challenge", grant=Grant.OWNER)
def challenge(context: Context, _: Arguments) -> list[str]:
    """What the next consent must include. Nothing, where there is no owner key."""
    return [context.home.service(Challenge).text] if owner_keys(context) else []


@operation("custody_database", grant=Grant.OWNER)
def database(context: Context, _: Arguments) -> list[str]:
    """The database's address. The command line reads a backup itself, since only it may see where that goes."""
    return [context.home.store.url]


@operation("keys_rotate_sealing", grant=Grant.OWNER, is_destructive=True)
def rotate_sealing(context: Context, arguments: Consented) -> int:
    """Seal everything with a new key, and destroy the old one."""
    require_consent(context, arguments, "keys_rotate_sealing")
    with sole_custody(context.home.store.schema):
        return rotate_sealing_key(context.home)


@operation("keys_rotate_engine", grant=Grant.OWNER, is_destructive=True)
def rotate_engine(context: Context, arguments: Consented) -> list[str]:
    """Replace the engine key and the sealing key, and give the new engine key's id."""
    require_consent(context, arguments, "keys_rotate_engine")
    with sole_custody(context.home.store.schema):
        rotate_engine_key(context.home)
    return [key_id(context.home.keys.signer.public_key)]


@operation("keys_wrap", grant=Grant.OWNER)
def wrap(context: Context, arguments: Wrapping) -> None:
    """Wrap the engine's keys by the passphrase that the engine is given, or unwrap them."""
    require_consent(context, arguments, "keys_wrap", "wrap" if arguments.is_wanted else "unwrap")
    folder = context.home.paths.keys
    with sole_custody(context.home.store.schema):
        write_material(folder, read_material(folder)[0], key_passphrase(folder) if arguments.is_wanted else None)


@operation("forget", grant=Grant.OWNER, is_destructive=True)
def forget(context: Context, arguments: Forget) -> Struct:
    """Erase a file or a folder from the vault, and never index it again."""
    from muniment.features.custody import forgetting

    place = forgetting.place_named(context.vault, arguments.path)
    planned = forgetting.plan(context.home, context.vault, place, os.path.lexists(arguments.path))
    if not arguments.dry_run:
        require_consent(context, arguments, "forget", arguments.path)
        with sole_custody(context.home.store.schema):
            forgetting.forget(context.home, context.vault, [place, *planned.former_names])
    return planned


@operation("forget_undo", grant=Grant.OWNER)
def allow_again(context: Context, arguments: Forget) -> None:
    """Let a forgotten path be indexed again."""
    from muniment.features.custody import forgetting

    require_consent(context, arguments, "forget_undo", arguments.path)
    forgetting.allow_again(context.home, context.vault, forgetting.place_named(context.vault, arguments.path))


@operation("rebuild", grant=Grant.OWNER)
def rebuild(context: Context, which: Which) -> int:
    """Replay a vault's derived tables from its log, and have its files read and linked again."""
    from muniment.features.custody import upkeep

    return upkeep.rebuild(context.home, context.home.find_vault(Path(which.folder), which.search_parents))


@operation("anchors_renew", grant=Grant.OWNER)
def renew_anchors(context: Context, arguments: Consented) -> int:
    """Check each log whose anchor is missing, and anchor it as it is."""
    from muniment.features.custody.anchoring import renew_missing_anchors

    require_consent(context, arguments, "anchors_renew")
    return renew_missing_anchors(context.home)


@operation("gc", grant=Grant.OWNER)
def collect(context: Context, _: Arguments) -> Collected:
    """Drop the cache that no vault uses."""
    from muniment.features.custody.upkeep import collect_garbage

    schema = context.home.store.schema
    with sole_custody(schema):
        before = database_bytes(schema)
        dropped = collect_garbage(context.home)
        reclaim_space(schema)
    return Collected(dropped.readings, dropped.vectors, max(before - database_bytes(schema), 0))
