"""A file's bytes as text, and whether that text is worth reading."""

import re
from codecs import BOM_BE, BOM_LE, BOM_UTF32_BE

from bs4.dammit import UnicodeDammit

_RARE_ENCODINGS = """
    cp273 cp424 cp500 cp875 cp1026 cp1140
    cp437 cp720 cp737 cp775 cp850 cp852 ibm855 cp856 cp857 cp858 cp860 cp861 cp862 cp863 cp864 cp865 ibm866 cp869
    maccyrillic macgreek maciceland maclatin2 macroman macturkish
    cp1006 cp1125 hp-roman8 iso8859-3 iso8859-4 iso8859-10 iso8859-14 iso8859-16 koi8-t koi8-u kz1048 ptcp154 tis-620
""".split()  # noqa: SIM905
"""Those of mainframes, DOS, the classic Mac and small regions. Nearly any bytes are valid in them, so a guess of one is
far more often a few Western accents, or UTF-8 with a stray byte."""
_CONTROL = re.compile(r"[\0-\x06\x0e-\x1a\x1c-\x1f]")
_HEAD_CHARS = 2000
_LONG_LINE = 1000
_STRING = re.compile(r"""["](?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?""")
_BULK_CHARS = 250_000
_SAMPLE_CHARS = 20_000


def decode(data: bytes) -> str | None:
    """Text with `\\n` line ends and no byte order mark or padding, or None for a binary file."""
    if not (content := _unpadded(data)):
        return ""
    decoded = UnicodeDammit(content, user_encodings=["utf-8"], exclude_encodings=_RARE_ENCODINGS)
    text = (decoded.unicode_markup or "").rstrip("\0")
    return None if _is_binary(text[:_HEAD_CHARS]) else text.replace("\r\n", "\n").replace("\r", "\n")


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


def _unpadded(data: bytes) -> bytes:
    """Without the NULs at its end, but for those that may belong to the last of its wide characters."""
    content = data.rstrip(b"\0")
    return content + bytes(-len(content) % 4) if data.startswith((BOM_LE, BOM_BE, BOM_UTF32_BE)) else content


def _is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > 1 + len(head) // 50
