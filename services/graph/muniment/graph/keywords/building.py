"""Build a shard from passages.

Text is cut into runs of what words are made of, and each run is replaced by its number. Only the distinct runs are
analyzed in Python, and all the rest is done on arrays.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.graph.keywords.postings import NUMBER_BITS, Postings, pack, sort_terms
from muniment.graph.keywords.shards import COUNT_BITS, Shard, table
from muniment.graph.keywords.terms import EXACT_WORD, LINE_BREAK, analyzer, fold, runs_and_breaks
from muniment.graph.numbering import NO_NUMBERS, Numbers, is_first_of_equals, ranges
from muniment.shared.outline import Passage

_EXACT_WORD_OR_BREAK = re.compile(f"{EXACT_WORD.pattern}|{LINE_BREAK}")
_EXACT_LENGTHS = 24
_SIGNIFICANT_BITS = 4


class ShardBuilder:
    def __init__(self) -> None:
        self.chars = 0
        self._streams: dict[str, _Stream] = defaultdict(_Stream)
        """By language."""
        self._passage_counts: list[int] = []
        self._first_lines: list[int] = []
        self._row_counts: list[int] = []
        self._names: list[str] = []
        self._defining: list[int] = []

    def add_file(
        self, language: str, passages: Sequence[Passage], labels: Iterable[str], names: Iterable[tuple[str, int]]
    ) -> None:
        """`labels` are what else each passage is found by. Each of `names` has the position of its definition."""
        first, texts = len(self._first_lines), [passage.text for passage in passages]
        self._streams[language].add(range(first, first + len(texts)), labels, texts)
        self._passage_counts.append(len(texts))
        self._first_lines += [passage.start for passage in passages]
        self._row_counts += [text.count("\n") + 1 for text in texts]
        self.chars += sum(map(len, texts))
        for name, position in names:
            if position < len(texts):
                for word in fold(name).split():
                    self._names.append(word)
                    self._defining.append(first + position)

    def build(self) -> Shard:
        row_counts, passage_counts = np.array(self._row_counts, np.int64), np.array(self._passage_counts, np.int64)
        first_rows = row_counts.cumsum() - row_counts
        streams = {language: stream.runs(row_counts) for language, stream in self._streams.items()}
        terms, lengths = self._terms(streams)
        files = np.arange(len(passage_counts)).repeat(passage_counts)
        term_counts = np.bincount(files, lengths, len(passage_counts)).astype(np.int64)
        return Shard(
            terms,
            self._defined_names(),
            _exact_words(streams.values(), first_rows),
            table(passage_counts, term_counts),
            table(_rounded(lengths), first_rows, self._first_lines),
        )

    def _terms(self, streams: dict[str, "_Runs"]) -> tuple[Postings, Numbers]:
        """With how many each passage has."""
        found = _Pairs()
        for language, runs in streams.items():
            of_runs = f" {LINE_BREAK} ".join(map(analyzer(language).terms_of_run, runs.distinct)).split()
            found.add_by_runs(of_runs, runs.numbers, runs.passages << COUNT_BITS)
        terms, pairs = found.sorted()
        lengths = np.bincount(pairs.astype(np.uint32) >> COUNT_BITS, minlength=len(self._first_lines))
        firsts = np.flatnonzero(is_first_of_equals(pairs))
        counts = np.minimum(np.diff(firsts, append=len(pairs)), (1 << COUNT_BITS) - 1)
        return pack(terms, pairs[firsts] | counts), lengths

    def _defined_names(self) -> Postings:
        found = _Pairs()
        found.add(self._names, np.array(self._defining, np.int64))
        return found.packed()


def _exact_words(streams: Iterable["_Runs"], first_rows: Numbers) -> Postings:
    found = _Pairs()
    for runs in streams:
        of_runs = _EXACT_WORD_OR_BREAK.findall(LINE_BREAK.encode().join([b"", *runs.distinct[1:]]).decode())
        is_text = runs.lines >= 0
        found.add_by_runs(of_runs, runs.numbers[is_text], (first_rows[runs.passages] + runs.lines)[is_text])
    return found.packed()


class _Runs(NamedTuple):
    distinct: list[bytes]
    """By number. The first is the line break."""
    numbers: Numbers
    """Of each run in turn, as are the other arrays."""
    passages: Numbers
    lines: Numbers
    """From 0 in its passage. A label has -1."""


class _Stream:
    """All passages in one language, each as a line of labels and then its own lines."""

    def __init__(self) -> None:
        self._numbers = defaultdict(count(1).__next__, {LINE_BREAK.encode(): 0})
        self._runs = [NO_NUMBERS]
        self._passages: list[int] = []

    def add(self, passages: range, labels: Iterable[str], texts: list[str]) -> None:
        lines = (label.replace("\n", " ") for label in labels)
        found = runs_and_breaks("\n".join([*chain.from_iterable(zip(lines, texts, strict=True)), ""]))
        self._runs.append(np.fromiter(map(self._numbers.__getitem__, found), np.int64, len(found)))
        self._passages += passages

    def runs(self, row_counts: Numbers) -> _Runs:
        numbers, passages = np.concatenate(self._runs), np.array(self._passages, np.int64)
        words = np.flatnonzero(numbers)
        lines_before = words - np.arange(len(words))
        line_counts = row_counts[passages] + 1
        lines = ranges(np.full(len(passages), -1), line_counts)
        return _Runs(
            list(self._numbers), numbers[words], passages.repeat(line_counts)[lines_before], lines[lines_before]
        )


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
