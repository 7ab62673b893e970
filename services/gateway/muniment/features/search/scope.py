"""What one question is asked of: the documents that its caller may see and that pass its filters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from muniment.features.library.documents import UNFILED, Corpus, Document
from muniment.features.library.filters import Filter, near_values
from muniment.features.library.loading import OpenLibrary
from muniment.features.library.periods import Span
from muniment.features.library.views import Narrowing, View
from muniment.features.search.dates import Dates
from muniment.graph.keywords.index import Forms


@dataclass(frozen=True)
class Scope:
    library: OpenLibrary
    corpora: Sequence[Corpus]
    filters: Sequence[Filter]
    dates: Dates
    span: Span | None
    is_from_question: bool = False
    """Such a span may not be about when things were written, so it keeps code, which has no date."""
    searched_beside: Sequence[Corpus] = ()
    """What the other half of a joint answer searches."""

    @cached_property
    def narrowings(self) -> list[Narrowing]:
        """Empty if every document is admitted."""
        in_span = Narrowing(admits_note=self.is_in_span, has_only_notes=not self.is_from_question)
        return [each.narrowing for each in self.filters] + [in_span] * bool(self.span)

    @cached_property
    def view(self) -> View:
        return self.library.view(self.corpora, self.narrowings)

    @cached_property
    def documents(self) -> list[Document]:
        return self.view.documents()

    def is_mentioned_beside(self, word: Forms) -> bool:
        beside = self.searched_beside
        return bool(beside and self.library.view(beside, self.narrowings).keywords.frequency(word))

    def is_in_span(self, document: Document) -> bool:
        if self.span is None or (self.is_from_question and document.corpus not in (Corpus.NOTES, *UNFILED)):
            return True
        return self.span.holds(self.dates.of(document))

    def doubt_about(self, document: Document) -> str:
        """A note that was committed in 2026 may well be about 2025."""
        if self.is_from_question and document.corpus not in UNFILED and not document.stated_date:
            return "The first passage's file states no date, so it may speak of another time."
        return ""

    def why_empty(self) -> list[str]:
        gaps = ["No indexed file passes the filters.", *near_values(self.filters, self.library.view(self.corpora))]
        days = sorted(filter(None, map(self.dates.of, self._notes_of_any_date))) if self.span else []
        return gaps + ([f"Without the span, the notes are dated {Span(days[0], days[-1])}."] if days else [])

    def span_gaps(self) -> list[str]:
        if not self.span:
            return []
        undated = sum(not self.dates.of(each) for each in self._notes_of_any_date)
        left_out = f" Notes with no date were left out: {undated:,}." if undated else ""
        return [f"Only notes dated {self.span} were searched.{left_out}"]

    @cached_property
    def _notes_of_any_date(self) -> list[Document]:
        return self.library.view([Corpus.NOTES], [each.narrowing for each in self.filters]).documents()
