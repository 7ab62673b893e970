"""Rank passages by BM25 across shards. Files are known by number: each shard's follow those of the one before."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.graph.keywords.shards import POSITION_BITS, Shard
from muniment.graph.numbering import NO_NUMBERS, Numbers, is_first_of_equals, positions_in
from muniment.shared.links import Place

Forms = tuple[str, ...]
"""A word of the question, as each language in the vault would stem it."""
Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]

_K1 = 1.2
_B = 0.75


class Address(NamedTuple):
    file: int
    position: int


class _Scored(NamedTuple):
    addresses: Numbers
    """Rising."""
    scores: Scores

    def where(self, mask: Mask) -> "_Scored":
        return _Scored(self.addresses[mask], self.scores[mask])


class Lines(NamedTuple):
    """As parallel arrays, in order."""

    files: Numbers
    positions: Numbers
    numbers: Numbers


class Shards(NamedTuple):
    """Several as one index."""

    each: Sequence[Shard]
    first_files: list[int]
    passage_counts: Numbers
    """By file."""
    term_counts: Numbers


class KeywordIndex:
    """The index as one caller sees it, for one question. Only `counted` files have any bearing on a score."""

    def __init__(self, shards: Shards, counted: Mask, place_of: Callable[[int], Place]) -> None:
        self.shards = shards
        self.place_of = place_of
        """Equal scores are ordered by it, so that no answer depends on which shard a file is in."""
        self._counted = counted
        self._passage_count = int(shards.passage_counts @ counted)
        self._average_length = max(int(shards.term_counts @ counted), 1) / max(self._passage_count, 1)
        self._by_term: dict[str, _Scored] = {}

    def scored(self, term: str) -> _Scored:
        if term not in self._by_term:
            self._by_term[term] = self._score(term)
        return self._by_term[term]

    def with_offsets(self) -> Iterable[tuple[Shard, int]]:
        """Each shard, with what to add to its addresses."""
        return zip(self.shards.each, (first << POSITION_BITS for first in self.shards.first_files), strict=True)

    def _score(self, term: str) -> _Scored:
        found = [(hits, offset) for shard, offset in self.with_offsets() if (hits := shard.with_term(term))]
        if not found:
            return _NOTHING
        addresses = np.concatenate([hits.addresses + offset for hits, offset in found])
        counts = np.concatenate([hits.counts for hits, _ in found])
        lengths = np.concatenate([hits.lengths for hits, _ in found])
        is_counted = self._counted[addresses >> POSITION_BITS]
        frequency = np.count_nonzero(is_counted)
        rarity = np.log(1 + (self._passage_count - frequency + 0.5) / (frequency + 0.5))
        saturation = _K1 * (1 - _B) + _K1 * _B / self._average_length * lengths
        return _Scored(addresses, rarity * (_K1 + 1) * counts / (counts + saturation)).where(is_counted)


class KeywordView:
    """The part of an index that a search sees. Its counts leave out the rest."""

    def __init__(self, index: KeywordIndex, files: Mask) -> None:
        self._index = index
        self._files = files
        self._by_word: dict[Forms, _Scored] = {}

    def size(self) -> int:
        return int(self._index.shards.passage_counts @ self._files)

    def frequency(self, word: Forms) -> int:
        return len(self._word(word).addresses)

    def search(self, words: Sequence[Forms], limit: int, weights: Sequence[float] = ()) -> dict[Address, float]:
        """Passages with any of the words, best first. Each word may have a weight."""
        found = list(map(self._word, words))
        if weights:
            found = [_Scored(at, scores * weight) for (at, scores), weight in zip(found, weights, strict=True)]
        return self._best(_merged(found, np.add), limit)

    def with_all(self, words: Sequence[Forms], limit: int) -> dict[Address, float]:
        found = list(map(self._word, words))
        rarest = min(found, key=lambda each: len(each.addresses), default=_NOTHING).addresses
        scores = _scores_at(rarest, found)
        return self._best(_Scored(rarest, scores.sum(axis=0)).where(scores.min(axis=0, initial=1) > 0), limit)

    def scores(self, word: Forms, limit: int) -> NDArray[np.float64]:
        """A row for each of the best passages with one word: its file, its position and its score. In no order."""
        addresses, scores = self._cut(self._word(word), limit)
        return np.column_stack([*np.divmod(addresses, 1 << POSITION_BITS), scores])

    def definitions(self, names: Iterable[str], words: Sequence[Forms], limit: int) -> dict[Address, float]:
        """Passages that define any of the names, scored by the words."""
        found = (shard.defining(name) + offset for name in names for shard, offset in self._index.with_offsets())
        addresses = np.unique(np.concatenate([NO_NUMBERS, *found]))
        addresses = addresses[self._files[addresses >> POSITION_BITS]]
        return self._best(_Scored(addresses, _scores_at(addresses, list(map(self._word, words))).sum(axis=0)), limit)

    def files_with_all(self, words: Sequence[Forms]) -> Numbers:
        found = np.flatnonzero(self._files)
        for word in words:
            found = found[positions_in(self._word(word).addresses >> POSITION_BITS, found) >= 0]
        return found

    def holding(self, passages: Sequence[Address], words: Sequence[Forms]) -> Mask:
        """A row for each word, and a column for each passage."""
        addresses = np.array([file << POSITION_BITS | position for file, position in passages], np.int64)
        return _scores_at(addresses, list(map(self._word, words))) > 0

    def lines_with(self, phrases: Collection[Sequence[str]]) -> Lines:
        """Those that have every word of any of the phrases, exactly as it is written. A line may come twice."""
        addresses, numbers = [NO_NUMBERS], [NO_NUMBERS]
        for shard, offset in self._index.with_offsets():
            own, lines = shard.lines_with(phrases)
            addresses.append(own + offset)
            numbers.append(lines)
        files, positions = np.divmod(np.concatenate(addresses), 1 << POSITION_BITS)
        is_seen = self._files[files]
        return Lines(files[is_seen], positions[is_seen], np.concatenate(numbers)[is_seen])

    def _word(self, forms: Forms) -> _Scored:
        if forms not in self._by_word:
            found = _merged(list(map(self._index.scored, forms)), np.maximum)
            self._by_word[forms] = found.where(self._files[found.addresses >> POSITION_BITS])
        return self._by_word[forms]

    def _best(self, found: _Scored, limit: int) -> dict[Address, float]:
        addresses, scores = self._cut(found, limit)
        hits = zip(self._in_order(addresses).tolist(), (-scores).tolist(), addresses.tolist(), strict=True)
        ranked = sorted((score, rank, address) for rank, score, address in hits)
        return {Address(*divmod(address, 1 << POSITION_BITS)): -score for score, _, address in ranked}

    def _cut(self, found: _Scored, limit: int) -> _Scored:
        if len(found.scores) <= limit:
            return found
        least = np.partition(found.scores, -limit)[-limit]
        is_kept, tied = found.scores > least, np.flatnonzero(found.scores == least)
        if len(tied) > (room := limit - np.count_nonzero(is_kept)):
            tied = tied[np.argsort(self._in_order(found.addresses[tied]), kind="stable")[:room]]
        is_kept[tied] = True
        return found.where(is_kept)

    def _in_order(self, addresses: Numbers) -> Numbers:
        """For each of these rising addresses, the rank of its file's place among theirs."""
        is_first = is_first_of_equals(files := addresses >> POSITION_BITS)
        places = list(map(self._index.place_of, files[is_first].tolist()))
        order = sorted(range(len(places)), key=places.__getitem__)
        ranks: Numbers = np.argsort(order)[is_first.cumsum() - 1]
        return ranks


_NOTHING = _Scored(NO_NUMBERS, np.zeros(0))


def _merged(found: list[_Scored], combine: np.ufunc) -> _Scored:
    if len(found := [each for each in found if len(each.addresses)]) <= 1:
        return found[0] if found else _NOTHING
    addresses, scores = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(addresses, kind="stable")  # This kind merges what is already in order.
    firsts = np.flatnonzero(is_first_of_equals(addresses := addresses[order]))
    return _Scored(addresses[firsts], combine.reduceat(scores[order], firsts))


def _scores_at(addresses: Numbers, found: list[_Scored]) -> Scores:
    """A row for each of `found`, with 0 where it lacks an address."""
    rows = [np.append(each.scores, 0)[positions_in(each.addresses, addresses)] for each in found]
    return np.array(rows).reshape(len(found), len(addresses))
