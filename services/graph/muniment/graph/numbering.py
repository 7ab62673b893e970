"""Small numbers for keyed ids, so that arrays can be indexed by them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
NO_NUMBERS: Numbers = np.zeros(0, np.int64)


class Numbering(NamedTuple):
    """An id keeps its number, and new ones go at the end. The first ids are in order, and need no index."""

    ids: Numbers = NO_NUMBERS
    """By number."""
    later_ids: Numbers = NO_NUMBERS
    """In order."""
    later_numbers: Numbers = NO_NUMBERS

    def numbers(self, ids: Numbers) -> Numbers:
        """It leaves out the ids that have none."""
        numbers = self._find(ids)
        return numbers[numbers >= 0]

    def including(self, ids: Numbers) -> tuple["Numbering", Numbers]:
        """A numbering that has these ids too, and their numbers in it."""
        if not len(self.ids):
            ordered, numbers = numbered(ids)
            return Numbering(ordered), numbers
        numbers = self._find(ids)
        if not len(new := distinct(ids[numbers < 0])):
            return self, numbers
        gaps = np.searchsorted(self.later_ids, new)
        grown = Numbering(
            np.concatenate([self.ids, new]),
            np.insert(self.later_ids, gaps, new),
            np.insert(self.later_numbers, gaps, np.arange(len(new)) + len(self.ids)),
        )
        return grown, grown._find(ids)

    def _find(self, ids: Numbers) -> Numbers:
        numbers = positions_in(self.ids[: len(self.ids) - len(self.later_ids)], ids)
        if len(self.later_ids):
            later = positions_in(self.later_ids, ids)
            numbers[later >= 0] = self.later_numbers[later[later >= 0]]
        return numbers


def numbered(ids: Numbers) -> tuple[Numbers, Numbers]:
    """The distinct ids in order, and where each of the given ones stands among them."""
    order = rough_order(ids.astype(np.int64))
    ordered = ids.take(order)
    if (ordered[1:] < ordered[:-1]).any():  # Two ids differ only in their lowest bits.
        exact = np.argsort(ordered, kind="stable")
        order, ordered = order[exact], ordered[exact]
    is_first, numbers = is_first_of_equals(ordered), np.empty(len(ids), np.int64)
    numbers[order] = is_first.cumsum() - 1
    return ordered[is_first], numbers


def rough_order(keys: Numbers) -> Numbers:
    """A stable `argsort` that ignores the lowest bits, and uses the keys up.

    Those bits take each key's position, since numpy sorts numbers many times as fast as it finds their order.
    """
    positions = (1 << len(keys).bit_length()) - 1
    keys &= ~positions
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    keys &= positions
    return keys


def distinct(numbers: Numbers) -> Numbers:
    """In order. `np.unique` takes several times as long."""
    ordered = np.sort(numbers)
    return ordered[is_first_of_equals(ordered)]


def positions_in(ordered: Numbers, wanted: Numbers) -> Numbers:
    """Where each wanted number stands among the ordered ones, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    positions = np.searchsorted(ordered, wanted) % len(ordered)
    return np.where(ordered[positions] == wanted, positions, -1)


def ranges(starts: Numbers, counts: Numbers) -> Numbers:
    """So many numbers from each start on, one range after another."""
    numbers: Numbers = (starts - counts.cumsum() + counts).repeat(counts)
    numbers += np.arange(len(numbers))
    return numbers


def is_first_of_equals(ordered: Numbers) -> NDArray[np.bool_]:
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return is_first
