"""The languages that `sources.json` gives to files whose names do not show theirs."""

import re
from collections.abc import Mapping
from functools import lru_cache

from muniment.ingest.code.catalog import code_formats
from muniment.ingest.files.patterns import Patterns, comparable
from muniment.ingest.readers import reader_for
from muniment.shared.sources import Root

_SUFFIX = re.compile(r"(\.[\w+-]+)+")


def checked_languages(written: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """The value for `Root.languages`. A ValueError says what is wrong."""
    known = {"text", *(format.name for format in code_formats() if format.suffixes and not format.is_manifest)}
    for pattern, language in written.items():
        if language.lower() not in known:
            raise ValueError(f"`{language}` is no language that is read; use one of {', '.join(sorted(known))}")
        if pattern.endswith("/") or pattern.startswith("!") or not Patterns([pattern]):
            raise ValueError(f"`{pattern}` in `languages` matches no file; write it like `.inc` or `scripts/**`")
    return tuple(
        (comparable(f"*{pattern}" if _SUFFIX.fullmatch(pattern) else pattern), language.lower())
        for pattern, language in written.items()
    )


def reader_in(root: Root, path: str) -> str | None:
    """Like `reader_for`, for a path in this root."""
    if root.languages and (rule := _patterns(root.languages).last_match(path, path.rpartition("/")[2], False)):
        return root.languages[rule.line - 1][1]
    return reader_for(path)


@lru_cache(64)
def _patterns(languages: tuple[tuple[str, str], ...]) -> Patterns:
    return Patterns(pattern for pattern, _ in languages)
