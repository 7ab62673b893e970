"""A shard of the keyword index, with what it takes to choose among its files without opening any."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import product

import numpy as np

from muniment.engine.snapshot import HiddenFolders
from muniment.features.library.documents import Corpus, Document, SideRole
from muniment.graph.keywords.building import ShardBuilder
from muniment.graph.keywords.index import Mask
from muniment.graph.keywords.languages import FUNCTION_WORDS
from muniment.graph.keywords.shards import Shard
from muniment.shared.links import Place

SECTIONS = {section: number for number, section in enumerate(product(Corpus, (None, *SideRole)))}
LANGUAGES = list(FUNCTION_WORDS)


class Part:
    """It never changes. Its files are in the order of their places, and each has its slot in that order."""

    def __init__(
        self,
        shard: Shard,
        ids: list[int],
        places: list[Place],
        sections: Iterable[tuple[Corpus, SideRole | None]],
        languages: Iterable[str],
        document_at: Callable[[int], Document],
    ) -> None:
        self.shard = shard
        self.places = places
        self.document_at = document_at
        self.ids = np.array(ids, np.int64)
        self.sections = np.fromiter(map(SECTIONS.__getitem__, sections), np.uint8)
        self.languages = np.fromiter(map(LANGUAGES.index, languages), np.uint8)
        self._unhidden: dict[HiddenFolders, Mask] = {}

    def unhidden(self, hidden: HiddenFolders) -> Mask:
        if hidden not in self._unhidden:
            self._unhidden[hidden] = ~np.fromiter(map(hidden.hide, self.places), bool)
        return self._unhidden[hidden]

    def within(self, folders: Iterable[Place]) -> Mask:
        """A file lies within itself too, and an empty path is a whole root."""
        places, mask = self.places, np.zeros(len(self.places), bool)
        for folder in folders:
            source, path = folder
            mask[bisect_left(places, folder) : bisect_right(places, folder)] = True
            # `0` is the character after the slash.
            first, end = ((source, f"{path}/"), (source, f"{path}0")) if path else (folder, (f"{source}\0", ""))
            mask[bisect_left(places, first) : bisect_left(places, end)] = True
        return mask


def held_part(documents: Iterable[Document]) -> Part:
    """For documents that are stored nowhere else, which it keeps."""
    ordered, builder = sorted(documents, key=lambda each: each.place), ShardBuilder()
    for document in ordered:
        add_document(builder, document)
    return Part(
        builder.build(),
        [each.id for each in ordered],
        [each.place for each in ordered],
        ((each.corpus, each.side_role) for each in ordered),
        (each.language for each in ordered),
        ordered.__getitem__,
    )


def add_document(builder: ShardBuilder, document: Document) -> None:
    names = ((symbol.name, position) for position, symbols in document.definitions.items() for symbol in symbols)
    builder.add_file(document.language, document.passages, map(document.labels, document.passages), names)
