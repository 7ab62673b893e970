"""A file's bytes as text."""

import chardet

_DISGUISED = ("hz", "utf-7")
"""These are written in plain ASCII, so source code can look like them."""
_LONG_LINE = 1000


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
    """Whether most of a code file lies in very long lines with hardly a space. One long string does not do it."""
    if len(text) < 2 * _LONG_LINE or len(text) < 100 * text.count("\n"):
        return False
    packed = (line for line in text.split("\n") if len(line) > _LONG_LINE and line.count(" ") < len(line) / 12)
    return sum(len(line) for line in packed if _is_program(line)) > len(text) / 2


def _is_program(line: str) -> bool:
    return sum(map(line.count, "(){};")) > len(line) / 50
