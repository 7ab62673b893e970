"""The keyword index of some files, which never changes once it is built. Files are known by their numbers in it."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from muniment.graph.keywords.postings import Postings
from muniment.graph.numbering import NO_NUMBERS, Numbers, positions_in, ranges

POSITION_BITS = 24
"""An address is a file's number, shifted by this, plus the position of one of its passages."""
COUNT_BITS = 8


class Shard(Struct, array_like=True, dict=True):
    """Passages are numbered through all its files, and their lines through all its passages, as rows."""

    terms: Postings
    """To a passage's number, shifted by `COUNT_BITS`, plus how often it has the term."""
    names: Postings
    """The folded names of symbols, to the passages that define them."""
    words: Postings
    """Words exactly as they are written, to rows."""
    file_table: bytes
    """For each file, its count of passages and its count of terms."""
    passage_table: bytes
    """For each passage, its rounded count of terms, its first row and its first line."""

    @property
    def passage_counts(self) -> Numbers:
        return _columns(self.file_table, 2)[0]

    @property
    def term_counts(self) -> Numbers:
        return _columns(self.file_table, 2)[1]

    def with_term(self, term: str) -> "TermHits | None":
        if not len(found := self.terms.of(term)):
            return None
        passages = found >> COUNT_BITS
        return TermHits(self._addresses[passages], found & (1 << COUNT_BITS) - 1, self._passages[0][passages])

    def defining(self, name: str) -> Numbers:
        """Addresses."""
        return self._addresses[self.names.of(name)]

    def lines_with(self, phrases: Iterable[Sequence[str]]) -> tuple[Numbers, Numbers]:
        """The lines with every word of any phrase: the address of each one's passage, and its number in its file."""
        if not (found := [rows for phrase in phrases if len(rows := self._rows_with(phrase))]):
            return NO_NUMBERS, NO_NUMBERS
        rows = reduce(np.union1d, found)
        _, first_rows, first_lines = self._passages
        passages = np.searchsorted(first_rows, rows.astype(first_rows.dtype), "right") - 1
        return self._addresses[passages], rows - first_rows[passages] + first_lines[passages]

    def _rows_with(self, words: Sequence[str]) -> Numbers:
        first, *others = sorted(words, key=len, reverse=True)  # The longest is likely the rarest.
        rows = self.words.of(first)
        for word in others:
            if len(rows):
                rows = rows[positions_in(self.words.of(word), rows) >= 0]
        return rows

    @cached_property
    def _passages(self) -> list[Numbers]:
        return _columns(self.passage_table, 3)

    @cached_property
    def _addresses(self) -> Numbers:
        counts = self.passage_counts
        return ranges(np.arange(len(counts)) << POSITION_BITS, counts)


class TermHits(NamedTuple):
    """The passages that have a term, as parallel arrays."""

    addresses: Numbers
    counts: Numbers
    lengths: Numbers


def table(*columns: Numbers | list[int]) -> bytes:
    return np.array(columns, "<i4").tobytes()


def _columns(table: bytes, count: int) -> list[Numbers]:
    return list(np.frombuffer(table, "<i4").reshape(count, len(table) // 4 // count))
