"""A BM25 index in memory. It knows passages by number and files by number, and holds only their terms."""

import copy
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import Occur, Query

WRITER_BYTES = 50_000_000
POSITION_BITS = 24
# A word of the question, as each language in the vault would stem it.
Forms = tuple[str, ...]


class Address(NamedTuple):
    file: int
    position: int


class Entry(NamedTuple):
    """The terms of one passage, joined by spaces."""

    text: str
    defines: str = ""


class Within(NamedTuple):
    """The part of the index that a search sees."""

    corpora: Collection[str]
    files: Sequence[int] | None = None
    """If given, only these, which lie in those corpora."""


class KeywordIndex:
    """One thread may write while others search their snapshots."""

    def __init__(self) -> None:
        fields = tantivy.SchemaBuilder()
        fields.add_unsigned_field("address", fast=True)
        fields.add_integer_field("file", indexed=True)
        fields.add_text_field("corpus", tokenizer_name="raw", index_option="basic")
        fields.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
        fields.add_text_field("defines", tokenizer_name="whitespace", index_option="basic")
        self._index = tantivy.Index(fields.build())
        self._index.config_reader("manual")
        self._writer = self._index.writer(WRITER_BYTES, 1)

    def add(self, file: int, corpus: str, entries: Iterable[Entry]) -> None:
        for position, entry in enumerate(entries):
            document = tantivy.Document()
            document.add_unsigned("address", file << POSITION_BITS | position)
            document.add_integer("file", file)
            document.add_text("corpus", str(corpus))
            document.add_text("text", entry.text)
            document.add_text("defines", entry.defines)
            self._writer.add_document(document)

    def remove(self, file: int) -> None:
        self._writer.delete_documents_by_term("file", file)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Additions and removals in this block take effect together, or not at all."""
        try:
            yield
        except BaseException:
            self._writer.rollback()
            raise
        self._writer.commit()
        self._index.reload()

    def snapshot(self) -> "Snapshot":
        return Snapshot(self._index.schema, self._index.searcher())


class Snapshot(NamedTuple):
    schema: tantivy.Schema
    searcher: tantivy.Searcher

    def within(self, within: Within) -> "KeywordView":
        return KeywordView(self.schema, self.searcher, within)


class KeywordView:
    """A snapshot of part of the index. Its counts leave out the rest, so they tell nothing of hidden files."""

    def __init__(self, schema: tantivy.Schema, searcher: tantivy.Searcher, within: Within) -> None:
        self._schema, self._searcher = schema, searcher
        if within.files is None:
            visible = _any_of(self._term("corpus", corpus) for corpus in within.corpora)
        else:
            visible = Query.term_set_query(schema, "file", within.files)
        self._visible = Query.const_score_query(visible, 0)

    def narrowed(self, corpora: Collection[str]) -> "KeywordView":
        view = copy.copy(self)
        view._visible = self._restrict(
            Query.const_score_query(_any_of(self._term("corpus", each) for each in corpora), 0)
        )
        return view

    def size(self) -> int:
        return self._count(self._visible)

    def frequency(self, word: Forms) -> int:
        return self._count(self._restrict(self._word(word)))

    def search(self, words: Sequence[Forms], limit: int, weights: Sequence[float] = ()) -> dict[Address, float]:
        """Passages with any of the words, best first. Each word may have a weight."""
        queries = map(self._word, words)
        return self._best(_any_of(map(Query.boost_query, queries, weights) if weights else queries), limit)

    def with_all(self, words: Sequence[Forms], limit: int) -> dict[Address, float]:
        return self._best(Query.boolean_query([(Occur.Must, self._word(word)) for word in words]), limit)

    def scores(self, word: Forms, limit: int) -> NDArray[np.float64]:
        """A row for each of the best passages with one word: its file, its position and its score."""
        addresses, scores = self._hits(self._word(word), limit)
        return np.column_stack([*np.divmod(np.array(addresses, np.int64), 1 << POSITION_BITS), scores])

    def definitions(self, names: Iterable[str], words: Sequence[Forms], limit: int) -> dict[Address, float]:
        """Passages that define any of the names, scored by the words."""
        defining = Query.const_score_query(_any_of(self._term("defines", name) for name in names), 0)
        clauses = [(Occur.Must, defining), *((Occur.Should, self._word(word)) for word in words)]
        return self._best(Query.boolean_query(clauses), limit)

    def _best(self, query: Query, limit: int) -> dict[Address, float]:
        hits = zip(*self._hits(query, limit), strict=True)
        return {Address(*divmod(address, 1 << POSITION_BITS)): score for address, score in hits}

    def _hits(self, query: Query, limit: int) -> tuple[list[int], list[float]]:
        hits = self._searcher.search(self._restrict(query), limit, count=False).hits
        addresses = self._searcher.fast_field_values("address", [document for _, document in hits])
        return cast(list[int], addresses), [score for score, _ in hits]

    def _count(self, query: Query) -> int:
        return int(self._searcher.search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def _restrict(self, query: Query) -> Query:
        return Query.boolean_query([(Occur.Must, query), (Occur.Must, self._visible)])

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, str(term), "freq" if field == "text" else "basic")

    def _word(self, forms: Forms) -> Query:
        terms = [self._term("text", form) for form in forms]
        return terms[0] if len(terms) == 1 else Query.disjunction_max_query(terms)


def _any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
