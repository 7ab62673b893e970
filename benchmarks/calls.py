"""Outline and link a folder in memory, without the engine, and print its calls as `muniment export calls` does.

python -m benchmarks.calls FOLDER                  one JSON line for each call; CPU times on standard error
python -m benchmarks.calls FOLDER --sample 30      some edges and some unresolved calls, with their source lines
"""

import argparse
import gc
import json
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from muniment.ingest.code.catalog import code_reader_for
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.code.outliner import outline_code
from muniment.shared.links import Links, Place, Predicate
from muniment.shared.outline import qualified_name

CALLS = (Predicate.CALLS, Predicate.CALLS_UNCERTAIN)


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.texts = dict(_code_files(folder))
        started = time.process_time()
        read = {path: outline_code(text, code_reader_for(path) or "") for path, text in self.texts.items()}
        outlined = time.process_time()
        linker = CodeLinker()
        for path, (interface, _) in read.items():
            linker.put(Place("main", path), interface)
        self.outlines = {path: outline for path, (_, outline) in read.items()}
        self.links: dict[str, Links] = {path: linker.link(Place("main", path), self.outlines[path]) for path in read}
        linked = time.process_time()
        self.symbols = {(path, each.key): each for path, outline in self.outlines.items() for each in outline.symbols}
        edges = Counter(edge.predicate.label for links in self.links.values() for edge in links.edges)
        print(
            f"{len(read)} files ({sum(bool(outline.problems) for outline in self.outlines.values())} partly read),",
            f"{len(self.symbols)} symbols, {sum(len(links.lookups) for links in self.links.values())} lookups,",
            f"{sum(sum(links.unresolved.values()) for links in self.links.values())} unresolved, {dict(edges)};",
            f"outline {outlined - started:.2f} s, link {linked - outlined:.2f} s of CPU",
            file=sys.stderr,
        )

    def calls(self) -> Iterator[dict[str, Any]]:
        for path, links in self.links.items():
            for edge in links.edges:
                if edge.predicate in CALLS:
                    target = self.symbols[edge.target.path, edge.target_key]
                    yield {
                        "file": path,
                        "line": edge.line,
                        "caller": self.symbols[path, edge.source_key].name if edge.source_key else None,
                        "target_file": edge.target.path,
                        "target_start": target.start,
                        "target_end": target.end,
                        "target_name": target.name,
                        "certain": edge.predicate is Predicate.CALLS,
                    }

    def print_samples(self, count: int, seed: int) -> None:
        chance = random.Random(seed)
        edges = [(path, edge) for path, links in self.links.items() for edge in links.edges if edge.predicate in CALLS]
        for path, edge in chance.sample(edges, min(count, len(edges))):
            line = self.texts[path].split("\n")[edge.line - 1].strip()[:160]
            target = f"{edge.target.path} {qualified_name(edge.target_key)}"
            print(f"{edge.predicate.label} {path}:{edge.line} -> {target}\n    {line}")
        unresolved = [(path, name) for path, links in self.links.items() for name in links.unresolved]
        for path, name in chance.sample(unresolved, min(count, len(unresolved))):
            print(f"unresolved {name} in {path}:{self._unproven_use(path, name)}")

    def _unproven_use(self, path: str, name: str) -> str:
        """Links only count unresolved calls, so look for a line that calls the name and has no proven edge to it."""
        edges = self.links[path].edges
        proven = {edge.line for edge in edges if edge.predicate is Predicate.CALLS and name in edge.target_key}
        lines = [(number, line) for number, line in enumerate(self.texts[path].split("\n"), 1) if number not in proven]
        for pattern in (rf"[.>:]{re.escape(name)}\b", rf"\b{re.escape(name)}\b"):
            for number, line in lines:
                if re.search(pattern, line):
                    return f"{number}\n    {line.strip()[:160]}"
        return "?"


def _code_files(folder: Path) -> Iterator[tuple[str, str]]:
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder).as_posix()
        if code_reader_for(path) and file.is_file() and not re.search(r"(^|/)(\.|node_modules/)|\.min\.", path):
            yield path, file.read_text(encoding="utf-8-sig", errors="replace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    gc.set_threshold(100_000)
    corpus = Corpus(arguments.folder)
    if arguments.sample:
        corpus.print_samples(arguments.sample, arguments.seed)
    else:
        sys.stdout.writelines(json.dumps(call) + "\n" for call in corpus.calls())


if __name__ == "__main__":
    main()
