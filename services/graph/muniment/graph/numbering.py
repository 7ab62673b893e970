"""Small numbers for keyed ids, so that arrays can be indexed by them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
NO_NUMBERS: Numbers = np.zeros(0, np.int64)


class Numbering(NamedTuple):
    """An id keeps its number, and new ones go at the end."""

    ids: Numbers = NO_NUMBERS
    """By number."""
    ordered_ids: Numbers = NO_NUMBERS
    ordered_numbers: Numbers = NO_NUMBERS

    def numbers(self, ids: Numbers) -> Numbers:
        """It leaves out the ids that have none."""
        positions = positions_in(self.ordered_ids, ids)
        return self.ordered_numbers[positions[positions >= 0]]

    def including(self, ids: Numbers) -> tuple["Numbering", Numbers]:
        """A numbering that has these ids too, and their numbers in it."""
        distinct, places = np.unique(ids, return_inverse=True)
        new = distinct[positions_in(self.ordered_ids, distinct) < 0]
        gaps = np.searchsorted(self.ordered_ids, new)
        grown = Numbering(
            np.concatenate([self.ids, new]),
            np.insert(self.ordered_ids, gaps, new),
            np.insert(self.ordered_numbers, gaps, np.arange(len(new)) + len(self.ids)),
        )
        return grown, grown.numbers(distinct)[places]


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
