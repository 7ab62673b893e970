"""The tools that read a symbol's past, and the import of measured coverage."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from muniment.core.answers import Cursor
from muniment.core.context import Context, Grant
from muniment.core.history.coverage import CoverageImport, import_coverage
from muniment.core.history.symbol_history import SymbolHistory, history_of
from muniment.core.registry import Arguments, Endpoint, operation


class HistoryOf(Arguments):
    target: Annotated[str, Meta(min_length=1, description="A symbol's id or name, or a path. It may be long gone.")]
    cursor: Cursor = ""


class ImportCoverage(Arguments):
    file: Annotated[str, Meta(min_length=1, description="The report's absolute path.")]


@operation("code_history", endpoint=Endpoint.CODE, grant=Grant.READ)
def code_history(context: Context, arguments: HistoryOf) -> SymbolHistory:
    """When a symbol was defined, changed, renamed or removed, in which commits, and the decision behind it."""
    return history_of(context, arguments.target, arguments.cursor)


@operation("coverage_import", grant=Grant.OWNER)
def coverage_import(context: Context, arguments: ImportCoverage) -> CoverageImport:
    """Learn from a coverage.py or LCOV report which tests run which symbols."""
    return import_coverage(context, Path(arguments.file))
