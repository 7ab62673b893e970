"""The hybrid clock that orders actions, and how answers write a time.

A clock is the milliseconds since 1970, followed by 16 bits of counter.
"""

import time
from datetime import UTC, datetime
from typing import Literal

TICKS_A_MILLISECOND = 1 << 16
TICKS_A_SECOND = 1000 * TICKS_A_MILLISECOND


def next_clock(after: int) -> int:
    """The wall clock, unless that would not move forward."""
    return max(time.time_ns() // 1_000_000 * TICKS_A_MILLISECOND, after + 1)


def seconds_of(clock: int) -> float:
    return clock // TICKS_A_MILLISECOND / 1000


def timestamp(clock: int) -> str:
    return in_utc(seconds_of(clock), "milliseconds")


def in_utc(seconds: float, precision: Literal["seconds", "milliseconds"] = "seconds") -> str:
    """Seconds since 1970, as in `2026-03-01T09:30:00Z`."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def time_left(seconds: int) -> str:
    """No more exact than an estimate is."""
    return f"about {max(round(seconds / 5), 1) * 5} s left" if seconds < 90 else f"about {round(seconds / 60)} min left"
