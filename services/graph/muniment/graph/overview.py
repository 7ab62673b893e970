"""Questions about the edges of a whole vault, answered without bringing each edge out of the database."""

from collections.abc import Collection, Iterable

from muniment.graph.schema import Schema


def linked_files(schema: Schema, predicate: int) -> list[tuple[int, int]]:
    """Each pair of files with an edge of this kind from the first to the second, once."""
    query = "SELECT file, array_agg(DISTINCT target_file) FROM edges WHERE predicate = %s GROUP BY file"
    return [(file, target) for file, targets in schema.rows(query, [int(predicate)]) for target in targets]


def most_used(schema: Schema, files: Collection[int], predicates: Iterable[int], limit: int) -> dict[int, int]:
    """Among these files, the symbols that the most other files use, with the number of those. Ties all come back."""
    rows = schema.rows(
        """WITH seen AS (SELECT unnest(%b::int8[]) AS id)
           SELECT target, count(DISTINCT file) FROM edges
           WHERE predicate = ANY(%s::int2[]) AND file <> target_file AND target <> target_file
             AND file IN (SELECT id FROM seen) AND target_file IN (SELECT id FROM seen)
           GROUP BY target ORDER BY 2 DESC FETCH FIRST (%s) ROWS WITH TIES""",
        [list(files), [int(predicate) for predicate in predicates], limit],
    )
    return dict(rows)
