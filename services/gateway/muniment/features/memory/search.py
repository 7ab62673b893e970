"""Keyword search over the current facts. Nothing else is ever indexed, so no filter can be forgotten."""

from collections.abc import Iterable

import tantivy
from tantivy import Occur, Query

from muniment.features.memory.events import HIDDEN
from muniment.features.memory.state import Changes
from muniment.features.memory.topics import Fact
from muniment.features.memory.wording import clipped
from muniment.graph.keywords.languages import DEFAULT_LANGUAGE
from muniment.graph.keywords.terms import analyzer, words

_WRITER_BYTES = 15_000_000
_SNIPPET_CHARACTERS = 240
_BEFORE_MATCH = 60


class FactIndex:
    """Changes wait until the next search, so that a write never pays for indexing."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        fields = tantivy.SchemaBuilder()
        fields.add_integer_field("seq", indexed=True, fast=True)
        fields.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
        fields.add_text_field("type", tokenizer_name="raw", index_option="basic")
        fields.add_text_field("subject", tokenizer_name="raw", index_option="basic")
        self._schema = fields.build()
        self._index = tantivy.Index(self._schema)
        self._index.config_reader("manual")
        self._writer = self._index.writer(_WRITER_BYTES, 1)
        self._waiting = [Changes([], list(facts))]

    def note(self, changes: Changes) -> None:
        if changes.removed or changes.added:
            self._waiting.append(changes)

    def search(self, text: str, limit: int, needs_every_word: bool, **filters: str) -> list[tuple[int, float]]:
        """The numbers of the best facts, with their BM25 scores. A filter is a `type` or a `subject`."""
        self._catch_up()
        occur = Occur.Must if needs_every_word else Occur.Should
        terms = [(occur, Query.term_query(self._schema, "text", term, "freq")) for term in set(terms_of(text))]
        clauses = [(Occur.Must, Query.boolean_query(terms))]
        for field, value in filters.items():
            if value:
                exact = Query.term_query(self._schema, field, value, "basic")
                clauses.append((Occur.Must, Query.const_score_query(exact, 0)))
        searcher = self._index.searcher()
        hits = searcher.search(Query.boolean_query(clauses), limit, count=False).hits
        numbers = searcher.fast_field_values("seq", [address for _, address in hits])
        return [(int(seq or 0), score) for seq, (score, _) in zip(numbers, hits, strict=True)]

    def _catch_up(self) -> None:
        if not self._waiting:
            return
        for removed, added in self._waiting:
            for fact in removed:
                self._writer.delete_documents_by_term("seq", fact.record.seq)
            for fact in added:
                self._writer.add_document(_document(fact))
        self._writer.commit()
        self._index.reload()
        self._waiting = []


def terms_of(text: str) -> list[str]:
    return analyzer(DEFAULT_LANGUAGE).terms(text).split()


def snippet(text: str, query: str) -> str:
    """The text as it was written, from shortly before the first word that matches."""
    if len(text) <= _SNIPPET_CHARACTERS:
        return text
    wanted = set(terms_of(query))
    first = next((word for word in words(text) if wanted.intersection(terms_of(word))), "")
    start = max(text.find(first) - _BEFORE_MATCH, 0)
    return ("…" if start else "") + clipped(text[start:], _SNIPPET_CHARACTERS)


def _document(fact: Fact) -> tantivy.Document:
    document = tantivy.Document()
    document.add_integer("seq", fact.record.seq)
    document.add_text("text", " ".join(terms_of(f"{fact.subject} {fact.text.replace(HIDDEN, '')}")))
    document.add_text("subject", fact.subject)
    for event_type in fact.types:
        document.add_text("type", event_type)
    return document
