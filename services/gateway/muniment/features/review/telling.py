"""Pick the changes that are worth listing, and leave out those that follow from another."""

from msgspec import msgpack

from muniment.features.history.compare import Version
from muniment.features.history.revisions import Comparison
from muniment.ingest.code.definitions import Sites
from muniment.shared.history import Change, State


def telling_changes(changes: list[Change], comparison: Comparison) -> list[Change]:
    """A class is not listed for its methods. One that came, went or moved stands for them, as a moved file does."""
    symbols = [change for change in changes if change.state.key]
    files = [change for change in changes if not change.state.key]
    holders = {(state.place, name) for change in symbols for state in _states(change) for name in _holders(state)}
    carriers = {(c.state.place, c.state.qualified_name) for c in changes if _carries_members(c)}
    telling = []
    for change in symbols:
        state = change.state
        is_implied = change.detail in ("changed", "annotations") and (state.place, state.qualified_name) in holders
        around = [*_holders(state), ""] if change.detail == "moved" else _holders(state)
        is_intact = not (change.old and change.new) or change.old.digest == state.digest
        is_carried = is_intact and any((state.place, name) in carriers for name in around)
        if not (is_carried or (is_implied and not state.key.startswith("fn:"))):
            telling.append(change)
    # A file of code is listed when it moved, or when no symbol tells of its change, as when only its imports differ.
    told = {state.place for change in symbols for state in _states(change)}
    return telling + [
        file for file in files if (is_move(file) if file.state.place in told else _changes_code(file, comparison))
    ]


def is_move(change: Change) -> bool:
    return bool(change.old and change.new and change.old.place != change.new.place)


def _carries_members(change: Change) -> bool:
    return change.detail in ("added", "removed", "moved", "renamed") if change.state.key else is_move(change)


def _changes_code(file: Change, comparison: Comparison) -> bool:
    old, new = (versions.get(file.state.place) for versions in (comparison.old, comparison.new))
    return _uses(old) != _uses(new)


def _uses(version: Version | None) -> set[object]:
    """What a file calls and imports, on whichever lines. One without symbols, as a template is, is all content."""
    if not (version and version.outline.sites):
        return set()
    if not version.outline.symbols:
        return {version.content_hash}
    sites = msgpack.decode(version.outline.sites, type=Sites)
    return {*(site.expression for site in sites.sites), *(each.call for each in sites.invocations)}


def _states(change: Change) -> list[State]:
    return [state for state in (change.old, change.new) if state]


def _holders(state: State) -> list[str]:
    parts = state.qualified_name.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts))]
