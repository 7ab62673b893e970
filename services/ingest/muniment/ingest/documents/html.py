"""Read the text of an HTML page. Each word stays on the line that it has in the file."""

import re
from collections import defaultdict
from html.parser import HTMLParser

from muniment.ingest.documents.document import Document, Mark

_UNREAD = {"script", "style", "svg", "template", "nav", "title", "select"}
"""What a reader does not see as the page's text. A `nav` repeats on every page of a site."""
_INLINE = {
    "a",
    "abbr",
    "b",
    "cite",
    "code",
    "em",
    "font",
    "i",
    "kbd",
    "mark",
    "s",
    "small",
    "span",
    "strong",
    "tt",
    "u",
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_QUOTING = re.compile(r"(?is)<(pre|code|script|style)\b(?:(?!</?\1\b).)*+</\1")
_TEMPLATE_SYNTAX = re.compile(
    r"""\{[%{#] | <[%?](?!xml) | <\#                                   # Django, Jinja, Handlebars, Go, ERB, PHP.
    | \s(?:th:[\w-]++|\*ng\w++|ng-[\w-]++|v-[\w:-]++|\[\(?[\w.-]++\)?\]|\([\w.-]++\))=["']   # Thymeleaf, Angular, Vue.
    | <(?:ng-[\w-]++|router-outlet)\b | @(?:if|for|switch)\ \(""",
    re.VERBOSE,
)


def is_template(text: str) -> bool:
    """Whether a program fills this page in. A manual may quote such syntax in its samples of code."""
    return bool(_TEMPLATE_SYNTAX.search(_QUOTING.sub("", text)))


def read_html(text: str) -> Document:
    parser = _Parser()
    parser.feed(text)
    parser.close()
    document = parser.document
    in_samples = {number for sample in document.samples for number in sample}
    for number in range(1, text.removesuffix("\n").count("\n") + 2):
        line = "".join(parser.pieces.get(number, ()))
        document.lines.append(line.rstrip() if number in in_samples else " ".join(line.split()).strip("| "))
    document.title = " ".join(document.title.split())
    return document


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.document = Document()
        self.pieces: defaultdict[int, list[str]] = defaultdict(list)
        """The text, by line."""
        self._unread = ""
        """The open element whose content is passed over."""
        self._heading_level = 0
        self._sample_start = 0
        self._span: list[str] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line = self.getpos()[0]
        if self._unread or tag in _UNREAD:
            self._unread = self._unread or tag
            return
        if tag not in _INLINE and tag != "pre" and not self._sample_start:
            self.pieces[line].append(" | " if tag in ("td", "th") else " ")
        if tag in _HEADINGS:
            self._heading_level = _HEADINGS[tag]
        elif tag == "pre":
            self._sample_start = line
        elif tag in ("code", "tt") and not self._sample_start:
            self._span = []
        elif tag == "a" and (address := dict(attrs).get("href")):
            self.document.addresses.append(Mark(line, address))

    def handle_endtag(self, tag: str) -> None:
        line = self.getpos()[0]
        if self._unread:
            self._unread = "" if tag == self._unread else self._unread
        elif tag in _HEADINGS:
            self._heading_level = 0
        elif tag == "pre" and self._sample_start:
            self.document.samples.append(range(self._sample_start, line + 1))
            self._sample_start = 0
        elif tag in ("code", "tt") and self._span is not None:
            self.document.code_spans.append(Mark(line, "".join(self._span).strip()))
            self._span = None
        if tag not in _INLINE:
            self.pieces[line].append(" ")

    def handle_data(self, data: str) -> None:
        if self._unread:
            self.document.title += data if self._unread == "title" else ""
            return
        if self._span is not None:
            self._span.append(data)
        for number, text in enumerate(data.split("\n"), self.getpos()[0]):
            self.pieces[number].append(text)
            if self._heading_level and text.strip():
                self.document.heading_levels.setdefault(number, self._heading_level)
                self._heading_level = 0
