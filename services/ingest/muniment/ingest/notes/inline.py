"""Find links, tags and mentions in a paragraph of Markdown.

Every repetition below is bounded or possessive and stops at the next opening, so the cost is linear.
"""

import html
import re

from muniment.ingest.notes.draft import Draft
from muniment.shared.notes import MentionForm

_INLINE = re.compile(
    r"""
    (?<![\w./@$-]) (?:
        (?P<id>sym://[^\s<>()`\]]*[^\s<>()`\].,;:])
      | (?:https?://|www\.)[^\s<>()`\[\]]*+
      | (?P<prose>(?=[A-Za-z][a-z0-9]*+(?:[_A-Z]|[./]\w|\(\))|_\w)\w++(?:[./-]\w++)*+(?:\(\))?)
    )
  | (?=[\\`{!\[\]<\#]) (?:
        \\[\\`\[\]\#!<]
      | (?:\{(?P<role>[\w:]{1,40}+)\})? (?P<ticks>`++) (?:(?P<code>[\s\S]{1,1000}?)(?<!`)(?P=ticks)(?!`))?
      | (?P<embed>!)? \[\[ (?P<wikilink>[^\[\]\n|]++) (?:\|(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)? \]\]
        # With a path, an anchor or a file's name in parentheses it is a Markdown link, as `[[1]](a.md)` is.
        (?!\([^()\s/\#]{0,200}?(?:[/\#]|\.[A-Za-z]\w{0,8}+(?:[)?]|\s["'])))
      | (?P<opening>!?\[)
      | (?P<closing>\]) (?:
            \(\s{0,8}+ (?:<(?P<spaced>[^<>\n]*+)> | (?P<address>(?:[^()\n\[]|\([^()\n\[]*+\)){1,1000}+)) [^()\n\[]*+\)
          | \[(?P<reference>\w++(?:\.\w++)++)\]
        )?
      | <!--(?:(?!<!--)[\s\S])*?-->
      | <[A-Za-z][\w.-]*+\s(?P<attributes>[^<>=]*+=[^<>]*+)>
      | (?<![^\s>*_~=|,;])\#(?P<tag>[^\s!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f\u3000-\u303f\uff01-\uff1f]++)
    )
    """,
    re.VERBOSE,
)
_TITLE = re.compile(r"""\s["']""")
_HREF = re.compile(r"""\b(?:href|to)=["']([^"']*+)""")
_ITEM_OPENING = re.compile(r"[ \t>]*(?:[-*+|]|\d+[.)]|\#+)[ \t*_\[]*")
_MAX_ITEM_OPENING = 24


def read_inline(text: str, first_line: int, draft: Draft) -> None:
    line, counted = first_line, 0
    open_brackets: list[str] = []
    for match in _INLINE.finditer(text):
        if match.lastgroup is None:
            continue
        line += text.count("\n", counted, match.start())
        counted = match.start()
        if match["prose"]:
            _read_prose(match["prose"], line, draft)
        elif match["wikilink"]:
            draft.add_wikilink(match["wikilink"], line, bool(match["embed"]))
        elif match["code"]:
            _read_code_span(match, line, draft)
        elif match["opening"]:
            open_brackets.append(match["opening"])
        elif match["closing"] and open_brackets:
            _read_link_end(match, open_brackets.pop() == "![", line, draft)
        elif match["tag"] and not match["tag"].isdigit():
            draft.add_tag(match["tag"])
        elif match["id"]:
            draft.add_mention(match["id"], line, MentionForm.ROLE)
        elif match["attributes"] and (href := _HREF.search(match["attributes"])):
            draft.add_address(html.unescape(href[1]), line)


def read_names(text: str, line: int, draft: Draft) -> None:
    """Find what has the shape of a name or a path in one line that is not Markdown."""
    for match in _INLINE.finditer(text):
        if match["prose"]:
            _read_prose(match["prose"], line, draft)


def _read_prose(word: str, line: int, draft: Draft) -> None:
    # Abbreviations such as `e.g` and `API` have the shape of names, and `_this_` is emphasis.
    if len(word) > 4 and not (word.isalnum() and word.isupper()) and not (word[0] == word[-1] == "_"):
        draft.add_mention(word, line, MentionForm.PROSE)


def _read_code_span(match: re.Match[str], line: int, draft: Draft) -> None:
    code = " ".join(match["code"].split())
    if match["role"]:
        draft.add_role(match["role"], code, line)
    else:
        draft.add_mention(code, line, MentionForm.LISTED if opens_item(match) else MentionForm.CODE)


def opens_item(match: re.Match[str]) -> bool:
    """Whether only the marker of a list item, a table row or a heading stands before a match on its line."""
    start = max(match.start() - _MAX_ITEM_OPENING, 0)
    _, newline, opening = match.string[start : match.start()].rpartition("\n")
    return bool(newline or start == 0) and bool(_ITEM_OPENING.fullmatch(opening))


def _read_link_end(match: re.Match[str], embeds: bool, line: int, draft: Draft) -> None:
    if match["reference"]:
        draft.add_mention(match["reference"], line, MentionForm.ROLE)
    elif address := match["spaced"] or _TITLE.split(match["address"] or "", maxsplit=1)[0]:
        draft.add_address(html.unescape(address).replace("\\_", "_").strip(), line, embeds)
