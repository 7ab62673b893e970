"""What a caller means by `since`: a date, a length of time, or a git revision."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from muniment.engine.vault import Vault
from muniment.features.history.moments import Moment
from muniment.features.history.revisions import resolve_revision
from muniment.features.history.timeline import Timeline
from muniment.shared.errors import BadInput, NotFound

_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 31 * 24, "year": 366 * 24}
_LENGTH = re.compile(
    r"(?:(?:last|past) )?(?:(\d{1,4})[ .]?)?(hour|day|week|month|year)s?(?:[ .]ago)?|(\d{1,3})([hdwy])"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def later_than(vault: Vault, timeline: Timeline, since: str) -> Callable[[Moment], bool]:
    """Tells whether a moment counts. With no `since`, all do."""
    if not (since := since.strip()):
        return lambda _: True
    if (start := _time_of(since)) is not None:
        return lambda moment: moment.time >= start
    try:
        # With the dots, another branch stands for the commit at which this one left it.
        commits = resolve_revision(vault, since if "..." in since else f"{since}...")
    except (BadInput, NotFound):
        raise BadInput(
            f"since must be a date such as 2026-03-01, a length of time such as 2 weeks, or a git revision of this "
            f"vault. {since[:80]!r} is none of those."
        ) from None
    # A revision that is older than the commits that were read leaves them all later.
    starts = [known.moment for id in commits.values() if (known := timeline.commits.get(id))]
    return lambda moment: not any(moment.top == each.top and moment.bit & each.ancestors for each in starts)


def _time_of(since: str) -> float | None:
    """A date without a zone is in the engine's own."""
    if _DATE.match(since):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(since).timestamp()
    if since.lower() in ("today", "yesterday"):
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
        return midnight - (since.lower() == "yesterday") * _HOURS["day"] * 3600
    if length := _LENGTH.fullmatch(since.lower()):
        hours = next(hours for unit, hours in _HOURS.items() if unit.startswith(length[2] or length[4]))
        return time.time() - int(length[1] or length[3] or 1) * hours * 3600
    return None
