"""Find the value that follows a secret's name in text that has no grammar: prose, comments and configuration."""

import re
from collections.abc import Iterator
from itertools import islice

from muniment.shared.credentials.names import Holds, Name
from muniment.shared.credentials.spans import Credential
from muniment.shared.credentials.values import Binding, is_secret

_LONGEST_VALUE = 4000
_LONGEST_PHRASE = 200
_LONGEST_OPENING = 40
_OPENING = re.compile(r"(?:^|(?<=\{))[ \t]*+(?P<keyword>(?:ENV|[Ss]et[Ee]nv)[ \t]++)?\Z", re.MULTILINE)
_LINE_END = re.compile(r"[ \t;}]*+(?:\#|//|$)", re.MULTILINE)
_GAP = re.compile(
    r"""
    (?: \\?["'`]\]? | \*\* )?                                     # The name's closing quote, or bold type.
    (?: :\ ?[\w&'\[\].]{1,30}+(?=\ =\ ["']) )?                    # Its type, in a sample of code.
    (?: (?P<assigns>
            [ \t]{0,40}+ (?: :=|=>|::(?=\ )|:\*\*|\??=(?!=)|:(?!:) )
          | (?<=\w)>(?=[^\s<]{1,200}+</)                          # An XML element.
          | \s{1,40}+ value[:=]                                   # A pair of `name` and `value`.
        )
      | (?P<says> \ (?:is|was|BY)\b:? | \ ++\| | [ \t]*+(?:[,(]|[!=]==?) )
      | (?=[ \t])
    ) [ \t]{0,40}+
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(
    r"""(?:\b[rb])?\\?(["'`])((?:(?!\\?\1)[^\\\n]|\\(?!\1).|\\\1(?=[^\n]*?\1)(?![,:}\s])){1,4000}+)\\?\1"""
)
_WORD = re.compile(r"""[^\s"'`<|]*[^\s"'`<|.:]""")
_UP_TO_COMMENT = re.compile(r"""(?:[ \t]*+(?![#;"'`]|</)\S|(?<=\S)[#;])*+""")
_BLOCK_OPENING = re.compile(r"(?:[|>][+-]?|[(\[]|\"\"\"|''')?[ \t]*+\n")
_INDENTED_LINE = re.compile(r"""([ \t]*+)(?:-\ )?["']?(.*?)["']?,?[ \t]*+(?:\n|\Z)""")
_KEY = re.compile(r"""[\w.-]++["']?[ \t]*+(?::(?:\s|$)|=\ )|\#""")
_CODE = re.compile(r"[\[{(].*|[\w.:@$>-]++(?:[(\[].*+|[;,)\]}]++)|[\w.]++[;,]\ .*")
_DEFAULT = re.compile(r"\$\{[\w.]++(?::[-=]?|-)([^?].*)\}")
_NEXT_ASSIGNMENT = re.compile(r"(?:[ \t]++-*|&)[\w.-]++=|[ \t]++[-\\]|;(?:[\w ]++=|$)")
_VARIABLE = re.compile(r"[a-z$][a-z\d]*+(?:(?:_|\.|->)[A-Za-z]\w*+)++")
_SAME_STATEMENT = re.compile(r"""[^\n]{0,80}+(?:(?:(?<=[:={(\\|>])|(?<=\"{3}|'{3})|(?<=[A-Z]))\n\s*+[^\n]{0,40}+)?""")
_RUN = re.compile(r"(?<![\w+/.=-])[\w+/-]{16,}+=*+(?![.(]\w)", re.ASCII)
_GENERATED = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=(?:.*?\d){2})")


def bound_to_any(names: list[Name], text: str, is_config: bool) -> Iterator[Credential]:
    covered = 0
    for name in names:
        if name.start >= covered:
            for credential in (*bound_to(name, text, len(text), is_config), *generated_after(name, text)):
                covered = max(covered, credential.end)
                yield credential


def bound_to(name: Name, text: str, end: int, is_config: bool) -> Iterator[Credential]:
    """The secrets that follow a name, before `end`."""
    end = min(end, name.end + _LONGEST_VALUE)
    for start, stop, binding in _values(name, text, end, is_config):
        if default := _DEFAULT.fullmatch(text, start, stop):
            start, stop = default.span(1)
        if is_secret(name, text[start:stop], binding):
            yield Credential(start, stop, name.kind)


def generated_after(name: Name, text: str) -> Iterator[Credential]:
    """A run that only a generator makes is a secret anywhere in the statement of one, whatever stands between."""
    if name.holds is not Holds.OTHER and (statement := _SAME_STATEMENT.match(text, name.end)):
        for run in _RUN.finditer(text, name.end, statement.end() + _LONGEST_PHRASE):
            is_near = run.start() < statement.end()
            if is_near and _GENERATED.match(run[0]) and is_secret(name, run[0], Binding.NEARBY):
                yield Credential(run.start(), (_RUN.match(text, run.start()) or run).end(), name.kind)


def _values(name: Name, text: str, end: int, is_config: bool) -> Iterator[tuple[int, int, Binding]]:
    if not (gap := _GAP.match(text, name.end, end)):
        return
    start = gap.end()
    assigned = Binding.SETTING if is_config else Binding.STATED
    if not (gap["assigns"] or gap["says"]) and (spaced := _set_by_a_space(name, text, start, end, is_config)):
        yield *spaced, assigned
    elif gap["assigns"] and (opening := _BLOCK_OPENING.match(text, start, end)):
        binding = assigned if is_config else Binding.PASSED
        yield from ((*span, binding) for span in _lines_below(name, text, opening.end(), end))
    elif quoted := _QUOTED.match(text, start, end):
        yield *quoted.span(2), assigned if gap["assigns"] else Binding.PASSED
    elif word := _WORD.match(text, start, end):
        yield from _bare_value(name, gap, word, is_config)
    if gap["assigns"]:
        # A type, a default or a call may stand between the name and its string.
        line_end = end if (newline := text.find("\n", start, end)) < 0 else newline
        for quoted in islice(_QUOTED.finditer(text, start, line_end), 3):
            if re.search(r"[=(|?,] ?$", before := text[start : quoted.start()]) and not re.search(r", .*[:=]", before):
                yield *quoted.span(2), Binding.NEARBY


def _set_by_a_space(name: Name, text: str, start: int, end: int, is_config: bool) -> tuple[int, int] | None:
    """The value in a line such as `ENV DB_PASSWORD value` or Gradle's `storePassword "value"`."""
    opening = _OPENING.search(text, max(name.start - _LONGEST_OPENING, 0), name.start)
    if not opening:
        return None
    if quoted := _QUOTED.match(text, start, end):
        is_setting = opening["keyword"] or name.holds is Holds.PASSWORD
        return quoted.span(2) if is_setting and _LINE_END.match(text, quoted.end()) else None
    if opening["keyword"]:
        return rest.span() if (rest := _UP_TO_COMMENT.match(text, start, end)) else None
    word = _WORD.match(text, start, end) if is_config and name.holds is Holds.PASSWORD else None
    return word.span() if word and _LINE_END.match(text, word.end()) and not _CODE.fullmatch(word[0]) else None


def _bare_value(
    name: Name, gap: re.Match[str], word: re.Match[str], is_config: bool
) -> Iterator[tuple[int, int, Binding]]:
    text, (start, end) = word.string, word.span()
    rest = _UP_TO_COMMENT.match(text, start, max(end, min(word.endpos, start + _LONGEST_PHRASE)))
    line_end = rest.end() if rest else end
    if gap[0] == "=" and (following := _NEXT_ASSIGNMENT.search(text, start, line_end)):
        # In a command, an address or a connection string, several values share a line.
        end = line_end = min(end, following.start())
    if _CODE.fullmatch(text[start:line_end]) or _CODE.fullmatch(text[start:end]):
        yield start, start + len(word[0].rstrip(";,)]}")), Binding.NEARBY
    elif gap["assigns"] and is_config:
        yield start, line_end, Binding.SETTING
    elif _VARIABLE.fullmatch(word[0]):
        yield start, end, Binding.NEARBY
    elif gap["assigns"]:
        is_whole_statement = end == line_end and ("=" not in gap[0] or (gap[0] == "=" and name.text.isupper()))
        yield start, end, Binding.STATED if is_whole_statement else Binding.PASSED
    else:
        is_marked = gap["says"] or name.text.isupper() or name.text.startswith("-")
        yield start, end, Binding.PASSED if is_marked else Binding.NEARBY


def _lines_below(name: Name, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The lines that are indented under a name, up to the first that is a key of its own."""
    own_line = text[max(name.start - _LONGEST_VALUE, 0) : name.start].rpartition("\n")[2]
    indent = len(own_line) - len(own_line.lstrip(" \t-"))
    while start < end and (line := _INDENTED_LINE.match(text, start, end)):
        if len(line[1]) <= indent or _KEY.match(line[2]):
            return
        yield line.span(2)
        start = line.end()
