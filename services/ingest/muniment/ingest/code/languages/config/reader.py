"""Read the variables and keys that configuration files set, and the variables that their values are built from."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import yaml

from muniment.ingest.code.languages.config import DESCRIPTION_READER
from muniment.ingest.code.reading.listing import Listing
from muniment.ingest.code.wiring.descriptions import read_description
from muniment.ingest.code.wiring.spellings import SPELLINGS

MAX_KEYS = 5000

_VARIABLE = r"[A-Za-z_]\w*"
_ENV_INSTRUCTION = re.compile(r"^[ \t]*ENV[ \t]+((?:.*\\[ \t]*\n)*.*)", re.MULTILINE | re.IGNORECASE)
_SET_IN_ENV = re.compile(rf"""\A({_VARIABLE})[ \t]+(?!=)|({_VARIABLE})=(?:"[^"]*"|'[^']*'|\S*)""")
_PROPERTY = re.compile(r"^[ \t]*([\w.\[\]-]+)[ \t]*[=:][ \t]*(\S*)", re.MULTILINE)
_URL_PATH = re.compile(r"/[\w/.-]{1,60}")
_SUBSTITUTED = re.compile(r"^[ \t]*#.*|(?<!\$)\$\{([A-Z_][A-Z0-9_]*)", re.MULTILINE)


def _set_variable(listing: Listing, name: str, line: int, service: str = "") -> None:
    listing.note("sets_variable", name, line=line, source=listing.define("env", name, line, service))


def _set_key(listing: Listing, key: str, line: int, value: object) -> None:
    """A key is looked up in one spelling, since `maxSize`, `max-size` and `max_size` are often the same key."""
    section, _, name = key.rpartition(".")
    # Routes may lie under a path that is set here. No other value is kept, since it may be a secret.
    path = [value] if name.lower().endswith("path") and isinstance(value, str) and _URL_PATH.fullmatch(value) else []
    source = listing.define("key", name, line, section)
    listing.note("sets_key", SPELLINGS["relaxed"](key), *path, line=line, source=source)


def _read_dockerfile(text: str, listing: Listing) -> None:
    for instruction in _ENV_INSTRUCTION.finditer(text):
        for match in _SET_IN_ENV.finditer(instruction[1]):
            _set_variable(listing, match[1] or match[2], listing.line_at(instruction.start(1) + match.start()))


def _read_properties(text: str, listing: Listing) -> None:
    for match in _PROPERTY.finditer(text):
        _set_key(listing, match[1], listing.line_at(match.start(1)), match[2])


def _read_compose(text: str, listing: Listing) -> None:
    for path, node, _ in _entries(text, listing):
        if "environment" in path[-2:-1] and re.fullmatch(_VARIABLE, path[-1]):
            _set_variable(listing, path[-1], node.start_mark.line + 1, ".".join(path[-3:-2]))


def _read_settings(text: str, listing: Listing) -> None:
    """JSON is read as YAML, which it is, once its tabs and its comments are out of the way."""
    plain = re.sub(r"(?m)^[ \t]*//.*", "", text).expandtabs(2) if text.lstrip().startswith("{") else text
    for path, node, value in _entries(plain, listing):
        _set_key(listing, ".".join(path), node.start_mark.line + 1, value)


def _entries(text: str, listing: Listing) -> Iterator[tuple[tuple[str, ...], yaml.Node, object]]:
    """Each key with those above it, and its value. An item such as `NAME=value` in a list counts as a key."""
    try:
        documents = list(yaml.compose_all(text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):
        listing.problems.append("not valid YAML or JSON")
        return
    found: list[tuple[tuple[str, ...], yaml.Node]] = [((), document) for document in documents]
    # An alias may repeat a part without end, so the keys are counted.
    for path, node in found:
        if len(found) > MAX_KEYS:
            listing.problems.append(f"only its first {MAX_KEYS:,} keys are read")
            return
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key.value, str):
                below = path if key.value == "<<" else (*path, key.value)
                found.append((below, value))
                yield from [(below, key, value.value)] if below != path else []
        for item in node.value if isinstance(node, yaml.SequenceNode) and path[-1:] == ("environment",) else ():
            yield from [((*path, item.value.partition("=")[0]), item, None)] if isinstance(item.value, str) else []


def _reader(read: Callable[[str, Listing], None]) -> Callable[[str], Listing]:
    def read_file(text: str) -> Listing:
        listing = Listing(text, "config")
        read(text, listing)
        for match in _SUBSTITUTED.finditer(text):
            if match[1]:
                listing.note("reads_variable", match[1], line=listing.line_at(match.start()))
        return listing

    return read_file


def _read_description(text: str) -> dict[str, Any]:
    return {"description": msgspec.to_builtins(read_description(text))}


READERS = {
    "compose": _reader(_read_compose),
    "dockerfile": _reader(_read_dockerfile),
    "properties": _reader(_read_properties),
    "yaml settings": _reader(_read_settings),
    "json settings": _reader(_read_settings),
    DESCRIPTION_READER: _read_description,
}
