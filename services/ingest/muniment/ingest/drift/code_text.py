"""Search the text of the code for what no outline shows: parameters, strings, and names that are made at run time."""

import re
from collections.abc import Iterator
from functools import cached_property

from muniment.graph.catalog import Catalog
from muniment.graph.contents import Contents
from muniment.ingest.code.catalog import is_code_reader, is_test_path
from muniment.shared.links import Place

_COMMENT = re.compile(r'"""[\s\S]*?"""|/\*[\s\S]*?\*/|(?<!\S)(?:#(?![a-z\[])|//|-- ).*')


def _as_word(word: str) -> str:
    """The word goes first, as a pattern that starts with plain text is searched for far faster."""
    return rf"{re.escape(word)}(?!\w)(?<!\w{re.escape(word)})"


def _has_word(code: str, word: str) -> bool:
    return word in code and bool(re.search(_as_word(word), code))


class CodeText:
    """Tests are left out, unless they are asked for. A name that survives only in a comment does not count."""

    def __init__(self, catalog: Catalog, contents: Contents) -> None:
        self._catalog = catalog
        self._contents = contents
        self._without_comments: dict[Place, str] = {}
        self._matched: dict[tuple[str, str], bool] = {}

    def has_word(self, word: str) -> bool:
        return self._matches(word, _as_word(word))

    def tests_have_word(self, word: str) -> bool:
        return any(_has_word(self._code(place), word) for place, whole in self._tests.items() if word in whole)

    def code_files_with(self, word: str) -> Iterator[Place]:
        files = (self._catalog.at(place) for place, whole in self._texts.items() if word in whole)
        places = (file.place for file in files if file and is_code_reader(file.version.reader))
        return (place for place in places if self.file_has_word(place, word))

    def file_has_word(self, place: Place, word: str) -> bool:
        return _has_word(self._code(place), word)

    def quotes(self, start: str, place: Place | None = None) -> bool:
        """Whether some string starts so, as the name of a logger or of a member made by `setattr` does."""
        text = re.escape(start)
        pattern = rf"""{text}(?!\w)(?:(?<=["']{text})|(?<=\s:{text}))"""
        return bool(re.search(pattern, self._code(place))) if place else self._matches(start, pattern)

    def attaches(self, name: str) -> bool:
        """Whether code sets this on some object from outside, as middleware does on a request."""
        word = re.escape(name)
        assigns = rf"\.{word}(?<!self\.{word})(?<!this\.{word}) ?=[^=]"
        # Apart, each pattern starts with plain text.
        patterns = [assigns, *(rf"""{call}\([^()]{{0,200}}["']{word}["']""" for call in ("attr", "class"))]
        return any(self._matches(name, pattern) for pattern in patterns)

    def _matches(self, text: str, pattern: str) -> bool:
        """Whether the pattern is found in some file that has this text."""
        if (text, pattern) not in self._matched:
            holding = (self._code(place) for place, whole in self._texts.items() if text in whole)
            self._matched[text, pattern] = any(map(re.compile(pattern).search, holding))
        return self._matched[text, pattern]

    def _code(self, place: Place) -> str:
        if place not in self._without_comments:
            text = self._texts.get(place) or self._load([place]).get(place, "")
            self._without_comments[place] = _COMMENT.sub("", text)
        return self._without_comments[place]

    @cached_property
    def _texts(self) -> dict[Place, str]:
        return self._load_all(of_tests=False)

    @cached_property
    def _tests(self) -> dict[Place, str]:
        return self._load_all(of_tests=True)

    def _load_all(self, *, of_tests: bool) -> dict[Place, str]:
        places = (file.place for file in self._catalog.all() if not file.version.is_note)
        return self._load([place for place in places if is_test_path(place.path) == of_tests])

    def _load(self, places: list[Place]) -> dict[Place, str]:
        files = [file for file in map(self._catalog.at, places) if file]
        passages = self._contents.passages_of(files)
        return {file.place: "\n".join(each.text for each in passages[file.id]) for file in files}
