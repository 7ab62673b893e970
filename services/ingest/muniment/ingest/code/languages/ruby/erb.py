"""Turn an ERB template into the Ruby in its tags, on the same lines."""

import re

_TAG = re.compile(r"<%(?!%)[=-]*+(.*?)(?:-?%>|\Z)", re.DOTALL)
_COMMENT_AT_END = re.compile(r"""\s#[^{"'\n]*\Z""")


def as_ruby(template: str) -> str:
    pieces: list[str] = []
    position = 0
    for tag in _TAG.finditer(template):
        code = "\n" * tag[1].count("\n") if tag[1].startswith("#") else _COMMENT_AT_END.sub("", tag[1])
        pieces += "\n" * template.count("\n", position, tag.start()), code, ";"
        position = tag.end()
    return "".join(pieces)
