"""Read AsciiDoc: titles, attributes, cross-references and includes. Nothing that a file names is opened."""

import re

from muniment.ingest.notes.draft import Draft
from muniment.ingest.notes.inline import read_names
from muniment.shared.notes import MentionForm

_HEADING = re.compile(r"(={1,6}+|#{1,6}+) ++(\S.*)")
_ATTRIBUTE = re.compile(r":([\w-]++): ++(.*)")
_DELIMITER = re.compile(r"-{4,}+|\.{4,}+|/{4,}+|\+{4,}+|```")
_SOURCE = re.compile(r"\[(?:source)?, *+([\w+#-]++)")
_INLINE = re.compile(
    r"""(?<!\\)(?: \b(?P<macro>xref|link|include):++(?P<target>[^\s\[]{1,500}+)\[
      | <<(?P<reference>[^\s<>,]++)(?:,[^<>]*+)?>>
      | \[(?:\[|\#)(?P<anchor>[\w:.-]++)
      | `\+?(?P<code>[^`]{1,200}?)\+?` )""",
    re.VERBOSE,
)


def read_asciidoc(lines: list[str], draft: Draft) -> None:
    index = 0
    while index < len(lines):
        line, index = lines[index].rstrip(), index + 1
        if delimiter := _DELIMITER.fullmatch(line[:3] if line.startswith("```") else line):
            index = _read_block(lines, index, delimiter[0], draft)
        elif heading := _HEADING.match(line):
            draft.add_heading(len(heading[1]), heading[2].rstrip("= "), index)
            _read_inline(heading[2], index, draft)
        elif attribute := _ATTRIBUTE.match(line):
            _read_attribute(attribute[1].lower(), attribute[2], draft)
        elif not line.startswith("//"):
            _read_inline(line, index, draft)


def _read_block(lines: list[str], start: int, delimiter: str, draft: Draft) -> int:
    """Read a listing or pass over a comment, and return the index of the line after it."""
    end = next((at for at in range(start, len(lines)) if lines[at].rstrip() == delimiter), len(lines))
    if delimiter[0] in "-.`":
        source = _SOURCE.match(lines[start - 2]) if start > 1 else None
        draft.add_sample("\n".join(lines[start:end]), start + 1, source[1] if source else "")
        for at in range(start, end):
            if lines[at].startswith("include::"):
                _read_inline(lines[at], at + 1, draft)
    return end + 1


def _read_attribute(key: str, value: str, draft: Draft) -> None:
    draft.note.properties.setdefault(key, []).append(value)
    if key == "doctitle":
        draft.set_title(value)
    elif key in ("tags", "page-tags", "keywords"):
        for tag in value.split(","):
            draft.add_tag(tag)


def _read_inline(text: str, line: int, draft: Draft) -> None:
    for match in _INLINE.finditer(text):
        if match["code"]:
            draft.add_mention(match["code"], line, MentionForm.CODE)
        elif match["anchor"]:
            draft.labels.append(match["anchor"].lower())
        elif match["macro"] == "link":
            draft.add_address(match["target"], line)
        else:
            _read_reference(match["target"] or match["reference"], match["macro"] == "include", line, draft)
    read_names(_INLINE.sub(" ", text), line, draft)


def _read_reference(target: str, embeds: bool, line: int, draft: Draft) -> None:
    if "://" in target:
        return
    if embeds or "#" in target or target.endswith((".adoc", ".asciidoc")):
        # Antora puts a module or a family before the path, and anyone an attribute for a folder.
        draft.add_address(re.split(r"[:$]|\}/?", target)[-1], line, embeds)
    else:
        draft.add_role("ref", target, line)
