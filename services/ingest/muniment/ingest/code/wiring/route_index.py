"""Find the routes that fit a request best, without trying them all."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from muniment.shared.routes import Path, fit

MAX_PARTIAL_FITS = 200
_NO_WORD = ""

Route = TypeVar("Route")


class RouteIndex(Generic[Route]):
    def __init__(self, routes: list[tuple[Path, Route]]) -> None:
        counts = Counter(word for path, _ in routes for word in path.words)
        # A request that fits a whole route has all its words, and one that fits only its end has the last.
        self._by_rarest_word: dict[str, list[tuple[Path, Route]]] = {}
        self._by_last_word: dict[str, list[tuple[Path, Route]]] = {}
        for path, route in routes:
            words = path.words or [_NO_WORD]
            self._by_rarest_word.setdefault(min(words, key=counts.__getitem__), []).append((path, route))
            self._by_last_word.setdefault(words[-1], []).append((path, route))

    def best(self, request: Path, is_open: Callable[[Route], bool], *, is_guess: bool) -> tuple[list[Route], bool]:
        """The routes, and whether they fit the whole request.

        A guess is a string that may be no URL at all. It must fit a whole path, and one with a word in it.
        """
        words = dict.fromkeys(request.words if is_guess else [*request.words, _NO_WORD])
        candidates = (each for word in words for each in self._by_rarest_word.get(word, ()))
        if (found := _closest(request, candidates, is_open, is_whole=True)) or is_guess:
            return found, True
        candidates = (each for word in words for each in self._by_last_word.get(word, [])[:MAX_PARTIAL_FITS])
        return _closest(request, candidates, is_open, is_whole=False), False


def _closest(
    request: Path, candidates: Iterable[tuple[Path, Route]], is_open: Callable[[Route], bool], *, is_whole: bool
) -> list[Route]:
    fits = ((fit(request, path), route) for path, route in candidates if is_open(route))
    fitting = [(found, route) for found, route in fits if found and (found.is_whole or not is_whole)]
    best = max((found for found, _ in fitting), default=None)
    return [route for found, route in fitting if found == best]
