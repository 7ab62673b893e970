"""The bare names of all symbols, to be searched by a part or by likeness. A name is no object until it is found.

Names are compared in their folded form: without case, accents or underscores.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.views import incremental_view
from muniment.graph.keywords.terms import fold
from muniment.graph.numbering import Numbers, distinct

MOST_FOUND = 10_000
"""Of more names than this, only the shortest are given."""
_MIN_SIMILARITY = 75
_RECENT_FILES = 300
_NEWLINE = ord("\n")

_Folded = NDArray[np.bytes_]


class _Names:
    """Those of some files. The folded ones of each length lie in an array of their own."""

    def __init__(self, of_files: Mapping[int, bytes]) -> None:
        self._text = b"".join(of_files.values())
        self._starts = _line_starts(self._text).astype(np.uint32)
        self._files = np.array(list(of_files), np.int64)
        self._file_ends = np.cumsum([len(names) for names in of_files.values()], dtype=np.int64)
        folded = b"".join(map(_fold_lines, of_files.values()))
        starts = _line_starts(folded)
        lengths = np.diff(starts) - 1
        self.by_length: dict[int, tuple[_Folded, NDArray[np.int32]]] = {}
        """With each name's line in the text."""
        for length in distinct(lengths[lengths > 0]).tolist():
            lines = np.flatnonzero(lengths == length).astype(np.int32)
            letters = sliding_window_view(np.frombuffer(folded, np.uint8), length)[starts[lines]]
            self.by_length[length] = letters.view(f"S{length}")[:, 0], lines

    def at(self, lines: NDArray[np.int32], outdated: Collection[int]) -> Iterator[str | None]:
        """None for a name in one of these files."""
        starts, ends = self._starts[lines], self._starts[lines + 1] - 1
        files = self._files[self._file_ends.searchsorted(starts, "right")]
        for file, start, end in zip(files.tolist(), starts.tolist(), ends.tolist(), strict=True):
            yield None if file in outdated else self._text[start:end].decode()


class Spellings(NamedTuple):
    """The names as they were loaded, and apart from them those of the files that have changed since."""

    loaded: _Names
    recent: _Names
    changed: Mapping[int, bytes]

    def near(self, name: str) -> list[str]:
        """The most alike come first."""
        from rapidfuzz import fuzz, process  # It is slow to load, and only a miss needs it.

        folded, scored = _fold(name), set[tuple[float, str]]()
        size = len(folded.encode())
        for length, names, lines, spell in self._arrays():
            if size * 3 // 5 <= length <= size * 5 // 3:  # Names of very different lengths cannot be similar enough.
                choices = list(map(bytes.decode, names.tolist()))
                matches = process.extract(folded, choices, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY, limit=None)
                spelled = spell(lines[[position for _, _, position in matches]])
                scored.update((-score, each) for (_, score, _), each in zip(matches, spelled, strict=True) if each)
        return [name for _, name in sorted(scored)]

    def containing(self, words: Sequence[str]) -> list[str]:
        """The names in which all of these folded words occur, in order."""
        return self._found(lambda names: _containing(names, words))

    def holding(self, words: Sequence[str]) -> list[str]:
        """The same, and the names that could be made of some of the words."""
        size, encoded = len("".join(words).encode()), sorted({word.encode() for word in words})
        is_made_of_some = re.compile(b"(?:%b){1,4}" % b"|".join(map(re.escape, encoded))).fullmatch

        def positions(names: _Folded) -> Numbers:
            begun = (np.flatnonzero(np.strings.startswith(names, word)) for word in encoded if names.itemsize < size)
            made = [at for at in chain(*begun) if is_made_of_some(names[at])]
            return np.append(_containing(names, words), np.array(made, np.int64))

        return self._found(positions)

    def _found(self, positions: Callable[[_Folded], Numbers]) -> list[str]:
        found, shorter = set[str | None](), 0
        for length, names, lines, spell in self._arrays():
            if len(found) > MOST_FOUND and length > shorter:
                break
            found.update(spell(lines[positions(names)]))
            shorter = length
        return sorted(filter(None, found))

    def _arrays(self) -> Iterator[tuple[int, _Folded, NDArray[np.int32], Callable[..., Iterator[str | None]]]]:
        """The shortest first, each with a function from its lines to their names."""
        for length in sorted({*self.loaded.by_length, *self.recent.by_length}):
            for part, outdated in (self.loaded, self.changed), (self.recent, ()):
                if length in part.by_length:
                    yield length, *part.by_length[length], partial(part.at, outdated=outdated)


@incremental_view
def spellings(snapshot: Snapshot, changes: Changes, previous: Spellings | None) -> Spellings:
    symbols = snapshot.store.symbols
    if previous is None or len(previous.changed) + len(changes.files) > _RECENT_FILES:
        files = [file.id for file in snapshot.files() if file.version.symbol_count]
        return Spellings(_Names(symbols.names(files)), _Names({}), {})
    present = [id for id, file in changes.files.items() if file]
    changed = {**previous.changed, **dict.fromkeys(changes.files, b""), **symbols.names(present)}
    return Spellings(previous.loaded, _Names(changed), changed)


def _containing(names: _Folded, words: Sequence[str]) -> Numbers:
    longest, *others = sorted((word.encode() for word in words), key=len, reverse=True)
    positions = np.flatnonzero(np.strings.find(names, longest) >= 0)
    for word in others:
        positions = positions[np.strings.find(names[positions], word) >= 0]
    return positions


def _line_starts(text: bytes) -> Numbers:
    """And then the text's end."""
    return np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == _NEWLINE) + 1)


def _fold(name: str) -> str:
    return fold(name.replace("_", ""))


def _fold_lines(names: bytes) -> bytes:
    if names.isascii():
        return names.translate(None, b"_").lower()
    return "\n".join(map(_fold, names.decode().split("\n"))).encode()
