"""How many branches each line lies in. It only weighs how likely a call is to run, so layout is evidence enough."""

import re
from functools import cache

_BRANCH = re.compile(
    rb"\n([ \t]*+)(?:\} ?|\{%-? ?|<%-? ?|@)?(?:(except|catch|rescue)|if|else|elif|elsif|elseif|case|when|unless)\b"
)
_ONE_MORE, _TWO_MORE = (bytes(min(depth + step, 100) for depth in range(256)) for step in (1, 2))


def branch_depths(source: bytes) -> bytes:
    """By line, without the zeros at the end. Handling an error counts as two branches."""
    depths, line, counted = bytearray(source.count(b"\n") + 3), 1, 0
    for branch in _BRANCH.finditer(source):
        line, counted = line + source.count(b"\n", counted, branch.end()), branch.end()
        after = _next_line_within(len(branch[1])).search(source, counted)
        last = line + source.count(b"\n", counted, after.start() if after else None)
        depths[line + 1 : last + 1] = depths[line + 1 : last + 1].translate(_TWO_MORE if branch[2] else _ONE_MORE)
    return bytes(depths.rstrip(b"\0"))


@cache
def _next_line_within(indent: int) -> re.Pattern[bytes]:
    """A line that only closes a long condition, or opens the block, still belongs to the branch."""
    return re.compile(rb"\n[ \t]{0,%d}+(?:[^\s)\]{]|\{%%)" % min(indent, 200))
