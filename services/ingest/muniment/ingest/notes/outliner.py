"""Outline one note. Like every outline, it depends on the text and the reader alone."""

import msgspec
from blake3 import blake3

from muniment.ingest.notes.asciidoc import read_asciidoc
from muniment.ingest.notes.draft import Draft
from muniment.ingest.notes.markdown import read_markdown
from muniment.ingest.notes.note_names import NoteDetail
from muniment.ingest.notes.org import read_org
from muniment.ingest.notes.rst import looks_like_rst, read_rst
from muniment.shared.notes import LinkForm, MentionForm
from muniment.shared.outline import Interface, Outline

_LAYOUT = b" \t\n#*-=|>"


def outline_note(text: str, reader: str) -> tuple[Interface, Outline]:
    """`reader` comes from `catalog.note_reader_for`."""
    if reader == "text":
        return Interface(reader), Outline()
    lines = text.removesuffix("\n").split("\n")
    draft = Draft()
    if reader == "rst" or (reader == "plain" and looks_like_rst(text)):
        read_rst(lines, draft)
    elif reader == "org":
        read_org(lines, draft)
    elif reader == "asciidoc":
        read_asciidoc(lines, draft)
    else:
        read_markdown(lines, draft, is_mdx=reader == "mdx")
    return finish_note(draft, lines, reader)


def finish_note(draft: Draft, lines: list[str], reader: str) -> tuple[Interface, Outline]:
    note = draft.finish(len(lines))
    for section in note.sections:
        section.digest = _digest(lines[section.start - 1 : section.end])
    numbers = [each.line for each in note.mentions if each.form is not MentionForm.SAMPLE]
    numbers += [link.line for link in note.links if link.form is LinkForm.PATH]
    numbers += [number for number, line in enumerate(lines, 1) if "`" in line]
    note.line_digests = {number: _digest(lines[number - 1 : number], b"line") for number in dict.fromkeys(numbers)}
    note.line_digests |= {each.start: _digest(lines[each.start - 1 : each.end], b"line") for each in note.samples}
    detail = NoteDetail(sorted(set(note.aliases)), sorted(set(draft.labels)))
    return Interface(reader, detail=msgspec.msgpack.encode(detail)), Outline(note=note, problems=draft.problems)


def _digest(lines: list[str], salt: bytes = b"") -> int:
    """The salt keeps a section of one line from having that line's digest."""
    words = "".join(lines).encode(errors="replace").translate(None, _LAYOUT)
    return int.from_bytes(blake3(salt + words).digest(7))
