"""Build a shard from passages.

Text is cut into runs of what words are made of, and each run is replaced by its number. Only the distinct runs are
analyzed in Python, and all the rest is done on arrays.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.graph.keywords.postings import NUMBER_BITS, Postings, pack, sort_terms
from muniment.graph.keywords.shards import COUNT_BITS, Shard, table
from muniment.graph.keywords.terms import EXACT_WORD, LINE_BREAK, analyzer, runs_and_breaks
from muniment.graph.numbering import NO_NUMBERS, Numbers, is_first_of_equals, ranges

_EXACT_WORD_OR_BREAK = re.compile(f"{EXACT_WORD.pattern}|{LINE_BREAK}")
_EXACT_LENGTHS = 24
_SIGNIFICANT_BITS = 4


class Entry(NamedTuple):
    """One passage."""

    labels: str
    """What else it is found by, such as its path and its headings."""
    text: str
    first_line: int
    names: list[str]
    """Those that it defines, folded."""


class ShardBuilder:
    def __init__(self) -> None:
        self.chars = 0
        self._streams: dict[str, _Stream] = defaultdict(_Stream)
        """By language."""
        self._passage_counts: list[int] = []
        self._first_lines: list[int] = []
        self._row_counts: list[int] = []
        self._names: list[str] = []
        self._name_counts: list[int] = []

    def add_file(self, language: str, entries: Iterable[Entry]) -> None:
        stream, first = self._streams[language], len(self._first_lines)
        for labels, text, first_line, names in entries:
            stream.add(len(self._first_lines), labels, text)
            self._first_lines.append(first_line)
            self._row_counts.append(text.count("\n") + 1)
            self._names += names
            self._name_counts.append(len(names))
            self.chars += len(text)
        self._passage_counts.append(len(self._first_lines) - first)

    def build(self) -> Shard:
        row_counts, passage_counts = np.array(self._row_counts, np.int64), np.array(self._passage_counts, np.int64)
        first_rows = row_counts.cumsum() - row_counts
        terms, lengths = self._terms()
        files = np.arange(len(passage_counts)).repeat(passage_counts)
        term_counts = np.bincount(files, lengths, len(passage_counts)).astype(np.int64)
        return Shard(
            terms,
            self._defined_names(),
            self._exact_words(first_rows),
            table(passage_counts, term_counts),
            table(_rounded(lengths), first_rows, self._first_lines),
        )

    def _terms(self) -> tuple[Postings, Numbers]:
        """With how many each passage has."""
        found = _Pairs()
        for language, stream in self._streams.items():
            of_runs = f" {LINE_BREAK} ".join(map(analyzer(language).terms_of_run, stream.distinct_runs)).split()
            found.add_by_runs(of_runs, stream.runs, stream.passages << COUNT_BITS)
        terms, pairs = found.sorted()
        lengths = np.bincount(pairs.astype(np.uint32) >> COUNT_BITS, minlength=len(self._first_lines))
        firsts = np.flatnonzero(is_first_of_equals(pairs))
        counts = np.minimum(np.diff(firsts, append=len(pairs)), (1 << COUNT_BITS) - 1)
        return pack(terms, pairs[firsts] | counts), lengths

    def _defined_names(self) -> Postings:
        found = _Pairs()
        found.add(self._names, np.arange(len(self._name_counts)).repeat(self._name_counts))
        return found.packed()

    def _exact_words(self, first_rows: Numbers) -> Postings:
        found = _Pairs()
        for stream in self._streams.values():
            of_runs = _EXACT_WORD_OR_BREAK.findall(LINE_BREAK.encode().join([b"", *stream.distinct_runs[1:]]).decode())
            is_text = (lines := stream.lines) >= 0
            found.add_by_runs(of_runs, stream.runs[is_text], (first_rows[stream.passages] + lines)[is_text])
        return found.packed()


class _Stream:
    """The runs of all passages in one language, each by its number. That of a line break is 0."""

    def __init__(self) -> None:
        self._numbers = defaultdict(count(1).__next__, {LINE_BREAK.encode(): 0})
        self._runs = array("i")
        self._passages: list[int] = []
        self._sizes: list[int] = []

    def add(self, passage: int, labels: str, text: str) -> None:
        found = runs_and_breaks(labels.replace("\n", " ") + "\n" + text)
        self._runs.fromlist(list(map(self._numbers.__getitem__, found)))
        self._passages.append(passage)
        self._sizes.append(len(found))

    @property
    def distinct_runs(self) -> list[bytes]:
        return list(self._numbers)

    @property
    def runs(self) -> Numbers:
        return np.asarray(self._runs)

    @property
    def passages(self) -> Numbers:
        """Of each run."""
        return np.array(self._passages, np.int64).repeat(self._sizes)

    @property
    def lines(self) -> Numbers:
        """Of each run, from 0 in its passage. Those of labels have -1."""
        breaks, sizes = np.r_[0, (self.runs == 0).cumsum()], np.array(self._sizes, np.int64)
        lines: Numbers = breaks[1:] - breaks[sizes.cumsum() - sizes].repeat(sizes) - 1
        return lines


class _Pairs:
    """Terms, each with a number that it leads to."""

    def __init__(self) -> None:
        self._ids = defaultdict(count(1).__next__, {LINE_BREAK: 0})
        self._added: list[tuple[Numbers, NDArray[np.integer]]] = []

    def add(self, terms: list[str], numbers: Numbers) -> None:
        self._added.append((self._ids_of(terms), numbers))

    def add_by_runs(self, terms: list[str], runs: Numbers, numbers: Numbers) -> None:
        """`terms` has those of each distinct run in turn, with breaks between. Each of `runs` has one of `numbers`."""
        ids = self._ids_of(terms)
        breaks = np.flatnonzero(ids == 0)
        starts = np.r_[0, breaks + 1]
        counts = (np.r_[breaks, len(ids)] - starts)[runs]
        self._added.append((ids[ranges(starts[runs], counts)], numbers.astype(np.uint32).repeat(counts)))

    def sorted(self) -> tuple[list[str], Numbers]:
        """As `pack` takes them, but with repeats."""
        terms, ranks = sort_terms(list(self._ids))
        ranks <<= NUMBER_BITS
        pairs = np.concatenate([NO_NUMBERS, *(ranks[ids] | numbers for ids, numbers in self._added)])
        pairs.sort()
        return terms, pairs

    def packed(self) -> Postings:
        terms, pairs = self.sorted()
        return pack(terms, pairs[is_first_of_equals(pairs)])

    def _ids_of(self, terms: list[str]) -> Numbers:
        return np.fromiter(map(self._ids.__getitem__, terms), np.int32, len(terms))


def _rounded(lengths: Numbers) -> Numbers:
    """As Lucene's BM25 rounds them. The weights of ranking and verdicts are fitted to such scores."""
    excess = np.maximum(lengths - _EXACT_LENGTHS, 0)
    dropped_bits = np.maximum(np.frexp(excess)[1] - _SIGNIFICANT_BITS, 0)
    rounded: Numbers = lengths - excess + (excess >> dropped_bits << dropped_bits)
    return rounded
