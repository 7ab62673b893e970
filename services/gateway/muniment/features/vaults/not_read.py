"""Count what the rules leave out of a vault, by rule and by suffix, and say how each can be let in."""

import os
import shlex
from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from muniment.ingest.files.omissions import Omission, Omissions, Rule
from muniment.shared.links import Place

_INCLUDE = "name it under `include` in sources.json"
_WORDING = {
    Rule.OUTSIDE_LINK: ("symbolic links that leave the vault's roots", "run the command beside it"),
    Rule.DEAD_LINK: ("symbolic links that lead nowhere", "mend the link"),
    Rule.VENDORED: ("taken to be vendored, for a licence of its own", _INCLUDE),
    Rule.UNKNOWN_KIND: ("of a kind that has no reader", ""),
    Rule.IGNORED: ("ignored by git", f"track it, or {_INCLUDE}"),
    Rule.DEFAULT: ("hidden, installed or generated", _INCLUDE),
    Rule.CHOSEN: ("left out by you", "see `muniment why PATH`"),
    Rule.PRIVATE: ("never read, such as .git, trash and credentials", ""),
}
_NAMED_SINGLY = (Rule.OUTSIDE_LINK, Rule.DEAD_LINK, Rule.VENDORED)
"""These are few, and are the likeliest to be a surprise."""


class NotRead(Struct):
    rule: str
    reason: str
    next_step: str
    """How to have one of them read, if there is a way."""
    files: int
    folders: int
    """They are not entered, so their files are not counted."""
    suffixes: dict[str, int]
    paths: dict[str, str]
    """For links and vendored folders: each path, with the command that adds it, if there is one."""


def not_read(omissions: Omissions) -> list[NotRead]:
    return [_count(rule, found) for rule in _WORDING if (found := omissions.of(rule))]


def _count(rule: Rule, found: Mapping[Place, Omission]) -> NotRead:
    files = sorted(place.path for place, omission in found.items() if not omission.is_folder)
    suffixes = Counter(os.path.splitext(path)[1].lower() or "no suffix" for path in files)
    paths = {place.path: _command(found[place]) for place in sorted(found)} if rule in _NAMED_SINGLY else {}
    return NotRead(rule, *_WORDING[rule], len(files), len(found) - len(files), dict(suffixes.most_common()), paths)


def _command(omission: Omission) -> str:
    if omission.reason.rule is not Rule.OUTSIDE_LINK:
        return ""
    folder = omission.location if omission.is_folder else os.path.dirname(omission.location)
    return f"muniment source add {shlex.quote(folder)}"
