"""Edits that suit any language. Each returns the path that it changed."""

import random
import re
from pathlib import Path

from blake3 import blake3

from benchmarks.speed.clients import HttpClient
from benchmarks.speed.inputs import commit_all, git
from benchmarks.speed.report import wait_for
from benchmarks.speed.samples import Callee, Samples


class Editor:
    def __init__(self, folder: Path, client: HttpClient, samples: Samples) -> None:
        self._folder, self._client, self._samples = folder, client, samples
        self._renameable = samples.renameable.copy()

    def wait_until_answered(self, path: str) -> float:
        """The seconds until a tool cites the file as it is now, and the server is ready."""
        content_hash = blake3((self._folder / path).read_bytes()).hexdigest()

        def is_answered() -> bool:
            [newest] = self._client.ask("aingle_dag_history", subject=path, limit=1).result
            return newest["content_hash"] == content_hash and self._client.health()["ready"]

        return wait_for(is_answered)

    def rename(self) -> str:
        """Give a seldom called symbol a new name in its own file, which changes that file's interface."""
        renamed = self._rename_in(self._folder, self._renameable.pop())
        self._renameable.insert(0, renamed)
        return renamed.file

    def lengthen(self, callee: Callee) -> str:
        """Add a line inside a symbol's body."""
        found = self._samples.locate(callee)
        file = self._folder / callee.file
        lines = file.read_bytes().splitlines(keepends=True)
        lines.insert(int(found["lines"].partition("-")[2]) - 1 if found else 0, b"\n")
        file.write_bytes(b"".join(lines))
        return callee.file

    def extend_note(self) -> str:
        note = next(self._samples.notes)
        with (self._folder / note).open("a") as file:
            file.write(f"\nThis is addition number {next(self._samples.numbers)}.\n")
        return note

    def touch_code_and_notes(self) -> None:
        for edit in self.rename, self.extend_note:
            self.wait_until_answered(edit())

    def make_branch(self, name: str, size: int) -> list[str]:
        """Change up to `size` code files, drawn at random: rename a symbol where one is called, or else add a line."""
        commit_all(self._folder)
        aside = self._folder.with_name(name)
        git(self._folder, "worktree", "add", "-b", name, aside)
        renameable = {callee.file: callee for callee in self._renameable}
        suffixes = {Path(path).suffix for path in renameable}
        code = [path for path in self._samples.paths if Path(path).suffix in suffixes and (aside / path).stat().st_size]
        for path in random.Random(name).sample(code, min(size, len(code))):
            if path in renameable:
                self._rename_in(aside, renameable[path])
            else:
                (aside / path).write_bytes(b" " * len(name) + b"\n" + (aside / path).read_bytes())
        commit_all(aside)
        git(self._folder, "worktree", "remove", "--force", aside)
        return git(self._folder, "diff", "--name-only", "-z", "HEAD", name).split("\0")[:-1]

    def _rename_in(self, folder: Path, callee: Callee) -> Callee:
        file, name = folder / callee.file, f"{callee.name}{next(self._samples.numbers)}x"
        file.write_bytes(re.sub(rb"\b%b\b" % callee.name.encode(), name.encode(), file.read_bytes()))
        return Callee(callee.file, name)
