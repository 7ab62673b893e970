"""A compiler's answers for one corpus, and how predicted calls compare with them.

Edges are compared as distinct pairs of the outermost enclosing function and the target.

- A prediction names one definition: the first whose name lies in its span, which must have the predicted name.
- A constructor counts as its class, and the overloads of a name in one scope count as one.
- The right target is the one declared for the receiver's static type, not an override.
- A prediction is right if its function calls that definition, under any alias.
- It is wrong if its function calls that name but means something else, in or outside the corpus.
- Otherwise it is ignored, as is a miss on a name that the compiler could not resolve there.
"""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]
Place = tuple[str, int]
Edge = tuple[Place, tuple[Any, ...]]


class Definition(NamedTuple):
    line: int
    start: int
    end: int
    name: str
    kind: str
    group: int  # line of the class or overload that this definition counts as


class Verdict(NamedTuple):
    right: set[Edge]
    wrong: set[Edge]
    ignored: set[Edge]


class Truth:
    def __init__(self, path: Path) -> None:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            header, *self.sites = map(json.loads, lines)
        self.definitions = {file: sorted(Definition(*d) for d in rows) for file, rows in header["definitions"].items()}
        self.left_out = {
            (self.source(file, line), name) for file, rows in header["left_out"].items() for line, name in rows
        }
        self.called = {
            (self.source(s["file"], s["line"]), name) for s in self.sites for name in (s["name"], s["target_name"])
        }
        self.edges = {self.edge_of(s) for s in self.sites if s["target_file"]}

    def source(self, file: str, line: int) -> Place:
        """The function in which an edge starts, or 0 at the top level."""
        around = (d for d in self.definitions.get(file, []) if d.kind != "class" and d.start <= line <= d.end)
        return file, next((d.group for d in around), 0)

    def target(self, file: str, start: int, end: int, name: str) -> tuple[str, int, str] | None:
        """The one definition that a span and a name stand for."""
        known = self.definitions.get(file, [])
        inside = [d for d in known if start <= d.line <= end]
        for d in inside:
            if d.line == inside[0].line and d.name == name:
                if d.kind == "constructor":
                    name = next((c.name for c in known if c.line == d.group), name)
                return file, d.group, name
        return None

    def edge_of(self, site: Row) -> Edge:
        target = self.target(site["target_file"], site["target_line"], site["target_line"], site["target_name"])
        assert target, site
        return self.source(site["file"], site["line"]), target

    def judge(self, predictions: Iterable[Row]) -> Verdict:
        verdict = Verdict(set(), set(), set())
        for p in predictions:
            source = self.source(p["file"], p["line"])
            span = p["target_file"], p["target_start"], p["target_end"], p["target_name"]
            edge = source, self.target(*span) or span
            names = {(source, p["target_name"]), (source, edge[1][-1])}
            if edge in self.edges:
                verdict.right.add(edge)
            elif names & self.called and not names & self.left_out:
                verdict.wrong.add(edge)
            else:
                verdict.ignored.add(edge)
        verdict.ignored.difference_update(verdict.wrong)
        return verdict

    def score(self, predictions: Iterable[Row]) -> dict[str, float]:
        right, wrong, ignored = map(len, self.judge(predictions))
        return {
            "precision": right / max(right + wrong, 1),
            "recall": right / max(len(self.edges), 1),
            "f1": 2 * right / max(right + wrong + len(self.edges), 1),
            "right": right,
            "wrong": wrong,
            "missed": len(self.edges) - right,
            "ignored": ignored,
        }
