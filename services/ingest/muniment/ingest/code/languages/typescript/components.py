"""Cut a Vue, Svelte or Astro component down to a script that has the same lines.

Of the markup, only the names in its expressions and its components' tags are kept, as statements.
"""

import re

MARKUP = "$markup"
"""The label of the blocks that hold those statements."""

_SCRIPT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b((?:\"[^\"]*\"|'[^']*'|[^>\"'<])*)(?<!/)>(.*?)(?:</\1\s*>|\Z)", re.DOTALL
)
_LANGUAGE = re.compile(r"""<script\b[^>]{0,500}?\blang=["']?(tsx|ts|typescript)\b""")
_TAG = r"<(?P<tag>[A-Z][\w.]*|[a-z]\w*(?:-\w+)+)"
VUE_MARKUP = re.compile(rf"""{_TAG}|\{{\{{(?P<code>[^{{}}]*)\}}\}}|(?<=\s)(?:[@:]|v-)[\w.:-]*="(?P<bound>[^"]*)\"""")
SVELTE_MARKUP = re.compile(rf"{_TAG}|\{{(?:[#:/@]\w+)?(?P<code>[^{{}}]*)|(?<=\s)(?:use|transition):(?P<bound>\w+)")
ASTRO_MARKUP = re.compile(
    rf"{_TAG}|\{{(?:/\*[^*]*\*/|\.\.\.)?(?P<code>(?:[^{{}}<]|<(?![A-Za-z/>]))*)"
    r"|>\s*\)?\s*:(?P<bound>[^{}<]*)\}",
)
_FRONTMATTER = re.compile(r"(\s*)---(.*?)^---", re.DOTALL | re.MULTILINE)
_NAME = re.compile(
    r"""'[^'\n]*'|"[^"\n]*"|`[^`$]*(?:`|\$?\Z)|(?<![\w$.])([A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*)(\()?|\n"""
)
_KEYWORDS = re.compile(
    r"(if|else|in|of|as|new|typeof|instanceof|void|delete|await|async|function|return|const|let|var|catch|class|for|"
    r"while|do|try|switch|case|default|throw|import|export|break|continue|finally|with|yield|super|debugger)\b"
)


def grammar_of(component: str) -> str:
    match = _LANGUAGE.search(component)
    return "javascript" if match is None else "tsx" if match[1] == "tsx" else "typescript"


def script_of(component: str, markup: re.Pattern[str]) -> str:
    pieces, position = [], 0
    for block in _SCRIPT.finditer(component):
        pieces.append(_uses(component[position : block.start()], markup))
        if block[1] == "script" and "json" not in block[2]:
            pieces += (_lines(block[2]), block[3], _lines(component[block.end(3) : block.end()]), ";")
        else:
            pieces.append(_lines(block[0]))
        position = block.end()
    return "".join((*pieces, _uses(component[position:], markup)))


def astro_script_of(component: str) -> str:
    frontmatter = _FRONTMATTER.match(component)
    if frontmatter is None:
        return script_of(component, ASTRO_MARKUP)
    return f"{frontmatter[1]}{frontmatter[2]};{script_of(component[frontmatter.end() :], ASTRO_MARKUP)}"


def _lines(text: str) -> str:
    return "\n" * text.count("\n")


def _uses(text: str, markup: re.Pattern[str]) -> str:
    pieces, position = [], 0
    for match in markup.finditer(text):
        pieces.append(_lines(text[position : match.start()]))
        if tag := match["tag"]:
            pieces.append("".join(word[0].upper() + word[1:] for word in tag.rstrip(".").split("-")) + "();")
        else:
            code = match["code"] or match["bound"] or ""
            pieces += (*map(_statement, _NAME.finditer(code)), "\n" * (match[0].count("\n") - code.count("\n")))
        position = match.end()
    return "".join((f"{MARKUP}: {{", *pieces, "}", _lines(text[position:])))


def _statement(name: re.Match[str]) -> str:
    if name[1] is None or _KEYWORDS.match(name[1]):
        return _lines(name[0])
    return f"{name[1]}{'()' if name[2] == '(' else ''};"
