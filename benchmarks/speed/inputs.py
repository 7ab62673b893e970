"""Make the git repository that is measured."""

import random
import shutil
import subprocess
from itertools import accumulate
from pathlib import Path

from tests.support.vaults import write_files

_NOTES_PER_FOLDER = 200
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def git(folder: Path, *words: object) -> str:
    return subprocess.run(["git", *map(str, words)], cwd=folder, capture_output=True, text=True, check=True).stdout


def commit_all(folder: Path) -> None:
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--no-verify", "--message", "Benchmark")


def assemble(folder: Path, sources: list[Path], notes: int = 0) -> None:
    """One source keeps its history. Several go side by side, in one commit."""
    for number, source in enumerate(sources):
        if len(sources) == 1:
            _copy(source, folder)
        else:
            part = folder / f"{number}-{source.name}"
            _copy(source, part)
            shutil.rmtree(part / ".git", ignore_errors=True)
    folder.mkdir(exist_ok=True)
    prepare(folder, notes)


def prepare(folder: Path, notes: int) -> None:
    """Make it a repository in which everything is committed."""
    write_notes(folder / "made-up-notes", notes)
    git(folder, "init", "--quiet")
    write_files(folder, {".git/info/attributes": "* -text -filter -working-tree-encoding\n"})  # Bytes stay as they are.
    if subprocess.run(["git", "check-ignore", "--quiet", ".muniment/board"], cwd=folder).returncode == 0:
        with (folder / ".gitignore").open("a") as patterns:  # An agreement has to commit the board.
            patterns.write("\n!.muniment*\n")
    settings = {"user.name": "Benchmark", "user.email": "benchmark@example.invalid", "gc.auto": 0, "commit.gpgsign": 0}
    for name, value in settings.items():
        git(folder, "config", name, value)
    commit_all(folder)


def _copy(source: Path, destination: Path) -> None:
    is_bare = (source / "HEAD").is_file() and (source / "objects").is_dir()
    if is_bare or (source / ".git").exists():
        git(source, "clone", "--quiet", "--no-checkout", ".", destination)
        # A partial clone lacks some files. Git names them, and the rest are measured.
        subprocess.run(["git", "checkout", "--quiet", "HEAD", "--", "."], cwd=destination)
    else:
        shutil.copytree(source, destination, symlinks=True)


def write_notes(folder: Path, count: int) -> None:
    """Notes of about 250 words with tags and five links. Words and link targets are drawn by Zipf's law."""
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _ in range(50_000)]
    zipf = list(accumulate(1 / rank for rank in range(1, max(len(vocabulary), count) + 1)))
    word_weights, note_weights = zipf[: len(vocabulary)], zipf[:count]

    def words(length: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=word_weights, k=length))

    titles = [f"{words(2)} {number}" for number in range(count)]
    for number, title in enumerate(titles):
        links = chance.choices(titles, cum_weights=note_weights, k=5)
        sections = [f"## {words(3)}\n\n{words(chance.randint(10, 45))}.\n{words(20)} [[{link}]].\n" for link in links]
        text = f"---\ntags: [{words(1)}, {words(1)}]\n---\n# {title}\n\n" + "\n".join(sections)
        write_files(folder, {f"{number // _NOTES_PER_FOLDER}/{title}.md": text})
