"""The stretches of the vault's text that may hold a name, whether or not the index reads their files."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import kept, memo, shared
from muniment.features.library.documents import Corpus, Document
from muniment.features.library.loading import OpenLibrary, open_library
from muniment.features.mentions.spellings import Spelling, Spellings
from muniment.features.mentions.unread_files import MAX_BYTES, UnreadFiles, read_text
from muniment.graph.catalog import File
from muniment.graph.keywords.terms import LONGEST_WORD, analyzer, parts, words
from muniment.shared.batches import batched
from muniment.shared.links import Place
from muniment.shared.outline import Passage, Symbol
from muniment.shared.settings import MIB

_NAMES_WORTH_AN_INDEX = 10
_FILES_AT_ONCE = 500
_CORPORA = Corpus.CODE, Corpus.TEXT, Corpus.NOTES


class Text(NamedTuple):
    place: Place
    passages: list[Passage]
    file: File | None = None
    """None if the index does not read it. Its text is then not masked."""
    symbols: Callable[[], list[Symbol]] = list


@kept
@shared
@memo
def _unread_files(_: Snapshot) -> UnreadFiles:
    return UnreadFiles()


class Texts:
    """A served vault has a keyword index. For a few names in any other, reading all is quicker than building one."""

    def __init__(self, context: Context, name_count: int) -> None:
        self._context = context
        self._is_indexed = context.vault.is_served or name_count > _NAMES_WORTH_AN_INDEX

    @cached_property
    def _library(self) -> OpenLibrary | None:
        return open_library(self._context.vault, self._context.snapshot) if self._is_indexed else None

    @cached_property
    def _unread(self) -> UnreadFiles:
        unread = _unread_files(self._context.snapshot)
        unread.refresh(self._unread_locations)
        return unread

    def that_may_hold(self, spellings: Spellings) -> Iterator[Text]:
        is_searchable = all(words(each.text) and len(each.text) <= LONGEST_WORD for each in spellings.all)
        yield from self._by_keywords(spellings) if self._library and is_searchable else self._all_indexed
        for place, location in self._unread.holding(each.text for each in spellings.all).items():
            if self._context.snapshot.sees(place) and not self._context.snapshot.at(place):
                yield Text(place, [Passage(1, 1, read_text(location) or "")])

    def limits(self) -> list[str]:
        """Why some mentions may be missing."""
        limits = []
        if self._library and not self._library.is_complete:
            limits.append("Not all files are loaded yet, so mentions may be missing.")
        if places := sorted(filter(self._context.snapshot.sees, self._unread.unsearched())):
            what = f"{len(places):,} of the text files, such as {places[0].path[-200:]}"
            limits.append(
                f"Mentions were not looked for in {what}: they are unreadable or over {MAX_BYTES // MIB} MiB."
            )
        return limits

    def _unread_locations(self) -> dict[Place, bytes]:
        """Those that no reader takes, and those that a reader gave up on."""
        context, scanner = self._context, self._context.vault.indexer.scanner
        folders = {root.source: root.folder for root in context.snapshot.roots}
        skipped = (place for place in context.store.stat_cache.skipped() if place.source in folders)
        locations = {place: os.fsencode(os.path.join(folders[place.source], place.path)) for place in skipped}
        return locations | (scanner.unread_files() if scanner else {})

    def _by_keywords(self, spellings: Spellings) -> Iterator[Text]:
        assert self._library
        positions: dict[Document, set[int]] = defaultdict(set)
        for spelling in _of_distinct_words(spellings.all):
            view = self._library.view(_CORPORA)
            languages = view.contents.languages
            # The index takes `count++` for one word, as it does `C++`.
            forms = [
                (*{analyzer(language).stem(part) for language in languages}, f"{part.lower()}++", f"{part.lower()}#")
                for word in words(spelling.text)
                for part in parts(word)
            ]
            most = min(map(view.keywords.frequency, forms))
            for address in view.keywords.with_all(forms, most) if most else ():
                positions[view.contents.by_number[address.file]].add(address.position)
        for document, found in positions.items():
            if file := self._context.file(document.id):
                passages = [document.passages[position] for position in sorted(found)]
                yield Text(file.place, passages, file, partial(_symbols_of, document))

    @cached_property
    def _all_indexed(self) -> list[Text]:
        contents, texts = self._context.store.contents, []
        for files in batched(self._context.files(), _FILES_AT_ONCE):
            passages = contents.passages_of(files)
            texts += [Text(file.place, passages[file.id], file, partial(self._stored_symbols, file)) for file in files]
        return texts

    def _stored_symbols(self, file: File) -> list[Symbol]:
        return self._context.store.contents.outline(file.version.outline).symbols


def _of_distinct_words(spellings: Sequence[Spelling]) -> list[Spelling]:
    by_words = {tuple(part.lower() for word in words(each.text) for part in parts(word)): each for each in spellings}
    return list(by_words.values())


def _symbols_of(document: Document) -> list[Symbol]:
    return list(chain.from_iterable(document.definitions.values()))
