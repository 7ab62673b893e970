"""Every call that has a target, as lines of JSON, for some of the files at a time."""

import msgspec

from muniment.engine.context import Context
from muniment.features.code.nodes import nodes_with_ids
from muniment.shared.links import Predicate

PATHS_ON_A_PAGE = 1000


class CallSite(msgspec.Struct):
    file: str
    line: int
    caller: str
    target_file: str
    target_start: int
    target_end: int
    target_name: str
    certain: bool


def call_sites(context: Context, page: int) -> str:
    files, store = context.files(), context.store
    later = sorted({file.place.path for file in files})[page * PATHS_ON_A_PAGE :]
    paths = set(later[:PATHS_ON_A_PAGE])
    if len(later) > len(paths):
        context.notices.append(f"For more, pass page {page + 1}.")
    with store.schema.snapshot():
        callers = [file.id for file in files if file.place.path in paths]
        edges = store.edges.of_code([Predicate.CALLS, Predicate.CALLS_UNCERTAIN], callers)
        nodes = nodes_with_ids(context, {id for edge in edges for id in (edge.source, edge.target)})
    sites = []
    for edge in edges:
        caller, target = nodes.get(edge.source), nodes.get(edge.target)
        if caller and target and (symbol := target.symbol):
            origin = caller.file.place.path, edge.line, caller.name
            certain = edge.predicate == Predicate.CALLS
            sites.append(CallSite(*origin, target.file.place.path, symbol.start, symbol.end, symbol.name, certain))
    sites.sort(key=msgspec.structs.astuple)
    return msgspec.json.Encoder().encode_lines(sites).decode()
