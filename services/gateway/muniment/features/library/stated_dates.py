"""The date that a note gives itself, in its properties or its name."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date

from muniment.features.library.periods import WITH_YEAR, period_of

# When it was written counts before when it was changed.
DATE_PROPERTIES = ("date", "created", "created_at", "date created", "published", "updated", "modified")
# `2026-03-04`, `2026/03/04`, `2026_03_04`, and `202603041230` as a Zettelkasten has it.
_DAY_IN_DIGITS = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/_.]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)")
_PERIOD = re.compile(rf"\b(?:{WITH_YEAR})\b", re.IGNORECASE)


def stated_date(properties: Mapping[str, Sequence[str]], path: str) -> date | None:
    """A note of a week or a month has its first day. A dated folder dates the notes in it."""
    values = [value for name in DATE_PROPERTIES for value in properties.get(name, ())]
    return next(filter(None, map(_date_in, [*values, path.rpartition("/")[2], path])), None)


def _date_in(text: str) -> date | None:
    if digits := _DAY_IN_DIGITS.search(text):
        with suppress(ValueError):
            return date(int(digits[1]), int(digits[3]), int(digits[4]))
        return None
    span = period_of(written[0], date.max) if (written := _PERIOD.search(text)) else None
    return span.first if span else None
