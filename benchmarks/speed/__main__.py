"""python -m benchmarks.speed FOLDER...: time Muniment on copies of folders, and print Markdown tables."""

import os
import platform
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from benchmarks.speed import live
from benchmarks.speed.commands import time_commands
from benchmarks.speed.forms import Embedded, Form, Stack
from benchmarks.speed.indexing import Peer, time_embedding, time_indexing
from benchmarks.speed.inputs import assemble, git, prepare
from benchmarks.speed.pages import time_pages
from benchmarks.speed.served import serve
from benchmarks.speed.tools import time_tools
from benchmarks.speed.usage import adopt_orphans
from tests.support.compose import Compose

WHILE_SERVING = {
    "tools": time_tools,
    "commands": time_commands,
    "pages": time_pages,
    "edits": live.time_edits,
    "crowd": live.time_crowd,
    "saves": live.time_saves,
    "idle": live.time_idling,
}
SECTIONS = ["index", "embedding", *WHILE_SERVING, "restart"]
SLOW = ["embedding", "saves"]


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(SECTIONS), help="Just these sections.")
@click.option("--also", multiple=True, type=click.Choice(SLOW), help="Slow ones. After embedding, vectors are used.")
@click.option(
    "--in-place",
    "home",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="HOME",
    help="Use the folder itself, and this home that has indexed it. Both are changed, so use copies.",
)
@click.option("--together", is_flag=True, help="Make one vault of all the folders.")
@click.option("--notes", default=0, help="Add this many made-up notes.")
@click.option("--compose", "workers", type=int, metavar="WORKERS", help="Run the Compose form.")
@click.option("--peer", help="A peer's command that indexes the current folder.")
@click.option("--peer-update", help="Its command that brings that index up to date.")
@click.option("--repeats", default=10, show_default=True, help="Of each call and edit.")
@click.option("--runs", default=3, show_default=True, help="Of each index and restart.")
def main(folders, only, also, home, together, notes, workers, peer, peer_update, repeats, runs) -> None:
    """Time Muniment on a copy of each folder or git repository."""
    adopt_orphans()
    sections = {*(only or set(SECTIONS) - set(SLOW)), *also}
    folders = [folder.resolve() for folder in folders]
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    if home:
        if len(folders) > 1 or workers or "index" in only:
            raise click.UsageError("--in-place takes one folder, and goes with neither --compose nor --only index.")
        prepare(folders[0], notes)
        print(f"\n## {folders[0].name}, in place")
        return _measure(Embedded(folders[0], home.resolve(), is_kept=True), sections - {"index"}, None, repeats, runs)
    for sources in [folders] if together else [[folder] for folder in folders]:
        with tempfile.TemporaryDirectory(prefix="speed-") as scratch:
            folder = Path(scratch, "vault")
            assemble(folder, sources, notes)
            names, files = ", ".join(source.name for source in sources), git(folder, "ls-files").count("\n")
            print(f"\n## {names}: {files:,} files, {f'Compose with {workers} workers' if workers else 'embedded'}")
            with _form(folder, workers, "embedding" in sections) as form:
                _measure(form, sections, Peer(peer, peer_update) if peer else None, repeats, runs)
    return None


@contextmanager
def _form(folder: Path, workers: int | None, vectors: bool) -> Iterator[Form]:
    home = folder.with_name("home")
    if workers is None:
        yield Embedded(folder, home)
    else:
        compose = Compose(folder, read_only="false")
        with compose, closing(Stack(compose, folder, home, workers, vectors)) as stack:
            yield stack


def _measure(form: Form, sections: set[str], peer: Peer | None, repeats: int, runs: int) -> None:
    vectors = "embedding" in sections
    if "index" in sections:
        time_indexing(form, runs, peer)
    else:
        form.start_afresh()
        form.run("index", "--skip-vectors")
    if vectors:
        time_embedding(form)
    if sections <= {"index", "embedding"}:
        return
    token = form.new_token("http")
    with serve(form, token, vectors, repeats) as served:
        for name, section in WHILE_SERVING.items():
            if name in sections:
                section(served)
    if "restart" in sections:
        live.time_restarts(form, token, served.samples.callees[0].name, vectors, runs)


if __name__ == "__main__":
    main()
