"""Keep other people's text from acting on a terminal."""

import re

# Control characters but for newline and tab, the marks that reorder or hide text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff]")


def printable(text: str) -> str:
    """Show each unsafe character as `\\uXXXX`, which leaves JSON meaning what it did."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")
