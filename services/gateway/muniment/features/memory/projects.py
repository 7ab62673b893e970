"""Which project a decision belongs to. Memory spans vaults, but one project's decisions do not bind another."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from muniment.engine.context import Context
from muniment.engine.roots import in_main_checkout
from muniment.features.memory.payloads import family_of
from muniment.features.memory.topics import Fact


def of_this_project(context: Context, facts: Iterable[Fact]) -> list[Fact]:
    """Leave out other projects' decisions, and mark those whose project cannot be told. Other facts hold everywhere.

    A project is a vault, its git worktrees, and any vault that lies inside or around it.
    """
    facts = list(facts)
    origins = {fact: fact.vault for fact in facts if family_of(fact.content.type) == "decision"}
    others = set(origins.values()) - {"", context.vault.id}
    if not others:
        return facts
    folders = _folders_of(context, others)
    own = in_main_checkout(context.vault.folder)
    foreign = {id for id, folder in folders.items() if not (folder.is_relative_to(own) or own.is_relative_to(folder))}
    unknown = others - folders.keys()
    return [
        replace(fact, is_of_unknown_project=True) if origins.get(fact) in unknown else fact
        for fact in facts
        if origins.get(fact) not in foreign
    ]


def _folders_of(context: Context, vaults: set[str]) -> dict[str, Path]:
    """Each one's folder in its main checkout. A vault of another device, or one whose folder is gone, has none."""
    folders: dict[str, Path] = {}
    for record in context.home.store.vaults():
        ids = vaults.intersection([record.id, *record.worktrees])
        if ids and Path(record.folder).is_dir():
            folders |= dict.fromkeys(ids, in_main_checkout(Path(record.folder)))
    return folders
