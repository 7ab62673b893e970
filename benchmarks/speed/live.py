"""What happens to a server in use: saves, branch switches, crowds, rest and restarts."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPException

from benchmarks.speed.clients import HttpClient
from benchmarks.speed.forms import Form
from benchmarks.speed.inputs import git
from benchmarks.speed.report import Failure, megabytes, milliseconds, print_table, seconds, spread, wait_for
from benchmarks.speed.served import Served
from benchmarks.speed.usage import memory

_PAUSE_SECONDS = 0.3
_BRANCH_FILES = 600
_CROWD, _CROWD_FILES = 32, 3000
_IDLE_SECONDS = 10
_SAVES = 1000


def time_edits(served: Served) -> None:
    print_table("From a change to its answer, in ms", ["Change", "Median", "95%", "CPU time"], _edit_rows(served))


def _edit_rows(served: Served) -> Iterator[tuple[str, ...]]:
    editor, samples = served.editor, served.samples

    def row(name: str, edit: Callable[[], str], repeats: int = served.repeats) -> tuple[str, ...]:
        before, waits = served.form.cpu_seconds(), []
        for _ in range(repeats):
            waits.append(editor.wait_until_answered(edit()))
            time.sleep(_PAUSE_SECONDS)
        return name, *spread(waits), milliseconds((served.form.cpu_seconds() - before) / repeats)

    yield row("Rename a symbol", editor.rename)
    yield row("Edit the body of an ordinary symbol", lambda: editor.lengthen(next(samples.symbols)))
    # A save costs the size of its file, so a hub is held against the least called symbol of the same one.
    hub = samples.callees[0]
    neighbour = next(callee for callee in reversed(samples.callees) if callee.file == hub.file)
    yield row("Edit the body of the most called symbol", lambda: editor.lengthen(hub))
    yield row("Edit the body of the least called one in that file", lambda: editor.lengthen(neighbour))
    yield row("Add to a note", editor.extend_note)
    files = editor.make_branch(branch := f"switched-{next(samples.numbers)}", _BRANCH_FILES)
    yield row(f"Switch to a branch that differs in {len(files)} files", lambda: _switch(served, branch, files), 1)
    yield row("Switch back", lambda: _switch(served, "-", files), 1)


def _switch(served: Served, branch: str, files: list[str]) -> str:
    """Returns the file that git writes last."""
    git(served.form.folder, "switch", branch)
    return files[-1]


def time_crowd(served: Served) -> None:
    """Each client asks again as soon as it is answered."""
    files = served.editor.make_branch(branch := f"crowded-{next(served.samples.numbers)}", _CROWD_FILES)
    targets = [served.samples.id_of(served.samples.symbols) for _ in range(200)]
    names = [next(served.samples.symbols).name for _ in range(2000)]
    times: dict[str, list[float]] = {"code_find_symbol": [], "code_impact": []}
    errors, is_indexed = [], threading.Event()

    def keep_asking(turn: int) -> None:
        with closing(HttpClient(served.form.port, served.token)) as client:
            while not is_indexed.is_set():
                turn += _CROWD + 1
                try:
                    reply = client.ask("code_find_symbol", name=names[turn % len(names)])
                    times["code_find_symbol"].append(reply.seconds)
                    times["code_impact"].append(client.ask("code_impact", target=targets[turn % len(targets)]).seconds)
                except (Failure, OSError, HTTPException) as error:
                    errors.append(error)
                    client.close()

    last_file = _switch(served, branch, files)
    with ThreadPoolExecutor(_CROWD) as crowd:
        asking = crowd.map(keep_asking, range(_CROWD))
        try:
            duration = served.editor.wait_until_answered(last_file)
        finally:
            is_indexed.set()
        list(asking)
    served.editor.wait_until_answered(_switch(served, "-", files))
    title = f"{_CROWD} clients while {len(files):,} files are indexed ({duration:.1f} s, {len(errors)} errors), in ms"
    rows = [(f"`{tool}`", *spread(durations), f"{len(durations):,}") for tool, durations in times.items()]
    print_table(title, ["Tool", "Median", "95%", "Calls"], rows)


def time_saves(served: Served) -> None:
    """Each save is indexed before the next, so that none are merged. The file is of middling size."""
    callees = sorted(served.samples.callees, key=lambda each: (served.form.folder / each.file).stat().st_size)
    by_file = list({callee.file: callee for callee in callees}.values())
    callee, before = by_file[len(by_file) // 2], served.form.store_size()
    waits = [served.editor.wait_until_answered(served.editor.lengthen(callee)) for _ in range(_SAVES)]
    after = served.form.store_size()
    growth = megabytes(after.whole - after.wal - before.whole + before.wal)
    lines = len((served.form.folder / callee.file).read_bytes().splitlines()) - _SAVES
    columns = ["File", "Median, ms", "95%, ms", "Store's growth, WAL aside"]
    print_table(f"{_SAVES:,} saves", columns, [(f"`{callee.file}`, {lines:,} lines", *spread(waits), growth)])


def time_idling(served: Served) -> None:
    time.sleep(2)
    before = served.form.cpu_seconds()
    time.sleep(_IDLE_SECONDS)
    share = (served.form.cpu_seconds() - before) / _IDLE_SECONDS
    row = f"{_IDLE_SECONDS} s", f"{share:.1%}", megabytes(memory(served.form.roots()))
    print_table("At rest", ["Watched for", "Share of a core", "Memory"], [row])


def time_restarts(form: Form, token: str, name: str, vectors: bool, runs: int) -> None:
    """`name` is that of a symbol in the vault."""
    answered, ready = [], []
    for _ in range(runs):
        start = time.perf_counter()
        with form.serving(vectors), closing(HttpClient(form.port, token)) as client:
            wait_for(lambda: client.health() and client.ask("code_find_symbol", name=name).result)
            answered.append(time.perf_counter() - start)
            wait_for(lambda: client.health()["ready"])
            ready.append(time.perf_counter() - start)
    alone = [seconds(lambda: form.run("find", name)) for _ in range(runs)]
    rows = [
        ("`muniment up`, until a symbol is found", *spread(answered)),
        ("`muniment up`, until keyword search is ready", *spread(ready)),
        ("`muniment find`, from start to exit", *spread(alone)),
    ]
    print_table("With nothing running, in ms", ["", "Median", "95%"], rows)
