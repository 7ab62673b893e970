"""Which of several providers of a key a use means."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.wiring.facts import WiredFile
from muniment.shared.links import Place
from muniment.shared.routes import join_paths

if TYPE_CHECKING:
    from muniment.ingest.code.wiring.matches import Match

MAX_RIVALS = 6

T = TypeVar("T")


class Provider(NamedTuple):
    key: str
    """With its prefixes."""
    match: Match
    methods: tuple[str, ...] = ()
    base: str = ""
    """For a route, the prefix of its whole application. It is not in `key`, since tests often do without it."""
    prefix: tuple[str, ...] = ()

    @property
    def full_key(self) -> str:
        return join_paths(self.base, self.key) if self.base else self.key

    @property
    def paths(self) -> tuple[str, ...]:
        """For a route. Tests, and clients whose base URL is not known, leave out the application's prefix."""
        return (self.full_key, self.key) if self.base else (self.key,)


class Choice(NamedTuple):
    providers: Sequence[Provider] = ()
    is_certain: bool = True


def may_serve(provider: WiredFile, user: Place) -> bool:
    """What a test sets up is its own, and what tests share is not there when the program runs."""
    place = provider.place
    return place == user or not is_test_path(place.path) or (is_test_path(user.path) and not provider.holds_tests)


def distance(place: Place, user: Place) -> tuple[bool, int]:
    return place.source != user.source, -posixpath.commonprefix([f"{place.path}/", f"{user.path}/"]).count("/")


def least(ranked: Iterable[tuple[tuple[object, ...], T]]) -> list[T]:
    pairs = list(ranked)
    best = min((rank for rank, _ in pairs), default=None)
    return [item for rank, item in pairs if rank == best]


def nearest(providers: Sequence[Provider], user: Place, *, has_many: bool) -> Choice:
    """Two applications in one vault may provide the same key. The one that the use lies in is meant."""
    serving = [provider for provider in providers if may_serve(provider.match.located.file, user)]
    if has_many or len(serving) < 2:
        return Choice(serving)
    closest = least((distance(provider.match.place, user), provider) for provider in serving)
    places = {provider.match.located for provider in closest}
    # Rivals that lead to the same code leave no doubt.
    is_certain = len(places) < 2 or len({tuple(each.match.targets()) for each in closest[: MAX_RIVALS + 1]}) == 1
    return Choice(closest[:MAX_RIVALS], is_certain)
