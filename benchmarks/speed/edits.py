"""Edits that suit any language. Each returns the condition that holds once the server has taken it in."""

import re
from collections.abc import Callable
from pathlib import Path

from benchmarks.speed.clients import HttpClient
from benchmarks.speed.inputs import commit_all, git
from benchmarks.speed.report import wait_for
from benchmarks.speed.samples import Callee, Samples

Condition = Callable[[], bool]
_SETTLING_SECONDS = 120


class Editor:
    def __init__(self, folder: Path, client: HttpClient, samples: Samples) -> None:
        self._folder, self._client, self._samples = folder, client, samples
        self._renameable = samples.renameable.copy()

    def rename(self) -> Condition:
        """Give a seldom called symbol a new name in its own file, which changes that file's interface."""
        callee = self._renameable.pop()
        renamed = self._rename_in(self._folder, callee)
        self._renameable.insert(0, renamed)
        return lambda: self.knows(renamed)

    def lengthen(self, callee: Callee) -> Condition:
        """Add a line inside a symbol's body."""
        before = self._samples.locate(callee)["lines"]
        file = self._folder / callee.file
        lines = file.read_bytes().splitlines(keepends=True)
        lines.insert(int(before.partition("-")[2]) - 1, b"\n")
        file.write_bytes(b"".join(lines))
        return lambda: self._samples.locate(callee)["lines"] != before and self._client.health()["ready"]

    def extend_note(self) -> Condition:
        note = next(self._samples.notes)

        def versions() -> str:
            return self._client.ask("aingle_dag_history", subject=note, limit=1).text

        before = versions()
        with (self._folder / note).open("a") as file:
            file.write(f"\nThis is addition number {next(self._samples.numbers)}.\n")
        return lambda: versions() != before and self._client.health()["ready"]

    def touch_code_and_notes(self) -> None:
        for edit in self.rename, self.extend_note:
            wait_for(edit(), _SETTLING_SECONDS)

    def make_branch(self, name: str, size: int) -> tuple[int, Callee]:
        """A branch that differs in up to `size` files: by a renamed symbol where there is one, else by a first line.

        Returns how many files differ, and a symbol that only the branch has.
        """
        commit_all(self._folder)
        aside = self._folder.with_name(name)
        git(self._folder, "worktree", "add", "-b", name, aside)
        chosen = list({callee.file: callee for callee in self._renameable}.values())[:size]
        renamed = [self._rename_in(aside, callee) for callee in chosen]
        suffixes = tuple({Path(callee.file).suffix for callee in chosen} - {""})
        code = {path for path in git(aside, "ls-files", "-z").split("\0") if path.endswith(suffixes)}
        others = sorted(code - {callee.file for callee in chosen})[: size - len(chosen)]
        for path in others:
            (aside / path).write_bytes(b"\n" * next(self._samples.numbers).bit_length() + (aside / path).read_bytes())
        commit_all(aside)
        git(self._folder, "worktree", "remove", "--force", aside)
        return len(chosen) + len(others), max(renamed)

    def knows(self, callee: Callee, is_there: bool = True) -> bool:
        """Whether the server is ready, and agrees on whether the symbol is there."""
        return self._client.health()["ready"] and bool(self._samples.locate(callee)) == is_there

    def _rename_in(self, folder: Path, callee: Callee) -> Callee:
        file, name = folder / callee.file, f"{callee.name}{next(self._samples.numbers)}x"
        file.write_bytes(re.sub(rb"\b%b\b" % callee.name.encode(), name.encode(), file.read_bytes()))
        return Callee(callee.file, name)
