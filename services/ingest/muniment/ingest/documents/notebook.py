"""Read a Jupyter notebook: its code cells as one file of code, and its other cells as a note. Outputs are left out."""

import re

from msgspec import Struct

from muniment.ingest.code.catalog import code_reader_for, is_code_reader
from muniment.ingest.documents.document import Document
from muniment.ingest.documents.json_lines import LineFinder, decode_json
from muniment.ingest.skips import Skip

_OTHER_LANGUAGE = re.compile(r"\s*+%%(?!time|capture|prun)")
_TIMED = re.compile(r"(?m)^([ \t]*+)%time(?:it)?(?: +-\w+(?: +\d+\b)?)* +")
_COMMAND = re.compile(
    r"(?m)^([ \t]*+)(?:(?:[\w, ]++= *+)?(?:%%?[A-Za-z]|!(?!=))(?:.*\\\n)*+.*|\?{0,2}[\w.*]+\?{1,2}|\?.*)$"
)


class _Cell(Struct):
    cell_type: str = "raw"
    source: str | list[str] = ""


class _Language(Struct):
    name: str = ""
    language: str = ""
    file_extension: str = ""


class _Metadata(Struct):
    language_info: _Language | None = None
    kernelspec: _Language | None = None


class _Notebook(Struct):
    cells: list[_Cell] = []
    worksheets: list[object] | None = None
    """Where format 3 kept the cells."""
    metadata: _Metadata | None = None


def read_notebook(text: str) -> Document:
    notebook, finder = decode_json(text, _Notebook, "notebook"), LineFinder(text)
    if notebook.worksheets is not None:
        raise Skip("it is a notebook from before format 4; open it in Jupyter and save it")
    document = Document(code_reader=_reader_of(notebook.metadata or _Metadata()))
    for number, cell in enumerate(notebook.cells, 1):
        source = re.sub(r"\r\n?", "\n", "".join(cell.source))
        lines = source.removesuffix("\n").split("\n") if source else []
        span = document.add_part(f"cell {number}", lines, finder.line_of("source", cell.source))
        if cell.cell_type == "markdown":
            document.markdown.append(span)
        elif cell.cell_type == "code" and span:
            is_read = document.code_reader and not _OTHER_LANGUAGE.match(source)
            (document.code if is_read else document.samples).append(span)
    return document


def without_commands(python: str) -> str:
    """IPython's commands are no Python. Every line stays where it is."""
    return _COMMAND.sub(lambda command: command[1] + "pass" + "\n" * command[0].count("\n"), _TIMED.sub(r"\1", python))


def _reader_of(metadata: _Metadata) -> str:
    """Empty for a language that is not read. A notebook that names none is in Python."""
    info, kernel = metadata.language_info or _Language(), metadata.kernelspec or _Language()
    name = (info.name or kernel.language or "python").lower()
    return name if is_code_reader(name) else code_reader_for(f"cell{info.file_extension}") or ""
