"""Turn a Razor component or page into a C# class that has the same lines.

The class is called `COMPONENT`. Its markup becomes the bodies of methods called `MARKUP`, in which each expression is
a statement, and the tag of another component is a call of `TAG`.
"""

import re

COMPONENT, MARKUP, TAG = "__Component", "__Markup", "__Tag"

_DIRECTIVE = re.compile(
    r"^[ \t]*@(using(?![ \t]*\()|inject|model|inherits|implements|namespace|page|layout|attribute|typeparam|rendermode"
    r"|preservewhitespace|addTagHelper|removeTagHelper|tagHelperPrefix)(?:[ \t]+([^\n]*)|[ \t]*$)",
    re.MULTILINE,
)
_IN_MARKUP = re.compile(
    r"(?P<comment>@\*.*?(?:\*@|\Z)|@@)|(?P<members>@(?:code|functions)\s*\{)|@section\s+\w+"
    r"|(?P<statement>@(?=\{|(?:if|for|foreach|while|switch|using|lock)\s*\(|(?:try|do)\s*\{))"
    r"|(?<=\s)(?:@[\w:-]+|On[A-Z]\w*|\w+Changed)=(?:\"(?P<handler>(?!@)[^\"]*)\")?"
    r"|(?P<expression>(?<![A-Za-z0-9])@(?=[\w(]))|<(?P<tag>[A-Z]\w*)(?![\w.])",
    re.DOTALL,
)
_TEXT = r"""//[^\n]*|/\*.*?\*/|"{3}.*?"{3}|@\$?"(?:[^"]|"")*+"|"(?:[^"\\\n]|\\.)*+"|'\\?.'"""
_IN_CODE = re.compile(
    rf"{_TEXT}|(?P<comment>@\*.*?\*@)|(?P<open>[{{(\[])|(?P<close>[}})\]])|(?P<line>@:[^\n]*)"
    r"|(?P<template>@)?<(?P<element>[A-Za-z][\w.:-]*)|(?P<transition>@)",
    re.DOTALL,
)
_NAMES = re.compile(r"(?:await\s+)?\w+|[?!]?\.[A-Za-z_]\w*")
_CONTINUATION = re.compile(r"\s*(?:else|catch|finally)\b")
_STATEMENT = re.compile(r"(?:if|for|foreach|while|switch|using|lock|try|do)\b|\{")
_VOID_ELEMENTS = frozenset({"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track"})


def as_csharp(razor: str) -> str:
    usings, bases = [], []

    def directive(match: re.Match[str]) -> str:
        name, argument = match[1], (match[2] or "").strip().rstrip(";")
        if name in ("using", "namespace"):
            usings.append(f"using {argument};")
        elif name in ("inherits", "implements"):
            bases.append(argument)
        member = {"inject": f"{argument};", "model": f"{argument} Model;"}.get(name)
        return f"@code {{{member}}}" if member else ""

    text = _DIRECTIVE.sub(directive, razor)
    header = f"{''.join(usings)}class {COMPONENT}{' : ' if bases else ''}{','.join(bases)}"
    return f"{header} {{void {MARKUP}() {{{_Translator(text).markup(len(text))}}}}}"


class _Translator:
    """Each method translates from `_position` on, and leaves it after what it has translated."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0

    def markup(self, end: int) -> str:
        pieces = []
        while self._position < end and (match := _IN_MARKUP.search(self._text, self._position, end)):
            pieces.append(self._skip_to(match.start("handler") if match["handler"] else match.end()))
            if match["members"]:
                pieces.append(f"}}{self._code()[:-1]}void {MARKUP}() {{")
            elif match["statement"]:
                pieces.append(self._statement())
            elif match["expression"]:
                pieces.append(_evaluated(self._expression()))
            elif match["handler"]:
                pieces.append(_evaluated(self._take_to(match.end("handler"))))
            elif match["tag"]:
                pieces.append(f"{TAG}({match['tag']});")
        return "".join(pieces) + self._skip_to(end)

    def _take_to(self, end: int) -> str:
        start, self._position = self._position, max(self._position, end)
        return self._text[start:end]

    def _skip_to(self, end: int) -> str:
        return "\n" * self._take_to(end).count("\n")

    def _expression(self) -> str:
        """`(a + b)`, or a chain without spaces such as `a.b(c)[d]`."""
        if self._text.startswith("(", self._position):
            return self._take_to(self._position + 1) + self._code()
        written = ""
        while True:
            name = _NAMES.match(self._text, self._position)
            if name and (name[0][0] in "?!.") == bool(written):
                written += self._take_to(name.end())
            elif self._text.startswith(("(", "["), self._position):
                written += self._take_to(self._position + 1) + self._code()
            else:
                return written

    def _statement(self) -> str:
        """A block with its head, and those that continue it. The variables of a bare block outlive it."""
        if self._text.startswith("{", self._position):
            return self._skip_to(self._position + 1) + self._code()[:-1]
        is_do = self._text.startswith("do", self._position)
        written = self._code(depth=0)
        while _CONTINUATION.match(self._text, self._position):
            written += self._code(depth=0)
        return written + ("while (true);" if is_do else "")

    def _code(self, depth: int = 1) -> str:
        """C# up to and with the bracket that closes the open one or, if none is open, the first block."""
        pieces, is_in_brackets, last = [], depth > 0, "{"
        while match := _IN_CODE.search(self._text, self._position):
            pieces.append(between := self._take_to(match.start()))
            last = between.rstrip()[-1:] or last
            if markup := self._markup_in_code(match, starts_statement=last in "{};:"):
                pieces.append(markup)
                last = ";"
                continue
            pieces.append(self._take_to(match.end()))
            last = last if match[0].startswith("/") else match[0][-1]
            depth += bool(match["open"]) - bool(match["close"])
            if match["close"] and depth <= 0 and (is_in_brackets or match[0] == "}"):
                return "".join(pieces)
        return "".join(pieces) + self._take_to(len(self._text))

    def _markup_in_code(self, match: re.Match[str], *, starts_statement: bool) -> str:
        """Nothing, if what was found is C#."""
        if match["comment"]:
            return f" {self._skip_to(match.end())}"
        if match["template"]:
            return f"() => {{{self.markup(self._element_end(match))}}}"
        if match["line"] or (match["element"] and starts_statement):
            return f"{{{self.markup(match.end() if match['line'] else self._element_end(match))}}}"
        if match["transition"] and starts_statement:
            self._skip_to(match.end())
            return self._statement() if _STATEMENT.match(self._text, match.end()) else _evaluated(self._expression())
        return ""

    def _element_end(self, start: re.Match[str]) -> int:
        name, depth = start["element"], 0
        tags = re.compile(rf'<(/?){re.escape(name)}(?![\w.:-])(?:"[^"]*+"|=>|[^>"])*+>')
        for tag in tags.finditer(self._text, start.start()):
            depth += -1 if tag[1] else not (tag[0].endswith("/>") or name in _VOID_ELEMENTS)
            if depth <= 0:
                return tag.end()
        return start.end()


def _evaluated(expression: str) -> str:
    return f"_ = {expression};"
