"""Outline one note. Like every outline, it depends on the text and the reader alone."""

import re

import msgspec
from blake3 import blake3

from muniment.ingest.notes.draft import Draft
from muniment.ingest.notes.markdown import read_markdown
from muniment.ingest.notes.note_names import NoteDetail
from muniment.ingest.notes.rst import looks_like_rst, read_rst
from muniment.shared.outline import Interface, Outline

_LAYOUT = b" \t\n#*-=|>"
_BYLINE_LINES = 12
_LABELLED = re.compile(r"[\s>*_|:-]{0,8}([A-Za-z][A-Za-z ]{0,20}?)[*_ ]{0,3}[:|][*_ ]{0,4}(\S.{0,60})")


def outline_note(text: str, reader: str) -> tuple[Interface, Outline]:
    """`reader` comes from `catalog.note_reader_for`."""
    if reader == "text":
        return Interface(reader), Outline()
    lines = text.removesuffix("\n").split("\n")
    draft = Draft()
    if reader == "rst" or (reader == "plain" and looks_like_rst(text)):
        read_rst(lines, draft)
    else:
        read_markdown(lines, draft, is_mdx=reader == "mdx")
    note = draft.finish(len(lines))
    opening = lines[note.body_start - 1 : note.body_start - 1 + _BYLINE_LINES]
    note.byline = {found[1].lower(): found[2] for found in map(_LABELLED.match, opening) if found}
    note.ticked_tasks = text.count("- [x] ")
    for section in note.sections:
        words = "".join(lines[section.start - 1 : section.end]).encode(errors="replace").translate(None, _LAYOUT)
        section.digest = int.from_bytes(blake3(words).digest(7))
    detail = NoteDetail(sorted(set(note.aliases)), sorted(set(draft.labels)))
    return Interface(reader, detail=msgspec.msgpack.encode(detail)), Outline(note=note, problems=draft.problems)
