"""The tools that read the code graph, and the import of measured coverage."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from muniment.engine.answers import Cursor, line_span, page
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.code.call_sites import call_sites
from muniment.features.code.code_map import CodeMap, code_map_page
from muniment.features.code.coverage import CoverageImport, import_coverage
from muniment.features.code.find import find_symbols
from muniment.features.code.near_names import near_names
from muniment.features.code.nodes import Node
from muniment.features.code.partial_names import files_ending_in, partial_matches
from muniment.shared.credentials import mask

_PARTIAL_SHARE = 4
"""Partial matches are guesses, so a page of them takes only this part of an answer's room."""


class FindSymbol(Arguments):
    name: Annotated[str, Meta(min_length=1, description="Such as Client.send, some words of a name, or a file's name.")]
    cursor: Cursor = ""


class FoundSymbol(Struct, omit_defaults=True):
    id: str
    name: str
    kind: str
    source: str
    lines: str
    signature: str
    partial: bool = False
    """Nothing has the name that was asked for, and this only has its words."""
    source_id: str = ""


class MapOf(Arguments):
    source_id: Annotated[str, Meta(description="Only this root.")] = ""
    cursor: Cursor = ""


class ImportCoverage(Arguments):
    file: Annotated[str, Meta(min_length=1, description="The report's absolute path.")]


class CallsOf(Arguments):
    page: Annotated[int, Meta(ge=0, description="The first is 0.")] = 0


@operation("code_find_symbol", endpoint=Endpoint.CODE, grant=Grant.READ)
def find_symbol(context: Context, arguments: FindSymbol) -> list[FoundSymbol]:
    """Where a symbol, a file or a route's handler is defined, with its id. For its source, use code_explore."""
    context.notice_if_not_ready()
    name = arguments.name
    if exact := [node for node in find_symbols(context, name) if node.symbol] or files_ending_in(context, name):
        found = _as_found(context, exact, partial=False)
    else:
        partial, are_all = partial_matches(context, name)
        found = _as_found(context, partial, partial=True)
        if found:
            more = "" if are_all else " Many more do, so add a word."
            context.notices.append(f"No symbol has that name. These only have its words.{more}")
    shown, cursor = page(found, arguments.cursor, context.settings.max_answer_bytes // (1 if exact else _PARTIAL_SHARE))
    if cursor:
        context.notices.append(f'{len(found)} symbols match. For more, pass cursor "{cursor}".')
    if not found and (near := near_names(context, name)):
        context.notices.append(f"No symbol has that name. Near names: {', '.join(near)}.")
    return shown


def _as_found(context: Context, nodes: list[Node], partial: bool) -> list[FoundSymbol]:
    passages = context.vault.store.contents.passages_of(node.file for node in nodes if not node.symbol)
    found = []
    for node in nodes:
        path, root = node.file.place.path, context.snapshot.source_id(node.file.place)
        if symbol := node.symbol:
            # Until a file is read again after an upgrade, its signatures are masked only by the rules of their time.
            signature = symbol.signature if context.is_ready else mask(symbol.signature)
            found.append(FoundSymbol(node.uri, node.name, symbol.kind, path, node.lines, signature, partial, root))
        else:
            lines = line_span(1, max((passage.end for passage in passages[node.id]), default=1))
            found.append(FoundSymbol(node.uri, path.rpartition("/")[2], "file", path, lines, "", source_id=root))
    return found


@operation("code_map", endpoint=Endpoint.CODE, grant=Grant.READ)
def code_map(context: Context, arguments: MapOf) -> CodeMap:
    """Every symbol and edge, in pages, with a signed digest of the whole. Large: prefer code_impact."""
    return code_map_page(context, arguments.source_id, arguments.cursor)


@operation("export_calls", grant=Grant.OWNER)
def export_calls(context: Context, arguments: CallsOf) -> str:
    """One JSON line for each call site that has a target. A notice says if there is a further page."""
    return call_sites(context, arguments.page)


@operation("coverage_import", grant=Grant.OWNER)
def coverage_import(context: Context, arguments: ImportCoverage) -> CoverageImport:
    """Learn from a coverage.py or LCOV report which tests run which symbols."""
    return import_coverage(context, Path(arguments.file))
