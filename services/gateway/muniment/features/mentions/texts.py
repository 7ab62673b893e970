"""The stretches of the vault's text that may hold a name, whether or not the index reads their files."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple, cast

from muniment.engine.context import Context
from muniment.features.library.documents import Corpus
from muniment.features.library.jobs import in_batches
from muniment.features.library.loading import OpenLibrary, is_worth_loading, open_library
from muniment.features.library.opening import Opener, StoredDocument
from muniment.features.mentions.reading import MAX_BYTES, masked_text
from muniment.features.mentions.spellings import Spellings
from muniment.features.mentions.unread_files import Searchable, searchable_files
from muniment.graph.catalog import File
from muniment.graph.keywords.terms import EXACT_WORD
from muniment.shared.links import Place
from muniment.shared.outline import Passage, Symbol
from muniment.shared.settings import MIB

_NAMES_WORTH_AN_INDEX = 10
_OPENED_CHARS = 2 * MIB
_CORPORA = Corpus.CODE, Corpus.TEXT, Corpus.NOTES


class Text(NamedTuple):
    place: Place
    passages: list[Passage]
    file: File | None = None
    """None if the index does not read it."""
    symbols: Callable[[], list[Symbol]] = list


class Texts:
    def __init__(self, context: Context, name_count: int) -> None:
        self._context = context
        self._name_count = name_count

    @cached_property
    def _library(self) -> OpenLibrary | None:
        context, is_many = self._context, self._name_count > _NAMES_WORTH_AN_INDEX
        return open_library(context.vault, context.snapshot) if is_many or is_worth_loading(context.vault) else None

    @cached_property
    def _opener(self) -> Opener:
        return self._library.opener if self._library else Opener(self._context.store.contents)

    @cached_property
    def _unread(self) -> Searchable:
        return searchable_files(self._context.vault)

    def that_may_hold(self, spellings: Spellings, skipped: Collection[tuple[int, int]]) -> Iterator[Text]:
        """`skipped` are lines, by their files' ids, that need not be given. A file with no other is not opened."""
        phrases = [EXACT_WORD.findall(each.text) for each in spellings.all]
        yield from self._lines_with(self._library, phrases, skipped) if self._library and all(phrases) else self._all()
        for place, file, has_credentials in self._unread.holding(each.text for each in spellings.all):
            if self._context.snapshot.sees(place) and not self._context.snapshot.at(place):
                yield Text(place, [Passage(1, 1, masked_text(file, has_credentials))])

    def notes_that_may_hold(self, names: Collection[str]) -> set[int] | None:
        """Their ids, or None if any note may."""
        phrases = [EXACT_WORD.findall(name) for name in names]
        if not (self._library and self._library.is_complete and all(phrases)):
            return None
        files = self._library.view([Corpus.NOTES]).keywords.lines_with(phrases)[0]
        return set(self._library.contents.layout.ids[files].tolist())

    def limits(self) -> list[str]:
        """Why some mentions may be missing."""
        limits, sees = [], self._context.snapshot.sees
        if (self._library and not self._library.is_complete) or any(map(sees, self._unread.waiting)):
            limits.append("Not all files are loaded yet, so mentions may be missing.")
        if places := sorted(filter(sees, self._unread.unsearched)):
            what = f"{len(places):,} of the text files, such as {places[0].path[-200:]}"
            limits.append(
                f"Mentions were not looked for in {what}: they are unreadable or over {MAX_BYTES // MIB} MiB."
            )
        return limits

    def _lines_with(
        self, library: OpenLibrary, phrases: list[list[str]], skipped: Collection[tuple[int, int]]
    ) -> Iterator[Text]:
        files, positions, numbers = library.view(_CORPORA).keywords.lines_with(phrases)
        ids = library.contents.layout.ids[files]
        found: dict[int, list[tuple[int, int]]] = {}
        for id, position, number in zip(ids.tolist(), positions.tolist(), numbers.tolist(), strict=True):
            if (id, number) not in skipped:
                found.setdefault(id, []).append((position, number))
        indexed = (cast(StoredDocument, library.document(id)).file for id in found if self._context.file(id))
        for file, passages in self._opened(indexed):
            if passages:
                lines = [_line_of(passages[position], number) for position, number in found[file.id]]
                yield Text(file.place, lines, file, partial(self._symbols_of, file))

    def _all(self) -> Iterator[Text]:
        for file, passages in self._opened(self._context.files()):
            yield Text(file.place, passages, file, partial(self._symbols_of, file))

    def _opened(self, files: Iterable[File]) -> Iterator[tuple[File, list[Passage]]]:
        for batch in in_batches(files, _OPENED_CHARS):
            yield from zip(batch, self._opener.passages(batch), strict=True)

    def _symbols_of(self, file: File) -> list[Symbol]:
        return list(chain.from_iterable(self._opener.definitions([file])[0].values()))


def _line_of(passage: Passage, number: int) -> Passage:
    at = number - passage.start
    return Passage(number, number, passage.text.split("\n", at + 1)[at], part=passage.part)
