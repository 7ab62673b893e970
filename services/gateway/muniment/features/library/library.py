"""A set of documents with their keyword index. It does no I/O, and knows nothing of vaults."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import count
from typing import NamedTuple

from muniment.features.library.documents import Aside, Document, Shelf
from muniment.graph.keywords.index import Address, Entry, KeywordIndex, KeywordView, Within
from muniment.graph.keywords.languages import DEFAULT_LANGUAGE
from muniment.graph.keywords.terms import fold

Admits = Callable[[Document], bool]
Asides = Collection[Aside | None]


class Spot(NamedTuple):
    """One passage of one document."""

    document: Document
    position: int


class Contents(NamedTuple):
    """Never changed once made, so that a search can hold it while the library moves on."""

    by_id: dict[int, Document]
    by_number: dict[int, Document]
    """Each version of a document has a number of its own in the keyword index."""
    languages: list[str]


class Library:
    """One thread at a time may update it. Any number may search."""

    def __init__(self) -> None:
        self._index = KeywordIndex()
        self._numbers: dict[int, int] = {}
        self._languages: Counter[str] = Counter()
        self._next_number = count()
        self._state = Contents({}, {}, [DEFAULT_LANGUAGE]), self._index.snapshot()

    @property
    def documents(self) -> dict[int, Document]:
        return self._state[0].by_id

    def update(self, documents: Iterable[Document], removed: Iterable[int] = ()) -> None:
        """Add or replace documents and remove others, as one change."""
        by_id, by_number = self._state[0].by_id.copy(), self._state[0].by_number.copy()
        numbers, languages = self._numbers.copy(), self._languages.copy()

        def remove(id: int) -> None:
            if (number := numbers.pop(id, None)) is not None:
                self._index.remove(number)
                del by_number[number]
                languages[by_id.pop(id).language] -= 1

        with self._index.changing():
            for id in removed:
                remove(id)
            for document in documents:
                remove(document.id)
                number = numbers[document.id] = next(self._next_number)
                by_id[document.id] = by_number[number] = document
                languages[document.language] += 1
                self._index.add(number, _section(document.shelf, document.aside), _entries(document))
        contents = Contents(by_id, by_number, [name for name, _ in (+languages).most_common()] or [DEFAULT_LANGUAGE])
        self._numbers, self._languages, self._state = numbers, languages, (contents, self._index.snapshot())

    def view(self, shelves: Collection[Shelf], admits: Admits | None = None, asides: Asides = (None, *Aside)) -> "View":
        """Among `asides`, None stands for the documents that are no aside."""
        contents, snapshot = self._state
        sections = [_section(shelf, aside) for shelf in shelves for aside in asides]
        if admits is None:
            return View(contents, snapshot.within(Within(sections)), shelves, asides, None)
        shelved = (
            (n, each) for n, each in contents.by_number.items() if each.shelf in shelves and each.aside in asides
        )
        admitted = {number: each.id for number, each in shelved if admits(each)}
        keywords = snapshot.within(Within(sections, list(admitted)))
        return View(contents, keywords, shelves, asides, set(admitted.values()))


class View(NamedTuple):
    """The part of a library that one search may see."""

    contents: Contents
    keywords: KeywordView
    shelves: Collection[Shelf]
    asides: Asides
    admitted: set[int] | None
    """The ids of the documents, or None for all on the shelves."""

    def narrowed(self, shelves: Collection[Shelf], asides: Asides) -> "View":
        """The part of this view that lies on some of its shelves."""
        keywords = self.keywords.narrowed([_section(shelf, aside) for shelf in shelves for aside in asides])
        return self._replace(keywords=keywords, shelves=shelves, asides=asides)

    def ids(self) -> Collection[int] | None:
        """Of its documents. None if those are all on its shelves."""
        return self.admitted if len(self.asides) > len(Aside) else list(filter(self.document, self.contents.by_id))

    def document(self, id: int) -> Document | None:
        document = self.contents.by_id.get(id)
        is_shelved = document and document.shelf in self.shelves and document.aside in self.asides
        return document if is_shelved and (self.admitted is None or id in self.admitted) else None

    def spots(self, scores: dict[Address, float]) -> dict[Spot, float]:
        return {Spot(self.contents.by_number[file], position): score for (file, position), score in scores.items()}


def _section(shelf: Shelf, aside: Aside | None) -> str:
    return f"{shelf}/{aside}"


def _entries(document: Document) -> Iterable[Entry]:
    for position, passage in enumerate(document.passages):
        names = " ".join(fold(symbol.name) for symbol in document.definitions.get(position, ()) if symbol.name)
        yield Entry(document.terms(passage), names)
