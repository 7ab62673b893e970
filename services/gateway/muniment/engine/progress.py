"""How far a piece of work has come, and about how long the rest will take."""

import time

from msgspec import Struct

_LEAST_SECONDS = 2
_LEAST_SHARE = 0.01


class Progress(Struct, frozen=True):
    step: str
    done: int = 0
    total: int = 0
    seconds_left: int | None = None


def seconds_left(started: float, done: float, left: float) -> int | None:
    """At the pace so far, in any unit of work. None until there is enough to go by."""
    elapsed = time.monotonic() - started
    return round(elapsed * left / done) if elapsed >= _LEAST_SECONDS and done > _LEAST_SHARE * left else None
