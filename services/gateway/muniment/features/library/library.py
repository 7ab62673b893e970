"""A set of documents with their keyword index, as it changes. It does no I/O, and knows nothing of vaults."""

from collections.abc import Collection, Iterable
from itertools import accumulate, compress

import numpy as np

from muniment.engine.snapshot import HiddenFolders
from muniment.features.library.documents import Corpus, Document
from muniment.features.library.parts import Part, held_part
from muniment.features.library.views import Admits, Contents, Layout, Open, View
from muniment.graph.keywords.index import Mask

_FULL_TERMS = 500_000
"""A part with more terms than this is not worth joining to others."""
_MOST_SMALL_PARTS = 4


class Library:
    """One thread at a time may change it. Any number may search."""

    def __init__(self, open: Open = lambda _: None) -> None:
        self._open = open
        self._layout = Layout()

    @property
    def parts(self) -> Collection[Part]:
        return self._layout.live.keys()

    def contents(self, hidden: HiddenFolders = HiddenFolders(), sees: Admits | None = None) -> Contents:  # noqa: B008
        """For one question of one caller. `sees` is asked of every document."""
        return Contents(self._layout, self._open, hidden, sees)

    def view(self, corpora: Collection[Corpus]) -> View:
        return self.contents().view(corpora)

    def change(self, added: Iterable[tuple[Part, Mask]] = (), removed: Iterable[int] = ()) -> None:
        """Add these files of these parts, in place of any that have the same ids, and remove others."""
        live, slots, emptied = dict(self._layout.live), self._layout.slots.mutate(), dict[Part, list[int]]()

        def remove(id: int) -> None:
            if found := slots.pop(id, None):
                emptied.setdefault(found[0], []).append(found[1])

        for id in removed:
            remove(id)
        for part, is_live in added:
            live[part] = is_live
            for slot, id in compress(enumerate(part.ids.tolist()), is_live.tolist()):
                remove(id)
                slots[id] = part, slot
        for part, gone in emptied.items():
            live[part] = live[part].copy()
            live[part][gone] = False
        self._layout = Layout({part: mask for part, mask in live.items() if mask.any()}, slots.finish())

    def update(self, documents: Iterable[Document], removed: Iterable[int] = ()) -> None:
        """Add or replace documents that the library itself is to keep, and remove others."""
        self._add_held(documents, removed)
        if scattered := self.scattered():
            self._add_held(filter(None, map(self.contents().document, scattered)))

    def scattered(self) -> list[int]:
        """The ids of the files that are better indexed again, as one part.

        Those are the files of parts that are mostly outdated, and of small ones once there are many. A small part is
        taken only if the smaller ones together match its size, so a file is indexed again ever more rarely.
        """
        live = self._layout.live
        sizes = {part: int(part.shard.term_counts @ mask) for part, mask in live.items()}
        chosen = {part for part, size in sizes.items() if 2 * size < part.shard.term_counts.sum()}
        small = sorted((part for part in live if sizes[part] < _FULL_TERMS), key=sizes.__getitem__)
        if len(small) > _MOST_SMALL_PARTS:
            totals = enumerate(accumulate(map(sizes.__getitem__, small)))
            ends = (at + 1 for at, total in totals if at and total >= 2 * sizes[small[at]])
            chosen.update(small[: max(ends, default=0)])
        return [id for part in chosen for id in part.ids[live[part]].tolist()]

    def _add_held(self, documents: Iterable[Document], removed: Iterable[int] = ()) -> None:
        part = held_part(documents)
        self.change([(part, np.ones(len(part.ids), bool))], removed)
