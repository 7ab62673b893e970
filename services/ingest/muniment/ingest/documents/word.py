"""Read a Word document by way of HTML, a paragraph or a row of a table to a line. Word has no fixed pages."""

import io
import re
from zipfile import BadZipFile

import mammoth

from muniment.ingest.documents.document import Document
from muniment.ingest.documents.html import read_html
from muniment.ingest.passages import Part
from muniment.ingest.skips import Skip
from muniment.shared.credentials import mask

_STYLES = "p[style-name='Title'] => h1:fresh"
_ROW_OR_BLOCK_END = re.compile(r"<tr>(?:(?!</tr>).)*+</tr>|</(?:p|h\d|li)>|<[ou]l>")
_LONGEST_HEADING = 80


def read_word(content: bytes) -> Document:
    try:
        converted = mammoth.convert_to_html(io.BytesIO(content), style_map=_STYLES, convert_image=lambda _: [])
    except (BadZipFile, OSError):
        raise Skip("it is locked, damaged, or no Word document; save it as .docx without a password") from None
    blocks = _ROW_OR_BLOCK_END.sub("\\g<0>\n", converted.value.replace("\n", " ")).split("\n")
    document = read_html(_without_empty_lines(blocks))
    starts = sorted({1, *document.heading_levels})
    for start, following in zip(starts, [*starts[1:], len(document.lines) + 1], strict=True):
        heading = mask(document.lines[start - 1])[:_LONGEST_HEADING] if start in document.heading_levels else ""
        document.parts.append(Part(start, following - 1, f"under “{heading}”" if heading else "before any heading"))
    return document


def _without_empty_lines(blocks: list[str]) -> str:
    return "".join(block + "\n" * bool(re.sub(r"<[^>]*>", "", block).strip()) for block in blocks)
