"""Follow a file's directives without expanding any macro.

Every branch of an `#if` is kept where the code still parses with it. The default build, with GCC on 64-bit Linux,
only decides between branches that cannot both stay, and between definitions of one name.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from muniment.ingest.code.languages.c.source import Directive, Source, is_balanced
from muniment.ingest.code.reading.conditions import value_of_condition

MAX_NESTING = 32

_PREDEFINED = {
    **dict.fromkeys(("__linux__", "__linux", "__unix__", "__unix", "__x86_64__", "__LP64__", "__ELF__", "__STDC__"), 1),
    **dict.fromkeys(("__has_include", "__has_attribute", "__has_builtin", "__has_cpp_attribute"), 1),
    **dict.fromkeys(("isnan", "isinf", "isfinite", "va_copy", "offsetof", "S_ISDIR", "S_ISLNK", "S_ISREG"), 1),
    "__GNUC__": 12,
    "__STDC_VERSION__": 201710,
    "CHAR_BIT": 8,
    "INT_MAX": 2**31 - 1,
    "UINT_MAX": 2**32 - 1,
    **dict.fromkeys(("LONG_MAX", "LLONG_MAX", "INTPTR_MAX", "INT64_MAX"), 2**63 - 1),
    **dict.fromkeys(("ULONG_MAX", "ULLONG_MAX", "UINTPTR_MAX", "UINT64_MAX", "SIZE_MAX"), 2**64 - 1),
}
_LIKELY_SET = re.compile(r"(?!.*(?:NO_|WIN))(?:\w*_)?(?:HAVE_\w+|POSIX|LINUX|UNIX)")
"""What a configuration script would set on Linux."""
_KEYWORD = re.compile(rb"#\s*(\w*)")
_TEST = re.compile(rb"#\s*(?:el)?if\b")
_INCLUDED = re.compile(rb'\s*([<"][^\n>"]+)')
_MACRO = re.compile(rb"\s*(\w+)(?:\(([^)]*)\))?")
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_COMPARED = re.compile(r"\b[A-Za-z]\w*+(?=\s*[<>])")
"""A name that is compared is likely to be a limit or a version from a header, and a large one."""
_CONDITIONS = {b"if": "{}", b"ifdef": "defined {}", b"ifndef": "!defined {}", b"se": "1"}
"""By a directive's keyword, without the `el` of a further branch."""


class Include(NamedTuple):
    directive: Directive
    path: str
    """With the `"` or `<` in front of it."""


class Macro(NamedTuple):
    directive: Directive
    name: str
    parameters: list[str] | None
    body_start: int
    is_fallback: bool
    """Whether it stands under an `#ifndef` of its own name."""


@dataclass
class _Branch:
    start: int
    is_taken: bool
    is_dead: bool
    condition: str
    end: int = 0


@dataclass
class _Conditional:
    is_reached: bool
    branches: list[_Branch] = field(default_factory=list)
    is_decided: bool = False


class Preprocessor:
    def __init__(self, source: Source, predefined: dict[str, int]) -> None:
        self.includes: list[Include] = []
        self.macros: list[Macro] = []
        self._source = source
        self._values = _PREDEFINED | predefined
        self._open: list[_Conditional] = []
        self._switches: list[int] = []
        """The positions at which the default build stops and starts reading, by turns."""
        self._dead_depth = 0
        self._last_test = max((each.start for each in source.directives if _TEST.match(each.code)), default=0)
        """Below this, no macro's value matters. Most headers have no test but their guard, at the top."""
        for directive in source.directives:
            self._follow(directive)

    def is_variant(self, position: int) -> bool:
        return bisect_right(self._switches, position) % 2 == 1

    def _follow(self, directive: Directive) -> None:
        match = _KEYWORD.match(directive.code)
        keyword, rest = (match[1], match.end()) if match else (b"", 0)
        if template := _CONDITIONS.get(keyword.removeprefix(b"el")):
            if not keyword.startswith(b"el"):
                self._open.append(_Conditional(is_reached=not self.is_variant(directive.start)))
            if self._open:
                self._start_branch(template.format(directive.code[rest:].decode(errors="replace")), directive)
        elif keyword == b"endif" and self._open:
            self._end_conditional(directive)
        elif self._dead_depth:
            return
        elif keyword == b"define" and (macro := _MACRO.match(directive.code, rest)):
            self._define(directive, macro)
        elif keyword == b"undef" and not self.is_variant(directive.start):
            self._values.pop(directive.code[rest:].strip().decode(errors="replace"), None)
        elif keyword in (b"include", b"import") and (
            path := _INCLUDED.match(self._source.original, directive.start + rest)
        ):
            self.includes.append(Include(directive, path[1].decode(errors="replace").replace("\\", "/")))

    def _define(self, directive: Directive, macro: re.Match[bytes]) -> None:
        name = macro[1].decode()
        parameters = None if macro[2] is None else re.findall(r"\w+", macro[2].decode(errors="replace"))
        condition = self._open[-1].branches[-1].condition if self._open else ""
        is_fallback = name in condition and re.findall(r"!|\w+", condition) == ["!", "defined", name]
        self.macros.append(Macro(directive, name, parameters, directive.start + macro.end(), is_fallback))
        if not self.is_variant(directive.start):
            body, is_tested = directive.code[macro.end() :], directive.start < self._last_test
            self._values[name] = self._value(body.decode(errors="replace")) if is_tested and len(body) < 100 else 0

    def _value(self, condition: str) -> int:
        condition = _DEFINED.sub(lambda match: str(int(self._lookup(match[1] or match[2]) is not None)), condition)
        condition = _COMPARED.sub(lambda match: match[0] if match[0] in self._values else "9999999", condition)
        value = value_of_condition(condition, lambda name: self._lookup(name) or 0)
        return value if abs(value) < 1 << 64 else 0

    def _lookup(self, name: str) -> int | None:
        return self._values.get(name, 1 if _LIKELY_SET.fullmatch(name) else None)

    def _start_branch(self, condition: str, directive: Directive) -> None:
        conditional = self._open[-1]
        self._end_branch(directive)
        is_taken = not conditional.is_decided and bool(self._value(condition))
        branch = _Branch(directive.end, is_taken, condition.strip() == "0", condition)
        conditional.branches.append(branch)
        conditional.is_decided |= is_taken
        self._dead_depth += branch.is_dead
        self._switch(directive, is_read=is_taken and conditional.is_reached)

    def _end_branch(self, directive: Directive) -> None:
        if branches := self._open[-1].branches:
            branches[-1].end = directive.start
            self._dead_depth -= branches[-1].is_dead

    def _end_conditional(self, directive: Directive) -> None:
        self._end_branch(directive)
        conditional = self._open.pop()
        self._switch(directive, is_read=conditional.is_reached)
        for branch in conditional.branches if len(self._open) < MAX_NESTING else ():
            if branch.is_dead:
                self._source.blank(branch.start, branch.end)
            elif not branch.is_taken and not self._can_stay(branch, conditional):
                self._source.hide(branch.start, branch.end)

    def _can_stay(self, branch: _Branch, conditional: _Conditional) -> bool:
        code = self._source.bare[branch.start : branch.end].rstrip()
        is_whole = not code or code.endswith((b";", b"}", b",", b":", b"@end")) or b";" in code
        return is_balanced(code) and (is_whole or not conditional.is_decided)

    def _switch(self, directive: Directive, *, is_read: bool) -> None:
        if is_read == self.is_variant(directive.start):
            self._switches.append(directive.end)
