"""The points in a vault's past, and what happened at them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from muniment.engine.context import Caller
from muniment.shared.clock import in_utc
from muniment.shared.history import Change, Commit, Difference
from muniment.shared.links import Place

Identity = tuple[Place, str]
"""A file and a symbol's key in it. The empty key is the file itself."""


class Moment(Struct, frozen=True, gc=False):
    """A commit, or the indexing of a version that no commit holds."""

    time: float
    anchor: bytes | None
    """The action that is its receipt."""
    commit: Commit | None = None
    top: str = ""
    """The work tree whose git tracks the file. Empty outside git."""
    bit: int = 0
    ancestors: int = 0
    """The `bit` of this commit and of each one that leads to it."""
    is_first_sight: bool = False
    """Whatever it brought may be much older: this is only when it was first seen."""

    @property
    def timestamp(self) -> str:
        return in_utc(self.time, "seconds" if self.commit else "milliseconds")

    def knows_of(self, other: "Moment") -> bool:
        """Whether someone who wrote at this moment had the other's changes before them."""
        if self.top and not self.commit:
            return True  # Uncommitted edits are one change in the making, in whatever order they were saved.
        if self.top and self.top == other.top:
            return bool(self.ancestors & other.bit)
        return other.time <= self.time or (other.is_first_sight and self.is_first_sight and not self.commit)


class PastCommit(NamedTuple):
    moment: Moment
    message: str
    changes: list[Change]
    places: set[Place]
    """The files that it changed, under their old and their new paths."""
    folders: list[Place]
    """Where it changed any file, also one that is not read."""

    def is_open_to(self, caller: Caller) -> bool:
        """Whether its subject and message can be shown, which may speak of all that it changed."""
        if not caller.excluded_folders:
            return True
        # A merge may speak of all that its branch did, even what that undid again.
        is_merge = self.moment.commit is not None and len(self.moment.commit.parents) > 1
        # What the commit that history starts from has changed is not known.
        return not is_merge and bool(self.folders) and all(map(caller.sees, self.folders))


class Event(NamedTuple):
    order: int
    moment: Moment
    change: Change


class Chronicle:
    """A run of events, found by what they happened to. Add them oldest first."""

    def __init__(self) -> None:
        self.events: dict[Identity, list[Event]] = defaultdict(list)
        self.departures: dict[str, list[Event]] = defaultdict(list)
        """By bare name, the events that removed or renamed a symbol, or removed or moved a file."""
        self.sections: dict[tuple[Place, int], Moment] = {}
        """By its note and its digest, when a section was last written."""

    def add(self, order: int, difference: Difference, when: Moment | Mapping[Place, Moment]) -> None:
        """The files of one step may have been saved at different moments."""

        def moment_of(place: Place) -> Moment:
            return when if isinstance(when, Moment) else when[place]

        self.sections |= {section: moment_of(section[0]) for section in difference.sections}
        for change in difference.changes:
            old, new = change.old, change.new
            event = Event(order, moment_of(change.state.place), change)
            if new:
                self.events[new.identity].append(event)
            if old and (new is None or old.identity != new.identity):
                self.events[old.identity].append(event)
                self.departures[old.name].append(event)


class Stored(NamedTuple):
    """A version of a file whose outline is in the store."""

    content_hash: bytes
    outline: bytes


class Baseline(NamedTuple):
    old: dict[Place, Stored | None]
    """The files that differ from a commit, as they are in it. None for one that it lacks."""
    tracked: Mapping[Place, str]
    """The files that the commit holds, each with its reader."""
    unreadable: list[Place]
