"""A file's bytes as text, and whether that text is worth reading."""

import re

import chardet

_DISGUISED = ("hz", "utf-7")
"""These are written in plain ASCII, so source code can look like them."""
_LONG_LINE = 1000
_STRING = re.compile(r"""["](?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?""")
_BULK_CHARS = 250_000
_SAMPLE_CHARS = 20_000


def decode(data: bytes) -> str | None:
    """Text with `\\n` line ends and no byte order mark or padding, or None for a binary file."""
    # Padding goes four bytes at a time, which leaves the last character of UTF-16 and UTF-32 whole.
    content = len(data.rstrip(b"\0"))
    data = data[: content + (len(data) - content) % 4]
    encoding = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=_DISGUISED)[
        "encoding"
    ]
    if encoding is None:
        return None
    return data.decode(encoding, "replace").rstrip("\0").replace("\r\n", "\n").replace("\r", "\n")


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
