"""Take drawings and encoded pictures out of a text. Nobody reads them, and a passage of them answers no question."""

import re
import string

OMITTED = "\ufffc"
"""Unicode's mark for an embedded object. No passage holds it, so each is still a verbatim run of its file."""

_SHORTEST_RUN = 60
_BASE64_AS_A = bytes(
    ord("a" if chr(byte) in string.ascii_letters + string.digits + "+/=" else " ") for byte in range(256)
)
_BASE64 = re.compile(
    r"""(?<![^\n]) (?:[ \t>]*+ (?=[^\n]*[a-z])(?=[^\n]*[A-Z])(?=[^\n]*\d) [A-Za-z0-9+/=]{60,}+ [ \t]*+ (?:\n++|\Z))++
        (?:[A-Za-z0-9+/]*+==?$)?                                        # Whole lines, and a short last one.
    | (?<![A-Za-z0-9+/]) [A-Za-z0-9+/]{200,}+=*+""",
    re.VERBOSE | re.MULTILINE,
)
_DATA_ADDRESS = re.compile(r"""data:[\w.+-]++/[\w.+-]++[^\s,"')]{0,80}+,[^\s"'`)<>]{40,}+""")
_SVG = re.compile(r"<svg\b(?:(?!</?svg\b).){400,}+</svg>", re.DOTALL)
_FENCED = re.compile(r"(?m)^```++([\w-]*+)[ \t]*+\n((?:(?!```).*+\n)*+)```")
_DRAWING_FENCES = ("compressed-json", "excalidraw", "handdrawn-ink", "handwritten-ink", "tldraw", "drawio")
_DRAWING_SIGNS = re.compile(
    r'"type":\s*+"excalidraw|"versionNonce"|TLDRAW_DATA|"tldrawFileFormatVersion"|<mxfile\b|<mxGraphModel\b'
)


def without_embedded_data(text: str) -> str:
    """Every line stays where it is."""
    if "data:" in text:
        text = _DATA_ADDRESS.sub(OMITTED, text)
    if "<svg" in text:
        text = _SVG.sub(_omit, text)
    if "```" in text:
        text = _FENCED.sub(lambda block: _omit(block) if _is_drawing(block) else block[0], text)
    has_long_run = b"a" * _SHORTEST_RUN in text.encode(errors="replace").translate(_BASE64_AS_A)
    return _BASE64.sub(_omit, text) if has_long_run else text


def without_data_addresses(code: str) -> str:
    """Code is shown line by line, so the gap must be visible there."""
    return _DATA_ADDRESS.sub("data:…", code) if "data:" in code else code


def _is_drawing(block: re.Match[str]) -> bool:
    return block[1] in _DRAWING_FENCES or bool(_DRAWING_SIGNS.search(block[2], 0, 2000))


def _omit(match: re.Match[str]) -> str:
    return OMITTED + "\n" * match[0].count("\n")
