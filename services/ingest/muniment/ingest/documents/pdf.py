"""Read the text of a PDF, a page to a line. Pictures of text are not recognised."""

import re

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from muniment.ingest.documents.document import Document, as_one_line
from muniment.ingest.skips import Skip

_LISTED_PAGES = 10
_HYPHEN_AT_LINE_END = re.compile("[\x02\ufffe]")
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")


def read_pdf(content: bytes) -> Document:
    document, pictured = Document(), []
    try:
        with pypdfium2.PdfDocument(content) as pdf:
            for number, page in enumerate(pdf, 1):
                text = _HYPHEN_AT_LINE_END.sub("", page.get_textpage().get_text_range()).replace("\r\n", "\n")
                document.add_part(f"page {number}", [as_one_line(_CONTROL.sub(" ", text))])
                if not text.strip() and any(page.get_objects(filter=[FPDF_PAGEOBJ_IMAGE])):
                    pictured.append(str(number))
                page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise Skip("it is a locked PDF; save a copy without the password") from None
        raise Skip("it is damaged, or is no PDF") from None
    if not any(document.lines):
        raise Skip("it is a PDF without text, such as a scan; run text recognition on it")
    if pictured:
        pages = ", ".join(pictured[:_LISTED_PAGES]) + ", …" * (len(pictured) > _LISTED_PAGES)
        document.problems.append(f"these pages are pictures without text: {pages}")
    return document
