"""Questions about the edges of a whole vault, answered from arrays, for some of its files at a time."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from muniment.graph.numbering import Numbers, is_first_of_equals, positions_in
from muniment.graph.schema import Schema
from muniment.graph.vault.edge_arrays import Rows, code_edges
from muniment.shared.batches import batched
from muniment.shared.links import Predicate

_FILES_AT_ONCE = 1000


class Usage(NamedTuple):
    """How much one symbol is used from other files."""

    symbol: int
    file: int
    users: int
    edges: int


class FileEdge(NamedTuple):
    """All the edges from one file into another."""

    file: int
    target_file: int
    first_line: int
    edges: int


def linked_notes(schema: Schema, files: list[int]) -> dict[int, list[int]]:
    """For those of the files that link to notes, each of these notes once."""
    query = """SELECT file, array_agg(DISTINCT target_file) FROM note_edges
               WHERE file IN (SELECT unnest(%b::int8[])) AND predicate = %s GROUP BY file"""
    return dict(schema.rows(query, [files, int(Predicate.LINKS_TO)]))


def between_files(schema: Schema, files: Collection[int], predicates: Collection[int]) -> Iterator[FileEdge]:
    """Those that start in these files."""
    for edges in _crossing(schema, files, predicates):
        order, starts = _grouped(edges["file"], edges["target_file"])
        firsts, first_lines = edges[order[starts]], np.minimum.reduceat(edges["line"][order], starts)
        columns = firsts["file"], firsts["target_file"], first_lines, np.diff(starts, append=len(edges))
        yield from map(FileEdge, *(column.tolist() for column in columns))


def usage(
    schema: Schema, files: Collection[int], users: Collection[int], predicates: Collection[int]
) -> Iterator[Usage]:
    """The symbols of these files that those use. The ones that the most files use come first."""
    wanted, counts = np.sort(np.fromiter(files, np.int64)), [np.zeros((4, 0), np.int64)]
    for edges in _crossing(schema, users, predicates):
        edges = edges[(edges["target"] != edges["target_file"]) & (positions_in(wanted, edges["target_file"]) >= 0)]
        order, starts = _grouped(edges["target"], edges["file"])
        once_a_user = edges[order[starts]]
        ones, edge_counts = np.ones_like(starts), np.diff(starts, append=len(edges))
        counts.append(_summed(np.array([once_a_user["target"], once_a_user["target_file"], ones, edge_counts])))
    columns = _summed(np.hstack(counts))
    ranking = np.lexsort((-columns[3], -columns[2]))
    for start in range(0, len(ranking), _FILES_AT_ONCE):
        yield from map(Usage, *columns[:, ranking[start : start + _FILES_AT_ONCE]].tolist())


def _summed(columns: Numbers) -> Numbers:
    """The fields of `Usage`, with the counts of each symbol added up."""
    columns = columns[:, np.argsort(columns[0])]
    starts = np.flatnonzero(is_first_of_equals(columns[0]))
    return np.vstack([columns[:2, starts], np.add.reduceat(columns[2:], starts, axis=1)])


def _crossing(schema: Schema, files: Collection[int], predicates: Collection[int]) -> Iterator[Rows]:
    """The edges that leave these files, for some of the files at a time."""
    for some in batched(list(files), _FILES_AT_ONCE):
        edges = code_edges(schema, some)
        yield edges.compress((edges["file"] != edges["target_file"]) & np.isin(edges["predicate"], list(predicates)))


def _grouped(major: Numbers, minor: Numbers) -> tuple[Numbers, Numbers]:
    """The order that sorts the pairs, and where in it each run of equal pairs starts."""
    order = np.lexsort((minor, major))
    return order, np.flatnonzero(is_first_of_equals(major[order]) | is_first_of_equals(minor[order]))
