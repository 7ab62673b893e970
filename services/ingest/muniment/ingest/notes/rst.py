"""Read reStructuredText with the roles and directives of Sphinx. Nothing that a directive names is opened or run."""

import re

from muniment.ingest.notes.draft import Draft, kind_of_role
from muniment.ingest.notes.inline import opens_item
from muniment.ingest.notes.mentions import is_distinctive
from muniment.shared.notes import MentionForm

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}+\s*+")
_EXPLICIT = re.compile(
    r"\.\.(?: ++(?:_(?P<label>[^:]++):\s*+$|(?P<directive>[\w:-]{1,60}?)::(?:\s|$)|(?P<note>\[))?|$)"
)
_INLINE = re.compile(r"`(?:`(?P<literal>[^`]{1,400}+)``|(?P<content>[^`]{1,400}+)`(?P<link>_)?)")
_ROLE = re.compile(r":([\w:+-]+):\Z")
_MAX_ROLE = 40
_MAX_NAME = 200
_MEMBER_DIRECTIVES = ("method", "attribute", "property", "member")
_FIELD = re.compile(r":([\w -]{1,60}+): ++(.+)")
_CODE_DIRECTIVES = {"code", "code-block", "console", "doctest", "parsed-literal", "sourcecode", "testcode", "testsetup"}
_OPAQUE_DIRECTIVES = {"graphviz", "highlight", "index", "math", "raw"}
_EVIDENCE = re.compile(r"^\.\. (?:_|[\w:-]{1,60}?::)|^([=~^*#\"-])\1{3,}+\n|:`|::\n\n ", re.MULTILINE)


def looks_like_rst(text: str) -> bool:
    return bool(_EVIDENCE.search(text)) and not text.startswith("---\n") and "\n```" not in text


def read_rst(lines: list[str], draft: Draft) -> None:
    _Reader(lines, draft).read()


class _Reader:
    """Indexes count from 0, so the line at an index is numbered one higher."""

    def __init__(self, lines: list[str], draft: Draft) -> None:
        self._lines = lines
        self._draft = draft
        self._styles: list[tuple[str, bool]] = []
        """Headings take their levels from the order in which their styles first appear."""
        self._last_class = ""

    def read(self) -> None:
        index = 0
        while index < len(self._lines):
            text = self._lines[index].lstrip()
            if not text:
                index += 1
            elif text.startswith("..") and (explicit := _EXPLICIT.match(text)):
                index = self._read_explicit(explicit, index)
            else:
                index = self._read_heading(index) or self._read_paragraph(index)

    def _read_heading(self, index: int) -> int | None:
        first, second, third = (*self._lines[index : index + 3], "", "")[:3]
        if _ADORNMENT.fullmatch(first) and second.strip() and third.rstrip() == first.rstrip():
            style, title, end = (first[0], True), second, index + 3
        elif not first[0].isspace() and _ADORNMENT.fullmatch(second) and not _ADORNMENT.fullmatch(first):
            style, title, end = (second[0], False), first, index + 2
        else:
            return None
        if style not in self._styles:
            self._styles.append(style)
        self._draft.add_heading(self._styles.index(style) + 1, title, index + 1)
        self._read_inline("# " + title, end - 1)
        return end

    def _read_paragraph(self, start: int) -> int:
        end = start + 1
        while end < len(self._lines) and (line := self._lines[end].lstrip()) and not line.startswith(".. "):
            end += 1
        text = "\n".join(self._lines[start:end])
        if text.lstrip().startswith(">>>"):
            self._draft.add_sample(text, start + 1)
            return end
        if text.startswith(":") and len(self._draft.note.sections) <= 1:
            self._read_fields(start, end)
        if "`" in text:
            self._read_inline(text, start + 1)
        if text.rstrip().endswith("::"):
            last = self._lines[end - 1]
            return self._read_sample(end, len(last) - len(last.lstrip(" \t*-")))
        return end

    def _read_fields(self, start: int, end: int) -> None:
        """A field list at the top of a document is its frontmatter."""
        for line in self._lines[start:end]:
            if field := _FIELD.match(line):
                self._draft.note.properties.setdefault(field[1].lower(), []).append(field[2].strip())

    def _read_explicit(self, explicit: re.Match[str], index: int) -> int:
        directive, argument = explicit["directive"], explicit.string[explicit.end() :].strip()
        indent = len(self._lines[index]) - len(explicit.string)
        if explicit["label"]:
            self._draft.labels.append(explicit["label"].strip("`").lower())
        elif directive in _CODE_DIRECTIVES:
            return self._read_sample(index + 1, indent, argument)
        elif directive == "toctree":
            return self._read_toctree(index + 1, indent)
        elif directive in _OPAQUE_DIRECTIVES or not (directive or explicit["note"]):
            return self._block_end(index + 1, indent)
        elif directive in ("include", "literalinclude"):
            self._draft.add_address(argument, index + 1, embeds=True)
        elif not (directive and self._read_definition(directive, argument, index + 1)):
            self._read_inline(argument, index + 1)
        return index + 1

    def _read_definition(self, directive: str, argument: str, number: int) -> bool:
        """Follow a directive that documents code, and say whether it was one."""
        draft, kind = self._draft, kind_of_role(directive.replace("currentmodule", "module"))
        if kind is None:
            return False
        name = argument.partition("(")[0].strip().rpartition(" ")[2][:_MAX_NAME]
        # Members often stand under headings of their own, far below their class.
        if not directive.endswith(_MEMBER_DIRECTIVES):
            draft.owner = ""
        elif not is_distinctive(draft.owner):
            draft.owner = self._last_class or draft.owner
        if kind == "module":
            draft.module = ""
        if not directive.endswith("currentmodule"):
            draft.add_mention(name, number, MentionForm.DEFINITION, kind)
        if kind == "class":
            draft.owner = self._last_class = name
        elif kind == "module" and name != "None":
            draft.module = name
        return True

    def _read_toctree(self, start: int, indent: int) -> int:
        end = self._block_end(start, indent)
        for index in range(start, end):
            if (entry := self._lines[index].strip()) and not entry.startswith(":") and "*" not in entry:
                self._draft.add_role("doc", entry, index + 1)
        return end

    def _read_sample(self, start: int, indent: int, language: str = "") -> int:
        end = self._block_end(start, indent)
        self._draft.add_sample("\n".join(self._lines[start:end]), start + 1, language)
        return end

    def _block_end(self, start: int, indent: int) -> int:
        """The index of the first line with text that is indented no further than `indent`."""
        for index in range(start, len(self._lines)):
            if self._lines[index][: indent + 1].strip():
                return index
        return len(self._lines)

    def _read_inline(self, text: str, line: int) -> None:
        counted = 0
        for match in _INLINE.finditer(text):
            line += text.count("\n", counted, match.start())
            counted = match.start()
            content = " ".join((match["literal"] or match["content"]).split())
            if match["link"]:
                if content.endswith(">"):
                    self._draft.add_address(content[:-1].rpartition("<")[2], line)
            elif text[counted - 1 : counted] == ":" and (role := _ROLE.search(text, counted - _MAX_ROLE, counted)):
                self._draft.add_role(role[1], content, line)
            elif match["content"] and " <" in content and content.endswith(">"):  # The default role, with a target.
                self._draft.add_role("obj", content, line)
            else:
                self._draft.add_mention(content, line, MentionForm.LISTED if opens_item(match) else MentionForm.CODE)
