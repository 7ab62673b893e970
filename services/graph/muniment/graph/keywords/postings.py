"""A compressed map from terms to rising numbers. It knows nothing of what the numbers stand for.

Terms are sorted and cut into blocks, and a lookup decompresses one block. A block holds, in this order: how many terms
and how many numbers it has; each term's count of numbers; the numbers, each as its difference from the one before it in
its term; and the terms, with a line break on either side of each. Counts and differences take four bytes, and are laid
out as all first bytes, then all second bytes and so on, which compresses far better.
"""

import struct
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from muniment.graph.numbering import NO_NUMBERS, Numbers
from muniment.graph.sealed import compress, decompress

NUMBER_BITS = 32
_BLOCK_NUMBERS = 2048
_NUMBERS_FOR_A_TERM = 8
"""A term takes about as much room in a block as this many numbers."""
_HEADER = struct.Struct("<II")


class Postings(Struct, array_like=True, gc=False):
    first_terms: list[str]
    """Of each block."""
    blocks: list[bytes]

    def of(self, term: str) -> Numbers:
        if (at := bisect_right(self.first_terms, term) - 1) < 0:
            return NO_NUMBERS
        block = decompress(self.blocks[at])
        term_count, number_count = _HEADER.unpack_from(block)
        terms_start = _HEADER.size + 4 * (term_count + number_count)
        if (found := block.find(f"\n{term}\n".encode(errors="replace"), terms_start)) < 0:
            return NO_NUMBERS
        rank = block.count(b"\n", terms_start, found)
        planes = np.ndarray((4, term_count + number_count), np.uint8, block, _HEADER.size)
        counts = _from_planes(planes[:, : rank + 1]).tolist()
        end = term_count + sum(counts)
        return _from_planes(planes[:, end - counts[-1] : end]).cumsum(dtype=np.int64)


def sort_terms(terms: Sequence[str]) -> tuple[list[str], Numbers]:
    """The terms in order, and the rank that each has among them."""
    order = sorted(range(len(terms)), key=terms.__getitem__)
    ranks = np.empty(len(terms), np.int64)
    ranks[order] = np.arange(len(terms))
    return list(map(terms.__getitem__, order)), ranks


def pack(terms: Sequence[str], pairs: Numbers) -> Postings:
    """`terms` are sorted, and so are `pairs`: each is a term's rank, shifted by `NUMBER_BITS`, plus a number."""
    starts = np.searchsorted(pairs, np.arange(len(terms) + 1) << NUMBER_BITS)
    counts, numbers = np.diff(starts), pairs.astype("<u4")
    differences, firsts = np.diff(numbers, prepend=np.uint32(0)), starts[:-1][counts > 0]
    differences[firsts] = numbers[firsts]
    # A common term gets a block of its own, so that looking up a rare one never pays for it.
    weights = starts[1:] + _NUMBERS_FOR_A_TERM * np.arange(len(terms))
    is_first = np.diff(weights // _BLOCK_NUMBERS, prepend=-1) > 0
    is_first[1:] |= counts[:-1] >= _BLOCK_NUMBERS
    cuts, blocks = np.flatnonzero(is_first).tolist(), []
    for first, end in pairwise([*cuts, len(terms)]):
        own = differences[starts[first] : starts[end]]
        planes = np.concatenate([counts[first:end].astype("<u4"), own]).view(np.uint8).reshape(-1, 4).T
        text = "\n".join(["", *terms[first:end], ""]).encode(errors="replace")
        # The compressor's result keeps the room of the worst case until it is copied.
        blocks.append(bytes(memoryview(compress(_HEADER.pack(end - first, len(own)) + planes.tobytes() + text))))
    return Postings([terms[first] for first in cuts], blocks)


def _from_planes(planes: NDArray[np.uint8]) -> NDArray[np.uint32]:
    return np.ascontiguousarray(planes.T).view("<u4")[:, 0]
