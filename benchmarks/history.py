"""Time the import of a repository's history, and hold it against Python's own parser.

    python -m benchmarks.history REPOSITORY FILE...

For each function that the files define now, the commits that `code_history` names are compared with those in which
the function's syntax tree, docstrings aside, differs from the parent's. Only commits since the file got its present
path count, and merges do not.
"""

import ast
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import psutil

from tests.support.vaults import ScratchHome, ScratchVault


def git(repository, *words):
    return subprocess.run(["git", *words], cwd=repository, capture_output=True, text=True, check=False).stdout


def functions(node, prefix=""):
    """The syntax tree of each function, by its key."""
    trees = defaultdict(list)
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            trees |= functions(child, f"{prefix}{child.name}.")
        elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            child.body = child.body[bool(ast.get_docstring(child)) :]
            trees[f"fn:{prefix}{child.name}"].append(ast.dump(child))
    return trees


def compare(vault, path):
    """How many changes both name, only the parser names, and only Muniment names."""
    commits = git(vault.folder, "log", "--full-history", "--no-merges", "--format=%H", "--", path).split()
    changed = defaultdict(set)
    for commit in commits[:-1]:
        old, new = (functions(ast.parse(git(vault.folder, "show", f"{at}:{path}"))) for at in (f"{commit}^", commit))
        for key in old.keys() | new.keys():
            if old[key] != new[key]:
                changed[key].add(commit)
    counts = [0, 0, 0]
    for key in functions(ast.parse((vault.folder / path).read_text())):
        answer = vault.call("code_history", target=f"sym://main/{path}#{key}")
        if answer["exists"]:
            named = {event["commit"] for event in answer["events"]} & set(commits[:-1])
            for index, found in enumerate((named & changed[key], changed[key] - named, named - changed[key])):
                counts[index] += len(found)
    return counts


def processor_seconds():
    """Of the engine, its workers and Postgres."""
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


def main(repository, *paths):
    with tempfile.TemporaryDirectory() as scratch:
        home = ScratchHome(Path(scratch))
        with closing(ScratchVault(home, Path(repository).resolve(), {})) as vault:
            vault.catch_up()
            wall, processor = time.monotonic(), processor_seconds()
            vault.call("code_history", target="sym://any")
            wall, processor = time.monotonic() - wall, processor_seconds() - processor
            print(f"History: {wall:.1f} s, and {processor:.1f} s of processor time")
            for path in paths:
                print("{}: {} changes agree, {} are missed, {} are extra".format(path, *compare(vault, path)))


if __name__ == "__main__":
    main(*sys.argv[1:])
