"""The listings of all files as one sorted array, which takes eight bytes for each lookup that a file answers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping

import numpy as np

from muniment.shared.links import Place

_LOW = (1 << 32) - 1


class SortedDirectory:
    """An entry is a checksum, and below that a number. Each file has a range of numbers, one for each position."""

    def __init__(self, listings: Mapping[Place, bytes]) -> None:
        self._places = sorted(listings)
        self._firsts: list[int] = []
        entries = np.empty(sum(map(len, listings.values())) // 8 - len(listings), np.uint64)
        start = first = 0
        for place in self._places:
            listing = np.frombuffer(listings[place], np.uint64)
            np.add(listing[1:], first, out=entries[start : start + len(listing) - 1])
            self._firsts.append(first)
            start, first = start + len(listing) - 1, first + int(listing[0])
        entries.sort()
        # Most lookups find nothing, and a table of where each run of checksums starts tells that in a few steps.
        self._shift = 32 - min(len(entries).bit_length(), 20)
        bounds = np.arange(1 << 32 - self._shift, dtype=np.uint64) << np.uint64(32 + self._shift)
        self._starts = np.append(np.searchsorted(entries, bounds), len(entries)).data
        self._entries = entries.data

    def find(self, checksum: int) -> Iterator[tuple[Place, int]]:
        entries, run = self._entries, checksum >> self._shift
        end = self._starts[run + 1]
        at = bisect_left(entries, checksum << 32, self._starts[run], end)
        while at < end and entries[at] >> 32 == checksum:
            number = entries[at] & _LOW
            file = bisect_right(self._firsts, number) - 1
            yield self._places[file], number - self._firsts[file]
            at += 1
