"""Narrow a search to a folder, a tag, a property or a source, and say what is near a filter that matches nothing."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.engine.naming import in_folder, places_named, plain_path, require_source
from muniment.features.library.documents import Corpus, Document
from muniment.features.library.views import Admits, Narrowing, View
from muniment.shared.links import Place
from muniment.shared.terminal import one_line

PropertyValue = str | int | float | bool
MOST_NEAR = 5
MOST_SHOWN_CHARS = 80
_WIKILINK = re.compile(r"\[\[([^\]|#]*)[^\]|]*(?:\|([^\]]*))?\]\]")


class Filter(NamedTuple):
    what: str
    """Such as `the tag`."""
    wanted: str
    narrowing: Narrowing
    values_in: Callable[[View], Iterable[str]]
    """What the documents have in the place where the filter looks."""


def read_filters(
    context: Context, folder: str, tag: str, properties: Mapping[str, PropertyValue], source: str
) -> list[Filter]:
    filters = []
    if folder := folder.strip():
        filters.append(Filter("the folder", folder, Narrowing(_folders_named(context, folder)), _folders_in))
    if tag := _normal(tag).lower().strip("#/ "):
        filters.append(_note_filter("the tag", tag, lambda each: _has_tag(each, tag), lambda each: each.tags))
    for name, value in properties.items():
        filters += _property_filters(property_name(name), _normal(str(value)))
    if source:
        require_source(context, source)
        filters.append(Filter("the source", source, Narrowing([Place(source, "")]), lambda _: ()))
    return filters


def property_name(name: str) -> str:
    return _normal(name).lower()


def near_values(filters: Sequence[Filter], view: View) -> Iterator[str]:
    """A sentence for each filter that matches nothing in the view even on its own."""
    for each in filters:
        if not view.contents.view(view.corpora, [each.narrowing]).keywords.size():
            values = {value.casefold(): value for value in sorted(set(each.values_in(view)))}
            near = get_close_matches(each.wanted.casefold()[:MOST_SHOWN_CHARS], values, MOST_NEAR, cutoff=0)
            nearest = f" Nearest: {', '.join(_quoted(values[value]) for value in near)}." if near else ""
            yield f"Nothing has {each.what} {_quoted(each.wanted)}.{nearest}"


def _has_tag(document: Document, tag: str) -> bool:
    return any(f"{each}/".startswith(f"{tag}/") for each in document.tags)


def _folders_named(context: Context, folder: str) -> list[Place]:
    """An absolute path may be above a root, inside one, or meant from the top of each."""
    sources = [root.source for root in context.snapshot.roots]
    meant = [*places_named(context, folder), *(Place(each, at) for each in sources for at in ("", plain_path(folder)))]
    return list(filter(in_folder(context, folder), (Place(source, plain_path(path)) for source, path in meant)))


def _folders_in(view: View) -> set[str]:
    innermost = {place.path.rpartition("/")[0] for place in view.places()} - {""}
    return innermost.union(str(outer) for each in innermost for outer in PurePosixPath(each).parents[:-1])


def _note_filter(what: str, wanted: str, admits: Admits, values_of: Callable[[Document], Iterable[str]]) -> Filter:
    def values_in(view: View) -> Iterator[str]:
        return (value for note in view.narrowed([Corpus.NOTES]).documents() for value in values_of(note))

    return Filter(what, wanted, Narrowing(admits_note=admits, has_only_notes=True), values_in)


def _property_filters(name: str, value: str) -> Iterator[Filter]:
    """An empty value asks only that the property is there."""

    def values_of(document: Document) -> Sequence[str]:
        return document.properties.get(name, ())

    def has_value(document: Document) -> bool:
        return any(wanted in _spellings(each) for each in values_of(document))

    yield _note_filter("the property", name, lambda each: name in each.properties, lambda each: each.properties)
    if value:
        wanted = (link[1] if (link := _WIKILINK.fullmatch(value)) else value).strip().casefold()
        yield _note_filter(f"{one_line(name[:MOST_SHOWN_CHARS])} set to", value, has_value, values_of)


def _spellings(value: str) -> set[str]:
    """A link goes by its target, that target's last name, and its label."""
    names = [value]
    for target, label in _WIKILINK.findall(value):
        names += [target, target.rpartition("/")[2].removesuffix(".md"), label]
    return {_normal(name).casefold() for name in names}


def _quoted(text: str) -> str:
    return f'"{one_line(text[:MOST_SHOWN_CHARS])}"'


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())
