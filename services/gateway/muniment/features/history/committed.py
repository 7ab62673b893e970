"""The past that was imported from one git work tree."""

from typing import NamedTuple

from msgspec.structs import replace

from muniment.engine.vault import Vault
from muniment.features.history.checkouts import Checkout, row_of
from muniment.features.history.moments import Chronicle, Moment, PastCommit
from muniment.graph.vault.history import Imported
from muniment.shared.history import Difference, Ending, Window, subject_of

_STARTS: dict[Ending, str] = {
    "shallow clone": "This is a shallow clone, so history starts on {day}. `git fetch --unshallow` brings the rest.",
    "depth limit": "Only the newest {count:,} commits, since {day}, were read. To read more, raise history_depth.",
    "missing commit": "A commit is missing from the repository, so history starts on {day}. Run `git fsck`.",
}


class Committed(NamedTuple):
    chronicle: Chronicle
    base: Moment | None
    """The commit that history starts from. None while commits after it are still unread."""
    is_whole: bool
    """Whether the base is the first commit that was ever made."""
    limits: list[str]
    commits: dict[str, PastCommit] = {}
    """By id, oldest first."""


def load_committed(vault: Vault, checkout: Checkout, loaded: dict[bytes, Imported]) -> Committed:
    """`loaded` keeps the rows that were opened before, so that a new commit costs only its own."""
    history = vault.store.history
    window = history.window(checkout.id)
    if window is None or window.commits[-1].id != checkout.head:
        return Committed(Chronicle(), None, False, ["Git history has not been read yet."])
    rows = {commit.id: row_of(vault, checkout, commit) for commit in window.commits if not commit.is_base}
    loaded |= history.commits([row for row in rows.values() if row not in loaded])
    imported = {id: loaded[row] for id, row in rows.items() if row in loaded}

    chronicle, moments = Chronicle(), _moments(checkout, window, imported)
    commits = {}
    for order, commit in enumerate(window.commits):
        difference = imported[commit.id].difference if commit.id in imported else Difference()
        chronicle.add(order, difference, moments[commit.id])
        commits[commit.id] = PastCommit(
            moments[commit.id], difference.message, difference.changes, difference.places, difference.folders
        )
    base = moments[window.commits[0].id]
    limits = []
    if len(imported) < len(rows):
        limits.append(f"Git history is still being read: {len(imported):,} of {len(rows):,} commits so far.")
    if partial := sum(each.difference.is_partial for each in imported.values()):
        limits.append(f"{partial:,} of the commits could be read only in part. Git objects may be missing.")
    if start := _STARTS.get(window.ending):
        limits.append(start.format(day=base.timestamp[:10], count=len(window.commits) - 1))
    is_whole = window.ending == "first commit" and not partial
    return Committed(chronicle, base if len(imported) == len(rows) else None, is_whole, limits, commits)


def _moments(checkout: Checkout, window: Window, imported: dict[str, Imported]) -> dict[str, Moment]:
    moments: dict[str, Moment] = {}
    for order, commit in enumerate(window.commits):
        ancestors = bit = 1 << order
        for parent in moments.keys() & commit.parents:
            ancestors |= moments[parent].ancestors
        anchor, named = None, commit
        if read := imported.get(commit.id):
            anchor, named = read.action, replace(commit, subject=subject_of(read.difference.message))
        moments[commit.id] = Moment(commit.time, anchor, named, checkout.top, bit, ancestors)
    return moments
