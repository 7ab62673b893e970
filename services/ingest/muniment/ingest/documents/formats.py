"""The reader of each kind of document."""

from muniment.graph.contents import Reading
from muniment.ingest.documents.canvas import read_canvas
from muniment.ingest.documents.html import read_html
from muniment.ingest.documents.notebook import read_notebook
from muniment.ingest.documents.outliner import reading_of

BINARY_READERS = ("pdf", "word")
_TEXT_READERS = {"canvas": read_canvas, "html": read_html, "notebook": read_notebook}


def read_text_document(text: str, reader: str) -> Reading:
    return reading_of(_TEXT_READERS[reader](text), reader)


def read_binary_document(content: bytes, reader: str) -> Reading:
    # Their libraries are slow to load, and most vaults need neither.
    if reader == "pdf":
        from muniment.ingest.documents.pdf import read_pdf

        return reading_of(read_pdf(content), reader)
    from muniment.ingest.documents.word import read_word

    return reading_of(read_word(content), reader)
