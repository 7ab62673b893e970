"""The past that only the vault's own log knows: edits that are not committed, and files outside git.

For a file that git tracks, only the versions since it last equalled HEAD count. Switching branches fills the log with
other versions, and those are git's to tell.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

from muniment.engine.vault import Vault
from muniment.features.history.compare import Version, compare
from muniment.features.history.moments import Baseline, Chronicle, Moment, Stored
from muniment.graph.catalog import File
from muniment.graph.contents import Contents
from muniment.graph.vault.history import Logged
from muniment.shared.clock import seconds_of
from muniment.shared.file_versions import FileVersion
from muniment.shared.history import Difference
from muniment.shared.links import Place

VERSIONS_KEPT = 100
_BURST_SECONDS = 2
_FEW_FILES = 200
_AFTER_EVERY_COMMIT = 1 << 40


class _Edit(NamedTuple):
    place: Place
    old: Stored | None
    new: Stored | None
    moment: Moment


def versions_of(contents: Contents, files: Mapping[Place, Stored | None]) -> dict[Place, Version]:
    outlines = contents.outlines({stored.outline for stored in files.values() if stored})
    return {place: Version(stored.content_hash, outlines[stored.outline]) for place, stored in files.items() if stored}


def stored_of(version: object) -> Stored | None:
    return Stored(version.content_hash, version.outline) if isinstance(version, FileVersion) else None


class Recorded:
    """Follows the log, and keeps what it has worked out, so that a save costs only its own comparison."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._seq = 0
        self._clocks: list[int] = []
        self._logged: dict[Place, list[Logged]] = {}
        self._compared: dict[tuple[_Edit, ...], Difference] = {}

    def chronicle(
        self, baseline: Baseline, top_of: Callable[[Place], str], was_committed: Callable[[Place], bool]
    ) -> Chronicle:
        self._follow_log()

        def is_told_by_git(place: Place) -> bool:
            """Once a file's removal or move is committed, it is no longer an edit of the work tree."""
            return place not in baseline.old and not self._vault.snapshot.at(place) and was_committed(place)

        places = (place for place in self._places(baseline) if not is_told_by_git(place))
        chains = [self._edits(place, baseline, top_of(place)) for place in places]
        # A file may have been moved at any time since HEAD, so each file's first step away from it is compared at once.
        from_head = [chain.pop(0) for chain in chains if chain and top_of(chain[0].place)]
        bursts = [tuple(from_head), *_bursts([edit for chain in chains for edit in chain])]
        bursts = [telling for burst in bursts if (telling := _without_plain_additions(burst))]
        self._compared = {burst: self._compared.get(burst) or self._compare(burst) for burst in bursts}
        chronicle = Chronicle()
        for order, burst in enumerate(bursts, _AFTER_EVERY_COMMIT):
            chronicle.add(order, self._compared[burst], {edit.place: edit.moment for edit in burst})
        return chronicle

    def first_indexed(self, place: Place) -> Moment | None:
        versions = self._versions(place)
        return self._moment(versions[0], "", is_first_sight=True) if versions else None

    def indexed_at(self, place: Place, time: float) -> Stored | None:
        """The version of a file that the index held at some time."""
        earlier = [logged for logged in self._versions(place) if self._committed_at(logged.clock) <= time]
        return stored_of(earlier[-1].change) if earlier else None

    def _follow_log(self) -> None:
        store = self._vault.store
        with store.schema.snapshot():
            clocks = store.history.checkpoint_clocks(self._seq)
            changed = store.history.versions(store.history.changed_files(self._seq), VERSIONS_KEPT) if clocks else {}
        self._clocks += clocks.values()
        self._seq = max(clocks, default=self._seq)
        self._logged |= {versions[0].change.place: versions for versions in changed.values()}

    def _places(self, baseline: Baseline) -> list[Place]:
        untracked = {place for place in self._logged if place not in baseline.tracked}
        # A move outside git is a removal and a first version.
        if any(stored_of(logged.change) is None for place in untracked for logged in self._logged[place]):
            untracked.update(file.place for file in self._vault.snapshot.files() if file.place not in baseline.tracked)
        return sorted(untracked.union(baseline.old))

    def _versions(self, place: Place) -> list[Logged]:
        file: File | None = self._vault.snapshot.at(place)
        return self._logged.get(place) or ([Logged(file.version, file.action, file.clock)] if file else [])

    def _edits(self, place: Place, baseline: Baseline, top: str) -> list[_Edit]:
        start = baseline.old.get(place)
        tracked_by = top if start else ""
        logged = self._versions(place)
        if not logged:
            first_look = Moment(seconds_of(self._clocks[0]) if self._clocks else 0, None, top=top, is_first_sight=True)
            return [_Edit(place, start, None, first_look)] if start else []
        steps = [(stored_of(each.change), self._moment(each, tracked_by, each is logged[0])) for each in logged]
        if top:
            same_as_head = [
                index for index, (stored, _) in enumerate(steps[:-1]) if _content(stored) == _content(start)
            ]
            if same_as_head:
                steps = steps[same_as_head[-1] + 1 :]
            elif start:  # No version equalled HEAD, so the earlier ones may belong to another branch.
                steps = steps[-1:]
        states = [start, *(stored for stored, _ in steps)]
        pairs = zip(pairwise(states), steps, strict=True)
        return [_Edit(place, old, new, moment) for (old, new), (_, moment) in pairs if _content(old) != _content(new)]

    def _moment(self, logged: Logged, top: str, is_first_sight: bool) -> Moment:
        return Moment(self._committed_at(logged.clock), logged.action, top=top, is_first_sight=is_first_sight)

    def _committed_at(self, clock: int) -> float:
        """Files that were indexed together get one time, whichever of them was signed first."""
        position = bisect_left(self._clocks, clock)
        return seconds_of(self._clocks[position] if position < len(self._clocks) else clock)

    def _compare(self, burst: tuple[_Edit, ...]) -> Difference:
        contents = self._vault.store.contents
        old = versions_of(contents, {edit.place: edit.old for edit in burst})
        return compare(old, versions_of(contents, {edit.place: edit.new for edit in burst}))


def _content(stored: Stored | None) -> bytes | None:
    """New readers give the same content a new outline and a new version in the log, and that is no edit."""
    return stored.content_hash if stored else None


def _without_plain_additions(burst: tuple[_Edit, ...]) -> tuple[_Edit, ...]:
    """A file's first version says only that it was indexed, unless code may have moved into it."""
    edits = tuple(edit for edit in burst if edit.old)
    has_removal = any(edit.new is None for edit in edits)
    return burst if has_removal or (edits and len(burst) - len(edits) <= _FEW_FILES) else edits


def _bursts(edits: list[_Edit]) -> list[tuple[_Edit, ...]]:
    """Group edits that were made at about one time, since a move is an edit to each of two files. Oldest first."""
    bursts: list[dict[Place, _Edit]] = []
    previous_time = float("inf")
    for time, together in _by_time(edits):
        if previous_time - time > _BURST_SECONDS or not bursts[-1].keys().isdisjoint(together):
            bursts.append({})
        bursts[-1] |= together
        previous_time = time
    return [tuple(burst.values()) for burst in reversed(bursts)]


def _by_time(edits: list[_Edit]) -> Iterator[tuple[float, dict[Place, _Edit]]]:
    newest_first = sorted(edits, key=lambda edit: -edit.moment.time)
    for time, together in groupby(newest_first, lambda edit: edit.moment.time):
        yield time, {edit.place: edit for edit in together}
