"""Outline and cut a `Document`: as a note, and a notebook's code cells also as code."""

from collections.abc import Iterable

from msgspec.structs import replace

from muniment.graph.contents import Reading
from muniment.ingest.code.outliner import outline_code
from muniment.ingest.documents.document import Document
from muniment.ingest.documents.notebook import without_commands
from muniment.ingest.masking import mask_file
from muniment.ingest.notes.draft import Draft
from muniment.ingest.notes.embedded_data import without_data_addresses, without_embedded_data
from muniment.ingest.notes.inline import read_names
from muniment.ingest.notes.markdown import read_markdown_lines
from muniment.ingest.notes.outliner import finish_note
from muniment.ingest.passages import cut_passages
from muniment.shared.credentials import mask
from muniment.shared.notes import MentionForm


def reading_of(document: Document, reader: str) -> Reading:
    in_code = _numbers(document.code)
    prose = without_embedded_data(mask(_text(document, set(range(1, len(document.lines) + 1)) - in_code)))
    lines = prose.split("\n")
    interface, outline = finish_note(_draft(document, lines), lines, reader)
    passages = cut_passages(prose, outline, document.parts)
    if in_code:
        code = without_data_addresses(mask_file(_text(document, in_code), document.code_reader))
        is_python = document.code_reader == "python"
        interface, of_code = outline_code(without_commands(code) if is_python else code, document.code_reader)
        cells = [replace(passage, is_code_cell=True) for passage in cut_passages(code, of_code, document.parts)]
        passages = sorted(passages + cells, key=lambda passage: passage.start)
        outline = replace(of_code, note=outline.note, problems=of_code.problems + outline.problems)
    return Reading(interface, outline, passages)


def _text(document: Document, shown: set[int]) -> str:
    return "\n".join(line if number in shown else "" for number, line in enumerate(document.lines, 1))


def _draft(document: Document, lines: list[str]) -> Draft:
    """`lines` are masked, and the document's own texts are not."""
    draft = Draft()
    draft.problems += document.problems
    draft.set_title(mask(document.title))
    for span in document.markdown:
        read_markdown_lines(lines, span, draft)
    for number, level in sorted(document.heading_levels.items()):
        draft.add_heading(level, lines[number - 1], number)
    for number, address in document.addresses:
        draft.add_address(mask(address), number)
    spans = {(number, code) for number, code in document.code_spans if code in lines[number - 1]}
    for number, code in sorted(spans):
        draft.add_mention(code, number, MentionForm.CODE)
    for span in document.samples:
        draft.add_sample("\n".join(lines[span.start - 1 : span.stop - 1]), span.start)
    marked = _numbers([*document.markdown, *document.samples]) | {number for number, _ in spans}
    for number, line in enumerate(lines, 1):
        if line and number not in marked:
            read_names(line, number, draft)
    return draft


def _numbers(spans: Iterable[range]) -> set[int]:
    return {number for span in spans for number in span}
