"""A client's config file, JSON or TOML: read it, change only our entries, and save it after a backup."""

import codecs
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from muniment.gateway.clients.catalog import Entry, Key, table_at
from muniment.shared import jsonc
from muniment.shared.errors import BadInput
from muniment.shared.private_files import replace_file, write_private


class UnusableConfig(BadInput):
    """The file is left as it is."""


class _Syntax(NamedTuple):
    parse: Callable[[str], Any]
    put: Callable[[str, Key, Entry], str]
    remove: Callable[[str, Key], str]


def _syntax_of(path: Path) -> _Syntax:
    if path.suffix != ".toml":
        return _Syntax(jsonc.parse, jsonc.put, jsonc.remove)
    from muniment.gateway.clients import toml  # Every engine loads this module, and few edit TOML.

    return _Syntax(tomllib.loads, toml.put, toml.remove)


def block_for(path: Path, key: Key, entries: Mapping[str, Entry]) -> str:
    """A whole file that holds only these entries."""
    text = ""
    for name, entry in entries.items():
        text = _syntax_of(path).put(text, (*key, name), entry)
    return text


def _apart_from(document: Mapping[str, Any], key: Key) -> dict[str, Any]:
    rest = {name: value for name, value in document.items() if name != key[0]}
    return rest | ({key[0]: _apart_from(document.get(key[0], {}), key[1:])} if key[1:] else {})


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._syntax = _syntax_of(path)
        self._saved = self._read()
        try:
            self._text = (self._saved or b"").decode("utf-8-sig")
            self.document: dict[str, Any] = self._syntax.parse(self._text)
        except UnicodeDecodeError:
            raise self._unusable("is not UTF-8 text") from None
        except (ValueError, RecursionError) as error:
            raise self._unusable(f"does not parse ({error})") from None
        if not isinstance(self.document, dict):
            raise self._unusable("does not hold one JSON object")

    def change(self, key: Key, entries: Mapping[str, Entry | None]) -> None:
        """None removes an entry. Nothing is written yet."""
        for depth, name in enumerate(key):
            if not isinstance((table_at(self.document, key[:depth]) or {}).get(name, {}), dict):
                raise self._unusable(f"has a `{name}` that is not a table of servers")
        present = table_at(self.document, key) or {}
        servers = {name: entry for name, entry in {**present, **entries}.items() if name not in entries or entry}
        with suppress(ValueError):
            for name, entry in entries.items():
                if entry is None and name in present:
                    self._text = self._syntax.remove(self._text, (*key, name))
                elif entry and entry != present.get(name):
                    self._text = self._syntax.put(self._text, (*key, name), entry)
            edited = self._syntax.parse(self._text)
            if (table_at(edited, key) or {}) == servers and _apart_from(edited, key) == _apart_from(self.document, key):
                return
        raise self._unusable("is laid out in a way that cannot be edited safely")

    def save(self, backups: Path) -> Path | None:
        """Return the backup, if there was something to lose. The file may now hold a token, so it is owner-only."""
        mark = codecs.BOM_UTF8 if (self._saved or b"").startswith(codecs.BOM_UTF8) else b""
        content, target, backup = mark + self._text.encode(), self.path.resolve(), None
        if content == (self._saved or b""):
            return None
        if self._saved is not None:
            if not target.stat().st_mode & 0o200:
                raise self._unusable("is read-only")
            backup = backups / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{self.path.name}"
            write_private(backup, self._saved)
        if self._read() != self._saved:
            raise self._unusable("was changed by another program just now")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            replace_file(target, content, mode=0o600)
        except OSError as error:
            raise self._unusable(f"cannot be written ({error.strerror})") from None
        return backup

    def _read(self) -> bytes | None:
        try:
            if self.path.exists() and not self.path.is_file():
                raise self._unusable("is not a regular file")
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._unusable(f"cannot be read ({error.strerror})") from None

    def _unusable(self, why: str) -> UnusableConfig:
        return UnusableConfig(f"{self.path} {why}, so it was left as it is.")
