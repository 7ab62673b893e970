"""Choose the commits whose changes are read: the newest ones that lead to HEAD, up to a depth."""

import heapq
from collections.abc import Collection
from graphlib import TopologicalSorter
from pathlib import Path

import pygit2
from msgspec.structs import replace

from muniment.features.history.message_text import message_of
from muniment.shared.git.heads import read_shallow
from muniment.shared.git.repository import MissingObject, changed_files, folder_in, open_repository, reading_objects
from muniment.shared.history import Commit, Ending, Window, subject_of
from muniment.shared.sources import Root

_LAST_SECOND = 253_402_300_799  # Git takes dates beyond the year 9999, and Python does not.


def find_window(top: Path, head: str, depth: int, roots: list[Root]) -> Window:
    """A base is never read by a worker, so its subject is taken here."""
    with reading_objects():
        repository = open_repository(top)
        found = _newest(repository, head, depth + 1)
        ordered = _parents_first(found)
    shallow = found.keys() & read_shallow(top)
    outside = {parent for commit in ordered for parent in commit.parents if parent not in found}
    # Comparing the oldest commit with nothing would only say that every symbol was defined in it.
    bases = {ordered[0].id, *shallow}
    unsafe = {id for id in bases if _may_touch_forgotten(repository, found[id], id in shallow, roots)}
    subjects = {id: "" if id in unsafe else subject_of(message_of(found[id])) for id in bases}
    commits = [replace(each, subject=subjects[each.id], is_base=True) if each.id in bases else each for each in ordered]
    return Window(commits, _ending(shallow, outside, len(found) > depth))


def _may_touch_forgotten(
    repository: pygit2.Repository, commit: pygit2.Commit, is_shallow: bool, roots: list[Root]
) -> bool:
    """Then its subject may speak of that file.

    Without its parents, it may have changed any file that it holds, and removed any that was forgotten here.
    """
    roots = [root for root in roots if root.forgotten]
    if not roots:
        return False
    if is_shallow and any(each.is_of_this_root for root in roots for each in root.forgotten):
        return True
    try:
        parents = [] if is_shallow else commit.parent_ids
        before = [folder_in(repository, str(parent)) for parent in parents] or [None]
        changed = [file for old in before for file in changed_files(old, folder_in(repository, str(commit.id)))]
    except MissingObject:
        return True
    paths = [Path(repository.workdir, file.path) for file in changed]
    return any(
        root.withholds(path.relative_to(root.folder).as_posix())
        for root in roots
        for path in paths
        if path.is_relative_to(root.folder)
    )


def _ending(shallow: Collection[str], outside: Collection[str], is_full: bool) -> Ending:
    if outside and is_full:
        return "depth limit"
    if shallow:
        return "shallow clone"
    return "missing commit" if outside else "first commit"


def _newest(repository: pygit2.Repository, head: str, count: int) -> dict[str, pygit2.Commit]:
    """libgit2's sorted walk reads the whole history before it yields anything, so the walk is made here."""
    found: dict[str, pygit2.Commit] = {}
    queue = [(0, head, repository[head].peel(pygit2.Commit))]
    queued = {head}
    while queue and len(found) < count:
        _, id, commit = heapq.heappop(queue)
        found[id] = commit
        for parent_id in map(str, commit.parent_ids):
            if parent_id not in queued and isinstance(parent := repository.get(parent_id), pygit2.Commit):
                queued.add(parent_id)
                heapq.heappush(queue, (-parent.commit_time, parent_id, parent))
    return found


def _time_of(commit: pygit2.Commit) -> int:
    return min(max(commit.author.time, 0), _LAST_SECOND)


def _parents_first(found: dict[str, pygit2.Commit]) -> list[Commit]:
    """Of the commits that could come next, the oldest does. Clocks alone can be wrong."""
    parents = {id: tuple(map(str, commit.parent_ids)) for id, commit in found.items()}
    sorter = TopologicalSorter({id: [parent for parent in parents[id] if parent in found] for id in found})
    sorter.prepare()
    ready: list[tuple[int, str]] = []
    ordered = []
    while sorter.is_active():
        for id in sorter.get_ready():
            heapq.heappush(ready, (found[id].commit_time, id))
        _, id = heapq.heappop(ready)
        sorter.done(id)
        ordered.append(Commit(id, parents[id], _time_of(found[id]), ""))
    return ordered
