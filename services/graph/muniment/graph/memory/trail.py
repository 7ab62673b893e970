"""The audit trail: a second signed log, of attempts that added no event. It holds no content and never travels."""

import threading
from collections import deque
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from muniment.graph.migrate import open_migrated
from muniment.graph.signed.anchor import Anchor
from muniment.graph.signed.audit import checked_entries
from muniment.graph.signed.guards import check_guards
from muniment.graph.signed.log import Log
from muniment.shared.actions import salted
from muniment.shared.clock import TICKS_A_SECOND, next_clock
from muniment.shared.keys import Keys
from muniment.shared.paths import HomePaths

SCHEMA = "memory_audit"
ATTEMPTS_AN_HOUR = 30
_HOUR = 3600 * TICKS_A_SECOND
_ENTRIES_RECALLED = 1000


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    outcome: str
    actor: str
    rule: str = ""
    event: str = ""
    is_at_limit: bool = False
    """This actor's next attempts are not recorded, until some of the last hour's have aged."""


class Trail:
    def __init__(self, url: str, keys: Keys, paths: HomePaths) -> None:
        self._lock = threading.Lock()
        self._recent: dict[str, deque[int]] | None = None
        self.schema = open_migrated(url, SCHEMA, ["log"])
        self.log = Log(self.schema, keys)
        self.anchor = Anchor(paths, self.log)

    def close(self) -> None:
        self.schema.close()

    def add(self, *outcomes: Outcome) -> None:
        self.anchor.check()
        drafts = [self.log.draft("audit", b"", None, salted(msgspec.json.encode(outcome))) for outcome in outcomes]
        self.log.append(drafts)
        self.anchor.advance()

    def add_attempts(self, *outcomes: Outcome) -> None:
        """Add those within their actor's hourly limit. Nothing trims a log, and an agent may retry for ever."""
        with self._lock:
            if self._recent is None:  # From the log, so that a restart forgives nothing.
                self._recent = self._clocks_by_actor()
            now, kept = next_clock(0), []
            for outcome in outcomes:
                clocks = self._recent.setdefault(outcome.actor, deque(maxlen=ATTEMPTS_AN_HOUR))
                if _count_recent(clocks, now) < ATTEMPTS_AN_HOUR:
                    clocks.append(now)
                    kept.append(replace(outcome, is_at_limit=_count_recent(clocks, now) == ATTEMPTS_AN_HOUR))
            if kept:
                self.add(*kept)

    def checked(self, is_quick: bool = True) -> list[tuple[int, Outcome]]:
        """Every outcome with its clock, oldest first."""
        check_guards(self.schema)
        self.anchor.check()
        with self.schema.snapshot():
            return [
                (header.clock, msgspec.json.decode(self.log.open_payload(entry), type=Outcome))
                for entry, header in checked_entries(self.log, self.log.keys.engine_keys, is_quick)
            ]

    def _clocks_by_actor(self) -> dict[str, deque[int]]:
        clocks: dict[str, deque[int]] = {}
        for entry in reversed(self.log.history(b"", _ENTRIES_RECALLED)):
            actor = msgspec.json.decode(self.log.open_payload(entry), type=Outcome).actor
            clocks.setdefault(actor, deque(maxlen=ATTEMPTS_AN_HOUR)).append(entry.action.claimed.clock)
        return clocks


def _count_recent(clocks: Iterable[int], now: int) -> int:
    return sum(now - clock < _HOUR for clock in clocks)
