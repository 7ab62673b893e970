"""A note's outline while a reader fills it in, whatever the markup."""

import re
import unicodedata
from urllib.parse import unquote

from muniment.ingest.notes import mentions
from muniment.shared.notes import Link, LinkForm, Mention, MentionForm, Note, Sample, Section

_MAX_HEADING = 200
_MAX_TARGET = 500
_MAX_DEPTH = 8
_MAX_LANGUAGE = 40
_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_EXPLICIT_TARGET = re.compile(r"<([^<>]+)>$")
_ROLE_KINDS = {
    **dict.fromkeys(("func", "meth", "function", "method", "classmethod", "staticmethod", "decorator"), "fn"),
    **dict.fromkeys(("class", "exc", "exception", "struct", "enum", "type"), "class"),
    **dict.fromkeys(("attr", "attribute", "property", "data", "const", "member", "var"), "attr"),
    **dict.fromkeys(("mod", "module"), "module"),
    **dict.fromkeys(("file", "source"), "file"),
    **dict.fromkeys(("obj", "any", "macro"), ""),
}


def kind_of_role(role: str) -> str | None:
    """The kind of code that a Sphinx role or directive names, or None if it names something else."""
    return _ROLE_KINDS.get(role.rpartition(":")[2].removeprefix("auto"))


class Draft:
    def __init__(self) -> None:
        self.note = Note()
        self.labels: list[str] = []
        self.problems: list[str] = []
        self.owner = ""
        self.module = ""
        self._headings: list[tuple[int, str]] = []
        self._section_start = 1

    def set_title(self, title: str) -> None:
        self.note.title = title.strip()[:_MAX_HEADING]

    def add_heading(self, level: int, text: str, line: int) -> None:
        self._close_section(line - 1)
        text = text.strip()[:_MAX_HEADING]
        level = min(level, _MAX_DEPTH)
        if level == 1 and not self._headings and not self.note.title:
            self.note.title = _without_markup(text)
        self._headings = [heading for heading in self._headings if heading[0] < level] + [(level, text)]
        self.owner = mentions.class_of_headings([text for _, text in self._headings])

    def add_wikilink(self, inner: str, line: int, embeds: bool = False) -> None:
        target, _, fragment = inner.partition("|")[0].removesuffix("\\").partition("#")
        self._add_link(target, line, LinkForm.WIKI, fragment, embeds)

    def add_address(self, address: str, line: int, embeds: bool = False) -> None:
        if address.startswith("sym://"):
            self.add_mention(unquote(address), line, MentionForm.ROLE)
        elif not _ADDRESS.match(address):
            target, _, fragment = address.partition("#")
            self._add_link(unquote(target.partition("?")[0]), line, LinkForm.PATH, unquote(fragment), embeds)

    def add_role(self, role: str, content: str, line: int) -> None:
        """A role of Sphinx, in reStructuredText or in MyST."""
        target = explicit[1] if (explicit := _EXPLICIT_TARGET.search(content)) else content
        if role == "doc":
            self.add_address(target, line)
        elif role == "ref":
            self._add_link(target.lower(), line, LinkForm.LABEL)
        elif (kind := kind_of_role(role)) is not None and not role.startswith("external"):
            # A leading `!` turns the cross-reference off, as authors do for what no longer exists.
            form = MentionForm.CODE if target.startswith("!") else MentionForm.ROLE
            self.add_mention(target.lstrip("~!"), line, form, kind)

    def add_mention(self, text: str, line: int, form: MentionForm, kind: str = "") -> Mention | None:
        """Record the text if it can name code."""
        named = mentions.name_in(text)
        if named is None:
            return None
        name, evident_kind = named
        kind = "file" if evident_kind == "file" else kind or evident_kind
        mention = Mention(text, line, name, form, kind, self.owner, self.module)
        self.note.mentions.append(mention)
        return mention

    def add_sample(self, code: str, first_line: int, language: str = "") -> None:
        samples, end = self.note.samples, first_line + code.count("\n")
        if samples and samples[-1].end == first_line - 1:  # An indented block arrives line by line.
            samples[-1].end = end
        else:
            samples.append(Sample(first_line, end, language.lower()[:_MAX_LANGUAGE]))
        for name, offset in mentions.names_in_sample(code):
            self.note.mentions.append(Mention(name, first_line + offset, name, MentionForm.SAMPLE))

    def add_tag(self, tag: str) -> None:
        if tag := unicodedata.normalize("NFC", tag).strip("#/ ").lower()[:_MAX_HEADING]:
            self.note.tags.append(tag)

    def finish(self, last_line: int) -> Note:
        self._close_section(max(last_line, self._section_start))
        self.note.tags = list(dict.fromkeys(self.note.tags))
        return self.note

    def _add_link(self, target: str, line: int, form: LinkForm, fragment: str = "", embeds: bool = False) -> None:
        if (target := target.strip()) and len(target) <= _MAX_TARGET:
            fragment = fragment.strip()[:_MAX_HEADING]
            self.note.links.append(Link(unicodedata.normalize("NFC", target), line, form, fragment, embeds))

    def _close_section(self, end: int) -> None:
        if end >= self._section_start:
            headings = [_without_markup(text) for _, text in self._headings]
            self.note.sections.append(Section(headings, self._section_start, end))
            self._section_start = end + 1


def _without_markup(heading: str) -> str:
    heading = re.sub(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|!?\[([^\[\]]*)\]\([^()]*\)", r"\1\2", heading)
    return re.sub(r":[\w:]+:(?=`)|`|\*\*|\{#[^{}]*\}|<(?:/\w+|\w+ [^<>]*=[^<>]*)>", "", heading).strip()
