"""Questions about the edges of a whole vault, answered without bringing each edge out of the database."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from muniment.graph.schema import Schema


class Usage(NamedTuple):
    """How much one symbol is used from other files."""

    symbol: int
    file: int
    users: int
    edges: int


def linked_files(schema: Schema, predicate: int) -> list[tuple[int, int]]:
    """Each pair of files with an edge of this kind from the first to the second, once."""
    query = "SELECT file, array_agg(DISTINCT target_file) FROM edges WHERE predicate = %s GROUP BY file"
    return [(file, target) for file, targets in schema.rows(query, [int(predicate)]) for target in targets]


def usage(schema: Schema, files: Collection[int], users: Collection[int], predicates: Iterable[int]) -> list[Usage]:
    """The symbols of these files that those use. The ones that the most files use come first."""
    rows = schema.rows(
        """SELECT target, target_file, count(*), sum(edges)::int8 FROM (
               SELECT target, target_file, count(*) AS edges FROM edges
               WHERE predicate = ANY(%s::int2[]) AND file <> target_file AND target <> target_file
                 AND target_file IN (SELECT unnest(%b::int8[])) AND file IN (SELECT unnest(%b::int8[]))
               GROUP BY target, target_file, file) AS by_user
           GROUP BY target, target_file ORDER BY 3 DESC, 4 DESC, target""",
        [[int(predicate) for predicate in predicates], list(files), list(users)],
    )
    return list(map(Usage._make, rows))
