"""Questions about the edges of a whole vault, answered from arrays."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from muniment.graph.numbering import Numbers
from muniment.graph.schema import Schema
from muniment.graph.vault.edge_arrays import Rows, code_edges
from muniment.shared.links import Predicate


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


def between_files(schema: Schema, predicates: Iterable[int]) -> list[FileEdge]:
    edges = _crossing(code_edges(schema), predicates)
    order, starts = _grouped(edges["file"], edges["target_file"])
    firsts, first_lines = edges[order[starts]], np.minimum.reduceat(edges["line"][order], starts)
    columns = firsts["file"], firsts["target_file"], first_lines, np.diff(starts, append=len(edges))
    return list(map(FileEdge, *(column.tolist() for column in columns)))


def usage(schema: Schema, files: Collection[int], users: Collection[int], predicates: Iterable[int]) -> list[Usage]:
    """The symbols of these files that those use. The ones that the most files use come first."""
    edges = _crossing(code_edges(schema, users), predicates)
    edges = edges[(edges["target"] != edges["target_file"]) & np.isin(edges["target_file"], list(files))]
    order, starts = _grouped(edges["target"], edges["file"])
    once_a_user = edges[order[starts]]
    symbols, firsts, user_counts = np.unique(once_a_user["target"], return_index=True, return_counts=True)
    edge_counts = np.diff(starts[firsts], append=len(edges))
    ranking = np.lexsort((-edge_counts, -user_counts))
    columns = symbols, once_a_user["target_file"][firsts], user_counts, edge_counts
    return list(map(Usage, *(column[ranking].tolist() for column in columns)))


def _crossing(edges: Rows, predicates: Iterable[int]) -> Rows:
    return edges.compress((edges["file"] != edges["target_file"]) & np.isin(edges["predicate"], list(predicates)))


def _grouped(major: Numbers, minor: Numbers) -> tuple[Numbers, Numbers]:
    """The order that sorts the pairs, and where in it each run of equal pairs starts."""
    order = np.lexsort((minor, major))
    is_start = np.ones(len(order), bool)
    is_start[1:] = (np.diff(major[order]) != 0) | (np.diff(minor[order]) != 0)
    return order, np.flatnonzero(is_start)
