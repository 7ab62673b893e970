"""The tools that read the code graph, and the import of measured coverage."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from muniment.engine.answers import Cursor, page
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.code.code_map import CodeMap, code_map_page
from muniment.features.code.coverage import CoverageImport, import_coverage
from muniment.features.code.find import find_symbols
from muniment.features.code.near_names import near_names
from muniment.features.code.nodes import all_nodes
from muniment.shared.links import Predicate


class FindSymbol(Arguments):
    name: Annotated[str, Meta(min_length=1, description="Bare or qualified, such as send or Client.send.")]
    cursor: Cursor = ""


class FoundSymbol(Struct):
    id: str
    name: str
    kind: str
    source: str
    lines: str
    signature: str


class MapOf(Arguments):
    source_id: Annotated[str, Meta(description="Only this root.")] = ""
    cursor: Cursor = ""


class ImportCoverage(Arguments):
    file: Annotated[str, Meta(min_length=1, description="The report's absolute path.")]


class CallSite(Struct):
    file: str
    line: int
    caller: str
    target_file: str
    target_start: int
    target_end: int
    target_name: str
    certain: bool


@operation("code_find_symbol", endpoint=Endpoint.CODE, grant=Grant.READ)
def find_symbol(context: Context, arguments: FindSymbol) -> list[FoundSymbol]:
    """Find where a function, class or other symbol is defined, and get its id for the other code tools."""
    context.notice_if_not_ready()
    found = [
        FoundSymbol(node.uri, node.name, node.symbol.kind, node.file.place.path, node.lines, node.symbol.signature)
        for node in find_symbols(context, arguments.name)
        if node.symbol
    ]
    shown, cursor = page(found, arguments.cursor, context.settings.max_answer_bytes)
    if cursor:
        context.notices.append(f'{len(found)} symbols match. For more, pass cursor "{cursor}".')
    if not found and (near := near_names(context, arguments.name)):
        context.notices.append(f"No symbol has that name. Near names: {', '.join(near)}.")
    return shown


@operation("code_map", endpoint=Endpoint.CODE, grant=Grant.READ)
def code_map(context: Context, arguments: MapOf) -> CodeMap:
    """Every symbol and edge, in pages, with a signed digest of the whole. Large: prefer code_impact."""
    return code_map_page(context, arguments.source_id, arguments.cursor)


@operation("export_calls", grant=Grant.OWNER)
def export_calls(context: Context, _: Arguments) -> str:
    """One JSON line for each call site that has a target."""
    store = context.vault.store
    with store.schema.snapshot():
        nodes = all_nodes(context)
        edges = store.edges.of_code([Predicate.CALLS, Predicate.CALLS_UNCERTAIN])
    sites = []
    for edge in edges:
        caller, target = nodes.get(edge.source), nodes.get(edge.target)
        if caller and target and (symbol := target.symbol):
            origin = caller.file.place.path, edge.line, caller.name
            certain = edge.predicate == Predicate.CALLS
            sites.append(CallSite(*origin, target.file.place.path, symbol.start, symbol.end, symbol.name, certain))
    sites.sort(key=msgspec.structs.astuple)
    return msgspec.json.Encoder().encode_lines(sites).decode()


@operation("coverage_import", grant=Grant.OWNER)
def coverage_import(context: Context, arguments: ImportCoverage) -> CoverageImport:
    """Learn from a coverage.py or LCOV report which tests run which symbols."""
    return import_coverage(context, Path(arguments.file))
