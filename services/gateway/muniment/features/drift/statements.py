"""Hold what a note says of a symbol against two versions of it, in a worker.

A note states something if it has the very word: a parameter or a member in code marks, a value, or a whole call.
"""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from muniment.features.code.signatures import Signature, misfit
from muniment.features.drift.lookup import Lookup
from muniment.features.drift.references import Claim, Reference, Statement, Version
from muniment.features.drift.sources import CODE_SPAN, Sources
from muniment.ingest.worker import Workspace
from muniment.shared.notes import MentionForm, Note
from muniment.shared.outline import Symbol, qualified_name

_NUMBER = r"(?<![\w.])\d[\d_]*+(?:\.\d++)?(?![\w]|\.\d)"
_TOKEN = re.compile(rf"""(?P<value>"[^"\n]*+"|'[^'\n]*+'|{_NUMBER}|\b(?i:true|false|none|null|nil)\b)|\w++|[^\s,;]""")
_IN_PROSE = re.compile(rf'"[^"\n]++"|{_NUMBER}|(?<=:param )\w++')
_COMMON_VALUES = {"0", "1", "true", "false", "none", "null", "nil", ""}
_MAX_TOKENS = 2000
_MAX_SHOWN = 200
_KEPT = 256


class _Token(NamedTuple):
    text: str
    is_value: bool
    line: str


class _Code(NamedTuple):
    """One version of a symbol."""

    symbol: Symbol
    signatures: list[Signature]
    members: set[str]
    tokens: list[_Token]

    @property
    def header(self) -> str:
        """Without types and defaults, which would bury the change."""
        names = [each.name for signature in self.signatures[-1:] for each in signature.parameters]
        return f"{self.symbol.qualified_name}({', '.join(names)})" if all(names) else self.symbol.signature

    @property
    def parameters(self) -> set[str]:
        return {each.name for signature in self.signatures for each in signature.parameters}


