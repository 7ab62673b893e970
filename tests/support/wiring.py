"""Files in, readable wiring out, with no database."""

from muniment.shared.links import Predicate
from tests.support.calls import edges, label, link


def runs(files):
    return edges(files, Predicate.RUNS)


def may_run(files):
    return edges(files, Predicate.RUNS_UNCERTAIN)


def registers(files):
    return edges(files, Predicate.REGISTERS)


def references(files, source=""):
    """Those that start in files whose paths hold `source`."""
    return [edge for edge in edges(files, Predicate.REFERENCES) if source in edge.partition(" -> ")[0]]


def entry_points(files, kind):
    """Sorted lines like `GET /lamps/{id} -> views.py:show`."""
    found = (each for links in link(files).values() for each in links.entry_points if each.kind == kind)
    return sorted({f"{each.name} -> {label(each.place.path, each.key)}" for each in found})


def routes(files):
    return entry_points(files, "route")
