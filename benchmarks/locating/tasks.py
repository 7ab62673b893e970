"""Tasks from a repository's own history: a later commit's message, and the lines that it changed in a base commit."""

import difflib
import re
import subprocess
from typing import NamedTuple

MOST_TASKS = 60
SOURCE = re.compile(r"\.(py|ts|tsx|js|go|rs|java|rb|php)$")
TEST = re.compile(r"(^|/)(tests?\w*|spec|migrations|benches|benchmarks?|examples?)/|[._]test\.|(^|/)test_|Test\.java$")
CHORE = re.compile(
    r"\b(bump|typos?|lint\w*|docs?|tests?|release|version|comments?|format\w*|style|chore|revert|merge|ci|types?|"
    r"typing|mypy|warnings?|clean ?up|refactor\w*)\b",
    re.IGNORECASE,
)
NOISE = re.compile(r"^[\w-]+-by:.*$|https?://\S+|\(?#\d+\)?|@[\w-]+|\S+@\S+", re.IGNORECASE | re.MULTILINE)
IMPORT = re.compile(r"\s*(import|from|use|require|package)\b")


class Task(NamedTuple):
    question: str
    changes: list[tuple[str, list[int]]]
    """For each changed place, its file and its lines in the base."""


def git(repository, *words, check=True):
    done = subprocess.run(["git", *words], cwd=repository, capture_output=True, check=check)
    return done.stdout.decode(errors="replace")


def clone_at(repository, base, folder):
    """With the history up to the base, and no reference to anything after it."""
    folder.mkdir(parents=True)
    git(folder, "clone", "-q", "--shared", "--bare", "--no-tags", "--single-branch", str(repository), ".git")
    git(folder, "config", "core.bare", "false")
    git(folder, "update-ref", "HEAD", base)
    git(folder, "reset", "-q", "--hard")


def tasks_of(repository, base, last):
    tasks = []
    for commit in git(repository, "rev-list", "--reverse", "--no-merges", f"{base}..{last}").split():
        subject, _, body = git(repository, "log", "-1", "--format=%s%n%b", commit).partition("\n")
        if len(subject.split()) < 5 or CHORE.search(subject):
            continue
        paths = git(repository, "diff", "--name-only", "--diff-filter=M", f"{commit}^", commit).splitlines()
        paths = [path for path in paths if SOURCE.search(path) and not TEST.search(path)]
        changes = (
            [each for path in paths for each in changes_of(repository, base, commit, path)] if len(paths) <= 4 else []
        )
        if 1 <= len(changes) <= 8:
            tasks.append(Task(" ".join(NOISE.sub("", f"{subject}\n{body}").split())[:600], changes))
        if len(tasks) == MOST_TASKS:
            break
    return tasks


def changes_of(repository, base, commit, path):
    at_base, before = (
        git(repository, "show", f"{each}:{path}", check=False).split("\n") for each in (base, f"{commit}^")
    )
    blocks = difflib.SequenceMatcher(None, before, at_base).get_matching_blocks()
    in_base = {block.a + n + 1: block.b + n + 1 for block in blocks for n in range(block.size)}
    diff = git(repository, "diff", "-U0", f"{commit}^", commit, "--", path)
    for start, count in re.findall(r"^@@ -(\d+)(?:,(\d+))? ", diff, re.MULTILINE):
        old = range(int(start), int(start) + (int(count or 1) or 2))  # An insertion counts by the lines around it.
        lines = [in_base[n] for n in old if n in in_base and before[n - 1].strip()]
        if lines and not all(IMPORT.match(at_base[n - 1]) for n in lines):
            yield path, lines


def shown_places(task, answer):
    """For each of a task's changed places, whether the answer quotes a line of it."""
    shown, path = set(), ""
    for line in answer.split("\n"):
        if line.startswith("# "):
            path = line[2:]
        elif quoted := re.match(r"(\d+)\t", line):
            shown.add((path, int(quoted[1])))
    return [any((path, line) in shown for line in lines) for path, lines in task.changes]
