"""Add and remove the entries of `sources.json`, leaving every other byte as its author wrote it."""

import json
import re
from pathlib import Path

import msgspec

from muniment.ingest.files.sources import SOURCES_FILE, Entry
from muniment.shared.errors import BadInput
from muniment.shared.private_files import replace_file

_EMPTY = b'{\n  "sources": [\n  ]\n}\n'
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class _Document(msgspec.Struct):
    sources: list[msgspec.Raw]


def append_entry(folder: Path, entry: Entry) -> None:
    data, spans = _read(folder)
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    line = newline + b"    " + json.dumps(msgspec.to_builtins(entry), ensure_ascii=False).encode()
    position = spans[-1][1] if spans else _list_start(data)
    _replace(folder / SOURCES_FILE, data[:position] + (b"," if spans else b"") + line + data[position:])


def remove_entry(folder: Path, index: int) -> None:
    data, spans = _read(folder)
    start, end = spans[index]
    if index + 1 < len(spans):
        end = spans[index + 1][0]
    else:
        start = spans[index - 1][1] if index else _list_start(data)
    _replace(folder / SOURCES_FILE, data[:start] + data[end:])


def _read(folder: Path) -> tuple[bytes, list[tuple[int, int]]]:
    """The file, and where each entry starts and ends."""
    file = folder / SOURCES_FILE
    data = file.read_bytes() if file.exists() else _EMPTY
    try:
        entries = msgspec.json.decode(data.decode().encode().removeprefix(_BYTE_ORDER_MARK), type=_Document).sources
    except ValueError:
        raise BadInput(f"{file} is not JSON in UTF-8, so it was left alone. Save it as UTF-8, or edit it.") from None
    spans, end = [], _list_start(data)
    for entry in entries:
        start = data.index(entry, end)
        spans.append((start, end := start + len(entry)))
    return data, spans


def _list_start(data: bytes) -> int:
    key = re.search(rb'"sources"\s*:\s*\[', data)
    if key is None:
        raise BadInput(f"The list in {SOURCES_FILE} could not be found, so it was left alone. Edit it by hand.")
    return key.end()


def _replace(file: Path, content: bytes) -> None:
    try:
        replace_file(file, content)
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}. Check the folder's permissions.") from None
