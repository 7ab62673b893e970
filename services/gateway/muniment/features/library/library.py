"""A set of documents with their keyword index. It does no I/O, and knows nothing of vaults."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import count
from typing import NamedTuple

from immutables import Map

from muniment.features.library.documents import Corpus, Document, SideRole
from muniment.graph.keywords.index import Address, Entry, KeywordIndex, KeywordView, Within
from muniment.graph.keywords.languages import DEFAULT_LANGUAGE
from muniment.graph.keywords.terms import fold

Admits = Callable[[Document], bool]
SideRoles = Collection[SideRole | None]


class PassageRef(NamedTuple):
    """One passage of one document."""

    document: Document
    position: int


class Documents(NamedTuple):
    """Never changed once made, so that a search can hold it while the library moves on."""

    by_id: Map[int, Document]
    by_number: Map[int, Document]
    """Each version of a document has a number of its own in the keyword index."""
    languages: list[str]


class Library:
    """One thread at a time may update it. Any number may search."""

    def __init__(self) -> None:
        self._index = KeywordIndex()
        self._numbers: Map[int, int] = Map()
        self._languages: Counter[str] = Counter()
        self._next_number = count()
        self._state = Documents(Map(), Map(), [DEFAULT_LANGUAGE]), self._index.snapshot()

    @property
    def documents(self) -> Map[int, Document]:
        return self._state[0].by_id

    def update(self, documents: Iterable[Document], removed: Iterable[int] = ()) -> None:
        """Add or replace documents and remove others, as one change."""
        by_id, by_number = self._state[0].by_id.mutate(), self._state[0].by_number.mutate()
        numbers, languages = self._numbers.mutate(), self._languages.copy()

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
                self._index.add(number, _section(document.corpus, document.side_role), _entries(document))
        contents = Documents(
            by_id.finish(), by_number.finish(), [name for name, _ in (+languages).most_common()] or [DEFAULT_LANGUAGE]
        )
        self._numbers, self._languages, self._state = numbers.finish(), languages, (contents, self._index.snapshot())

    def view(
        self, corpora: Collection[Corpus], admits: Admits | None = None, side_roles: SideRoles = (None, *SideRole)
    ) -> "View":
        """Among `side_roles`, None stands for the documents that have no side role."""
        contents, snapshot = self._state
        sections = [_section(corpus, side_role) for corpus in corpora for side_role in side_roles]
        if admits is None:
            return View(contents, snapshot.within(Within(sections)), corpora, side_roles, None)
        included = (
            (n, each)
            for n, each in contents.by_number.items()
            if each.corpus in corpora and each.side_role in side_roles
        )
        admitted = {number: each.id for number, each in included if admits(each)}
        keywords = snapshot.within(Within(sections, list(admitted)))
        return View(contents, keywords, corpora, side_roles, set(admitted.values()))


class View(NamedTuple):
    """The part of a library that one search may see."""

    contents: Documents
    keywords: KeywordView
    corpora: Collection[Corpus]
    side_roles: SideRoles
    admitted: set[int] | None
    """The ids of the documents, or None for all in the corpora."""

    def narrowed(self, corpora: Collection[Corpus], side_roles: SideRoles) -> "View":
        """The part of this view that lies on some of its corpora."""
        keywords = self.keywords.narrowed(
            [_section(corpus, side_role) for corpus in corpora for side_role in side_roles]
        )
        return self._replace(keywords=keywords, corpora=corpora, side_roles=side_roles)

    def ids(self) -> Collection[int] | None:
        """Of its documents. None if those are all in its corpora."""
        return (
            self.admitted if len(self.side_roles) > len(SideRole) else list(filter(self.document, self.contents.by_id))
        )

    def document(self, id: int) -> Document | None:
        document = self.contents.by_id.get(id)
        is_included = document and document.corpus in self.corpora and document.side_role in self.side_roles
        return document if is_included and (self.admitted is None or id in self.admitted) else None

    def refs(self, scores: dict[Address, float]) -> dict[PassageRef, float]:
        return {
            PassageRef(self.contents.by_number[file], position): score for (file, position), score in scores.items()
        }


def _section(corpus: Corpus, side_role: SideRole | None) -> str:
    return f"{corpus}/{side_role}"


def _entries(document: Document) -> Iterable[Entry]:
    for position, passage in enumerate(document.passages):
        names = " ".join(fold(symbol.name) for symbol in document.definitions.get(position, ()) if symbol.name)
        yield Entry(document.terms(passage), names)
