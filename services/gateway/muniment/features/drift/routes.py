"""Find the change after which nothing served a route that a note names.

A route's path is put together by the linker, from several files, so history holds no events for it. Instead a worker
links the code again with each likely change undone.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from muniment.features.drift.references import Version
from muniment.ingest.jobs import Question
from muniment.shared.links import Place
from muniment.shared.routes import METHODS, ROUTE, fit, request_path, route_path, split_method

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace

_METHOD = "|".join(METHODS)
_REQUEST = re.compile(
    rf"""(?:\b(?P<method>{_METHOD})[`*]* +[`"']?|`|(?=https?://))(?P<url>(?:https?:/)?/[\w{{:<][^\s`"')\]|]*)""",
)


def requests_in(line: str) -> Iterator[tuple[str, str]]:
    """Each path after a method, in code marks or on a host of one's own, as written and as `GET /lamps/{id}`."""
    for found in _REQUEST.finditer(line):
        if (path := request_path(url := found["url"].rstrip(".,;:*\\"))) and path.words:
            yield url, f"{found['method'] or ''} {path}".lstrip()


def is_served(request: str, routes: Iterable[str]) -> bool:
    """A catch-all does not count, as it answers for any route that has gone."""
    method, url = split_method(request)
    paths = (route_path(path) for its_method, path in map(split_method, routes) if method in ("", its_method or method))
    return any(path.words and (found := fit(route_path(url), path)) and found.is_whole for path in paths)


class FindLostRoutes(Question[dict[str, int]]):
    """Answered with the first change before which each request was served, if there is one."""

    requests: list[str]
    declaring: set[Place]
    changes: list[tuple[int, Version, Version]]
    """Files before and after, each under the number of its change. Newest first."""

    def answer(self, workspace: "Workspace") -> dict[str, int]:
        from muniment.features.drift.sources import Sources

        sources, lost = Sources(workspace), dict[str, int]()
        for number, files in groupby(self.changes, lambda change: change[0]):
            pending = [each for each in self.requests if each not in lost]
            words = {re.escape(word) for each in pending for word in route_path(split_method(each)[1]).words}
            in_path = re.compile(rf"""["'`/^:](?:{"|".join(words)})\b""", re.IGNORECASE)
            undone = [
                old
                for _, old, new in files
                if any(
                    map(
                        in_path.search,
                        [
                            *sources.lines(old) - sources.lines(new),
                            *[f"/{old.target.place.path}"] * (not sources.lines(new)),
                        ],
                    )
                )
            ]
            if pending and undone:
                routes = [each.name for each in sources.entry_points_with(undone, self.declaring) if each.kind == ROUTE]
                lost |= {each: number for each in pending if is_served(each, routes)}
        return lost
