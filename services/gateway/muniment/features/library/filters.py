"""Narrow a search to a folder, a tag, a property or a source."""

import unicodedata
from collections.abc import Mapping

from muniment.engine.context import Context
from muniment.engine.naming import in_folder, require_source
from muniment.features.library.documents import Document
from muniment.features.library.library import Admits

PropertyValue = str | int | float | bool


def admitting(
    context: Context, folder: str = "", tag: str = "", properties: Mapping[str, PropertyValue] = {}, source: str = ""
) -> Admits | None:
    """None if every document is admitted."""
    tests: list[Admits] = []
    if folder := folder.strip():
        is_inside = in_folder(context, folder)
        tests.append(lambda document: is_inside(document.place))
    if tag := _normal(tag).lower().strip("#/ "):
        tests.append(lambda document: any(f"{each}/".startswith(f"{tag}/") for each in document.tags))
    if wanted := {_normal(name).lower(): _spelled(value) for name, value in properties.items()}:
        tests.append(lambda document: all(_has_property(document, *each) for each in wanted.items()))
    if source:
        require_source(context, source)
        tests.append(lambda document: document.place.source == source)
    return (lambda document: all(test(document) for test in tests)) if tests else None


def _has_property(document: Document, name: str, value: str) -> bool:
    """An empty value asks only that the property is there."""
    return name in document.properties and (not value or value in map(_spelled, document.properties[name]))


def _spelled(value: PropertyValue) -> str:
    return _normal(str(value)).casefold()


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())
