"""Hide `#if` from a grammar, in a language without macros. Every byte stays where it is."""

import re
from dataclasses import dataclass

MAX_NESTING = 16
MAX_LOOK_BACK = 400

_DIRECTIVE = re.compile(
    rb"^[ \t]*#[ \t]*(if|elif|elseif|else|endif|region|endregion|pragma|nullable|error|warning)\b.*", re.MULTILINE
)
_COMMENT = re.compile(rb"(?:^|\s)//.*")
_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


@dataclass
class _Conditional:
    branch_start: int
    is_whole: bool
    """Whether it stands between statements, and its branches so far hold whole ones."""
    is_first: bool = True


def with_all_branches(source: bytes, endings: tuple[bytes, ...] = (b"",)) -> bytes:
    """Keep every branch of a conditional whose branches hold whole statements, and the first of any other."""
    result = bytearray(source)
    conditionals: list[_Conditional] = []
    for match in _DIRECTIVE.finditer(source):
        start, end = match.span()
        result[start:end] = match[0].translate(_SPACES)
        if match[1] == b"if":
            before = _COMMENT.sub(b"", result[max(0, start - MAX_LOOK_BACK) : start]).strip()
            conditionals.append(_Conditional(end, not before or before.endswith((*endings, b"{", b")", b":"))))
        elif conditionals and match[1] in (b"elif", b"elseif", b"else", b"endif"):
            last = conditionals[-1]
            if len(conditionals) <= MAX_NESTING:
                branch = result[last.branch_start : start]
                last.is_whole = last.is_whole and _is_whole(bytes(branch), endings)
                if not (last.is_whole or last.is_first):
                    result[last.branch_start : start] = branch.translate(_SPACES)
            last.branch_start, last.is_first = end, False
            if match[1] == b"endif":
                conditionals.pop()
    return bytes(result)


def _is_whole(code: bytes, endings: tuple[bytes, ...]) -> bool:
    code = _COMMENT.sub(b"", code).strip()
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return not code or (is_balanced and code.endswith(endings) and not code.startswith((b"=", b"{", b";")))
