"""The lines that still hold a removed or renamed name, and that no edge explains."""

from collections.abc import Collection, Iterator
from itertools import zip_longest

from muniment.engine.context import Context
from muniment.features.mentions.mentions import Hit, MentionSearch
from muniment.features.mentions.ranking import Setting
from muniment.features.mentions.results import Mention
from muniment.shared.history import Change


class LostNames:
    def __init__(self, context: Context, changes: list[Change], listed: Collection[tuple[str, str, int]]) -> None:
        """`listed` are the roots, paths and lines that the review names already."""
        lost = dict(_lost_names(changes))
        self._search = MentionSearch(context, len(lost))

        def is_new(hit: Hit) -> bool:
            place = hit.text.place
            return (context.snapshot.source_id(place), place.path, hit.occurrence.line) not in listed

        found = [[(hit, id) for hit in filter(is_new, self._search.of(name))] for name, id in lost.items()]
        # The names take turns, so that a common word does not bury the others.
        in_turns = (each for turn in zip_longest(*found) for each in turn if each)
        self._hits: list[tuple[Hit, str]] = sorted(in_turns, key=lambda each: each[0].setting is Setting.PROSE)
        self.limits = self._search.limits() if lost else []

    def __len__(self) -> int:
        return len(self._hits)

    def first(self, count: int) -> list[Mention]:
        return [self._search.describe(*each) for each in self._hits[:count]]


def _lost_names(changes: list[Change]) -> Iterator[tuple[str, str]]:
    """Each with the id that it had. A moved symbol counts, since a dotted path to it has changed."""
    for old, new in ((change.old, change.new) for change in changes):
        if old and (new is None or (new.place, new.qualified_name) != (old.place, old.qualified_name)):
            name = old.name if old.key else old.place.path.rpartition("/")[2]
            yield name, old.uri
