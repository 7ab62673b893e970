"""A file's bytes as text, and whether that text is worth reading."""

import codecs
import json
import re
from pathlib import Path
from unicodedata import normalize

_AS_WINDOWS_1252 = "as-windows-1252"
_CONTROL = re.compile(r"[\0-\x06\x0e-\x1a\x1c-\x1f]")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_HEAD_CHARS = 2000
_LONG_LINE = 1000
_STRING = re.compile(r"""["](?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?""")
_BULK_CHARS = 250_000
_SAMPLE_CHARS = 20_000


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)


def decode(data: bytes) -> str | None:
    """Text with `\\n` line ends and no byte order mark or padding, or None for a binary file.

    It is Unicode, in which a byte that makes no sense stands for what it means in Windows-1252. That reads Western
    files of any age, and a stray byte costs nothing.
    """
    text = data.decode(json.detect_encoding(data), _AS_WINDOWS_1252).rstrip("\0")
    return None if _is_binary(text[:_HEAD_CHARS]) else text.replace("\r\n", "\n").replace("\r", "\n")


def read_vault_file(file: Path) -> str:
    """A vault's own settings file, in the form NFC. Empty if it has none, as a link could lead out of the vault."""
    text = decode(file.read_bytes()) if file.is_file() and not file.is_symlink() else ""
    if text is None:
        raise ValueError("it is not text")
    return normalize("NFC", text)


def is_unicode(data: bytes) -> bool:
    """If not, nothing tells whether Windows-1252 was the right reading, and the user must hear of that."""
    try:
        data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        return not error.object[error.start :].strip(b"\0")
    return True


def is_minified(text: str) -> bool:
    """Whether most of a code file lies in very long lines of statements. Long strings and tables do not count."""
    if len(text) < 2 * _LONG_LINE or len(text) < 100 * text.count("\n"):
        return False
    return sum(len(line) for line in text.split("\n") if _is_packed(line)) > len(text) / 2


def is_bulk_data(text: str) -> bool:
    """Whether a large text is a table of figures or a list of words, judged by a sample from its middle."""
    if len(text) < _BULK_CHARS:
        return False
    sample = text[len(text) // 2 :][:_SAMPLE_CHARS]
    words = sample.split()
    is_list = len(words) < 1.1 * sample.count("\n") and len(sample) < 15 * len(words) and sample.isascii()
    return is_list or sum(map(str.isalpha, sample)) < sum(map(str.isdigit, sample))


def _is_packed(line: str) -> bool:
    code = _STRING.sub("", line) if len(line) > _LONG_LINE else ""
    return (
        len(code) > _LONG_LINE and code.count(" ") < len(code) / 12 and sum(map(code.count, "(){};")) > len(code) / 50
    )


def _is_binary(head: str) -> bool:
    """Read as UTF-16, arbitrary bytes give no control characters, but private ones and no spaces."""
    is_noise = " " not in head and len(_PRIVATE_USE.findall(head)) > 1 + len(head) // 50
    return is_noise or len(_CONTROL.findall(head)) > 1 + len(head) // 50