class StatementCheck:
    def __init__(self, workspace: Workspace) -> None:
        self._sources = Sources(workspace)
        self._code = lru_cache(_KEPT)(self._read_code)

    def of_all(self, claims: list[Claim]) -> list[tuple[Statement | None, bytes]]:
        """Each with the lookups behind it."""
        notes = {file.id: (note, lines) for file, note, lines in self._sources.notes({id for id, _, _ in claims})}
        found = (self._of(*notes[id], each, versions) if id in notes else None for id, each, versions in claims)
        return [(statement, self._sources.take_lookups()) for statement in found]

    def _of(self, note: Note, lines: dict[int, str], reference: Reference, versions: list[Version]) -> Statement | None:
        first, last = reference.scope
        samples = [each for each in note.samples if first <= each.start <= last]
        prose = [n for n in range(last, first - 1, -1) if not any(each.start <= n <= each.end for each in samples)]
        words = {word: n for n in prose for word in _words(lines.get(n, ""), n, reference)}
        if not (reference.call or words.keys() - set(reference.mention.name.split("."))):
            return None

        def untrue(version: Version) -> Iterator[Statement]:
            old, new = self._code(versions[0]), self._code(version)
            return self._untrue(reference, words, old, new, versions[-1]) if old and new else iter(())

        if statement := next(untrue(versions[-1]), None):
            key, line = statement.words, lines.get(statement.line, "").strip()
            statement.says = line[max(min(line.find(key) - _MAX_SHOWN // 2, len(line) - _MAX_SHOWN), 0) :][:_MAX_SHOWN]
            statement.version = bisect_left(
                versions, True, 1, len(versions) - 1, key=lambda v: any(e.words == key for e in untrue(v))
            )
        return statement

    def _untrue(
        self, reference: Reference, words: dict[str, int], old: _Code, new: _Code, today: Version
    ) -> Iterator[Statement]:
        headers = old.header, new.header
        if (call := reference.call) and not all(misfit(each, call) for each in old.signatures):
            problems = [misfit(each, call) for each in new.signatures]
            if problems and all(problems):
                detail = f"The call no longer fits: {problems[0]}."
                yield Statement(call.line, reference.mention.text, "signature", detail, *headers)
        kept = {token.text for token in new.tokens}
        for name in sorted(old.parameters & words.keys() - kept):
            yield Statement(words[name], name, "signature", f"It no longer has the parameter `{name}`.", *headers)
        for name in sorted(old.members & words.keys() - new.members):
            if not Lookup(self._sources, set(), set()).has(today.target, name):
                line = next((token.line for token in old.tokens if token.text == name), name)
                yield Statement(words[name], name, "body", f"It no longer has the member `{name}`.", line, "")
        for (value, _, line), replacement in _replaced_values(old.tokens, new.tokens, words):
            label = re.search(rf"(\w+)(?:\s*:[^=,]*)?\s*[=:]\s*{_spellings(value)}", line)
            # 0, 1 and `true` stand everywhere, so they count only beside the name that they are given to.
            is_labelled = bool(label and label[1] in words and abs(words[label[1]] - words.get(value, 0)) <= 1)
            is_telling = value not in kept and value.lower() not in _COMMON_VALUES
            if value in words and (is_labelled or is_telling):
                is_parameter = bool(label and label[1] in old.parameters and label[0] in old.symbol.signature)
                detail = f"The {'default' if is_parameter else 'value'} `{value}` has changed."
                yield Statement(
                    words[value], value, "signature" if is_parameter else "body", detail, line, replacement.line
                )

    def _read_code(self, version: Version) -> _Code | None:
        parsed, key = self._sources.parsed(version), version.target.key
        # An overload's key changes when one is added above it, so all of them are taken together.
        symbols = [e for e in parsed.outline.symbols if e.qualified_name == qualified_name(key)] if parsed else []
        if not (parsed and symbols):
            return None
        members = [each for each in parsed.declarations.definitions if each.owner == key]
        # A class's methods are symbols of their own, and speak for themselves.
        keys = {each.key for each in members if each.is_method}
        inner = {n for each in parsed.outline.symbols if each.key in keys for n in range(each.start + 1, each.end + 1)}
        lines = (
            parsed.table.code_lines[n - 1].strip() for e in symbols for n in range(e.start, e.end + 1) if n not in inner
        )
        tokens = [
            _Token(_plain(e[0]), bool(e["value"]), line[:_MAX_SHOWN]) for line in lines for e in _TOKEN.finditer(line)
        ]
        return _Code(symbols[-1], parsed.signatures(key), {each.name for each in members}, tokens)


def _words(line: str, number: int, reference: Reference) -> Iterator[str]:
    """What a line of prose says exactly: its code, its numbers and its quotations."""
    is_directive = number == reference.mention.line and reference.mention.form is MentionForm.DEFINITION
    line = re.sub(r"^\s*\d+[.)]\s|\]\([^)]*\)", "", line)
    for code in [line.partition("(")[2]] if is_directive else CODE_SPAN.findall(line):
        yield from map(_plain, [code, *(token[0] for token in _TOKEN.finditer(code))])
    yield from map(_plain, _IN_PROSE.findall(CODE_SPAN.sub("", line)))


def _replaced_values(old: list[_Token], new: list[_Token], wanted: Container[str]) -> Iterator[tuple[_Token, _Token]]:
    """Each value that gave way to another in its very place. One that moved into a constant or a helper did not."""
    # Comparing takes the square of the length, so lines that both versions have are left out.
    common = {each.line for each in old} & {each.line for each in new}
    old, new = ([each for each in side if each.line not in common][:_MAX_TOKENS] for side in (old, new))
    if not any(each.is_value and each.text in wanted for each in old):
        return
    matcher = SequenceMatcher(None, [each.text for each in old], [each.text for each in new], autojunk=False)
    for tag, start, _, new_start, _ in matcher.get_opcodes():
        if tag == "replace" and old[start].is_value and new[new_start].is_value:
            yield old[start], new[new_start]


def _spellings(value: str) -> str:
    return f"""["']?{re.escape(value)}"""


def _plain(token: str) -> str:
    """A string without its quotes, and a number as prose would write it."""
    return re.sub(r"_|\.0+$", "", token) if token[:1].isdigit() else token.strip("\"'")
