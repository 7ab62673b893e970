"""The second names that symbolic links give to files and folders. A file is indexed under its real path only."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from muniment.shared.links import Place

_MOST_HOPS = 8
_PATHS_KEPT = 10_000


class Symlinks:
    def __init__(self, links: Iterable[tuple[Place, Place]] = ()) -> None:
        """Each link is given with the real place of its target."""
        self.links = list(links)
        self._names: defaultdict[Place, list[Place]] = defaultdict(list)
        self._real: dict[str, str] = {}
        self.resolved = lru_cache(_PATHS_KEPT)(self._resolve)
        for link, target in self.links:
            self._names[target].append(link)
            # A module's name is often its path without the suffix.
            stems = posixpath.splitext(link.path)[0], posixpath.splitext(target.path)[0]
            for separator in "/:":
                for old, new in stems, (link.path, target.path):
                    self._real[f"{link.source}{separator}{old}"] = f"{target.source}{separator}{new}"

    def other_names(self, place: Place) -> list[Place]:
        """The paths that lead to a file through one link."""
        if not self.links:
            return []
        return [
            Place(link.source, posixpath.join(link.path, place.path[len(above) :].lstrip("/")).rstrip("/"))
            for above in (*_upwards(place.path), "")
            for link in self._names.get(Place(place.source, above), ())
        ]

    def _resolve(self, path: str) -> str:
        """Follow the links in `source/path` or `source:path`. Any other text stays as it is, as does a loop."""
        given = path
        for _ in range(_MOST_HOPS):
            link = next((above for above in _upwards(path) if self._real.get(above, above) != above), None)
            if link is None:
                return path
            real, rest = self._real[link], path[len(link) :]
            path = (real + rest[1:]).rstrip("/") if real.endswith(("/", ":")) else real + rest
        return given


NO_SYMLINKS = Symlinks()


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
