"""What a scan leaves out on purpose, and by which rule."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from itertools import takewhile
from threading import Lock
from typing import NamedTuple

from muniment.shared.links import Place


class Rule(StrEnum):
    UNKNOWN_KIND = "unknown_kind"
    OUTSIDE_LINK = "outside_link"
    DEAD_LINK = "dead_link"
    VENDORED = "vendored"
    IGNORED = "ignored"
    DEFAULT = "default"
    PRIVATE = "private"
    CHOSEN = "chosen"
    """By `sources.json`, or by having it forgotten."""
    SECOND_NAME = "second_name"
    """A link to something in a root, which is indexed under its real path."""


class Reason(NamedTuple):
    rule: Rule
    text: str


class Omission(NamedTuple):
    reason: Reason
    is_folder: bool
    location: str
    """Absolute. For a link, where it leads."""


class Omissions:
    """All that the scans of a vault have left out, as each path was last seen. Several threads may share it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._by_rule: dict[Rule, dict[Place, Omission]] = {rule: {} for rule in Rule}
        self._changes = 0
        self._changed_at: dict[Place, int] = {}
        """For each file of an unknown kind, when it may last have changed. The latest is last."""

    def __contains__(self, place: Place) -> bool:
        return any(place in known for known in self._by_rule.values())

    def of(self, rule: Rule) -> dict[Place, Omission]:
        with self._lock:
            return dict(self._by_rule[rule])

    def unknown_since(self, earlier: int) -> tuple[int, dict[Place, Omission | None]]:
        """A number for now, and the files of unknown kinds that may have come, changed or gone since an earlier one."""
        with self._lock:
            changed = takewhile(lambda place: self._changed_at[place] > earlier, reversed(self._changed_at))
            return self._changes, {place: self._by_rule[Rule.UNKNOWN_KIND].get(place) for place in changed}

    def note_save(self, place: Place) -> None:
        with self._lock:
            self._note_change(place)

    def update(self, found: Mapping[Place, Omission], files: Collection[Place], subtrees: Collection[Place]) -> None:
        """Take in a scan of these subtrees. A saved file has nothing beneath it, so a save looks at no other path."""
        folders = tuple(f"{place.source}/{place.path}/".replace("//", "/") for place in subtrees if place not in files)
        with self._lock:
            for known in self._by_rule.values():
                beneath = [at for at in known if f"{at.source}/{at.path}".startswith(folders)] if folders else []
                for place in (*subtrees, *beneath):
                    self._note_change(place)
                    known.pop(place, None)
            for place, omission in found.items():
                self._by_rule[omission.reason.rule][place] = omission
                self._note_change(place)

    def _note_change(self, place: Place) -> None:
        if place in self._by_rule[Rule.UNKNOWN_KIND]:
            self._changes += 1
            self._changed_at.pop(place, None)
            self._changed_at[place] = self._changes
