"""Time `muniment index` from start to exit, and a peer's command beside it."""

import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.speed.forms import Form
from benchmarks.speed.inputs import git
from benchmarks.speed.report import megabytes, print_table, seconds
from benchmarks.speed.usage import cpu_seconds, folder_size, peak_memory

Parts = list[tuple[str, psutil.Process]]


class Peer(NamedTuple):
    """Shell commands that are run in the folder, and that keep their index there."""

    index: str
    update: str | None


class Run(NamedTuple):
    seconds: float
    cpu: Counter[str]
    memory: int


def measure(parts: Parts, work: Callable[[], object]) -> Run:
    cpu: Counter[str] = Counter()
    before = [cpu_seconds(root) for _, root in parts]
    with peak_memory([root for _, root in parts]) as peak:
        duration = seconds(work)
    for (name, root), earlier in zip(parts, before, strict=True):
        cpu[name] += cpu_seconds(root) - earlier
    return Run(duration, cpu, peak.size)


def time_indexing(form: Form, runs: int, peer: Peer | None) -> None:
    columns = ["", "Median", "Worst", "CPU time", "Peak memory", "Store"]
    print_table("Index, with no vectors", columns, _rows(form, runs, peer))


def time_embedding(form: Form) -> None:
    run = measure(form.parts(), lambda: form.run("index"))
    columns = ["", "Time", "CPU time", "Peak memory", "Store"]
    name, duration, _, *rest = _row("Every passage", [run], form.store_size().whole)
    print_table("Embedding", columns, [(name, duration, *rest)])


def _rows(form: Form, runs: int, peer: Peer | None) -> Iterator[tuple[str, ...]]:
    if peer:
        yield from _peer_rows(form.folder, runs, peer)
    cold = []
    for _ in range(runs):
        form.start_afresh()
        cold.append(measure(form.parts(), lambda: form.run("index", "--skip-vectors")))
    yield _row("Cold", cold, form.store_size().whole)
    if len(cold[-1].cpu) > 1:
        # The engine, which runs in `cli` here, is the one part that more workers or cores cannot spread.
        for service, cpu in cold[-1].cpu.most_common():
            name = "the engine (serial)" if service == "cli" else service
            yield f"of which {name}", "", "", f"{cpu:.2f} s, {cpu / cold[-1].cpu.total():.0%}", "", ""
    yield _row("Unchanged", [measure(form.parts(), lambda: form.run("index", "--skip-vectors")) for _ in range(runs)])


def _peer_rows(folder: Path, runs: int, peer: Peer) -> Iterator[tuple[str, ...]]:
    def run(command: str) -> Run:
        options = {"shell": True, "cwd": folder, "input": b"", "capture_output": True, "check": True}
        return measure([("all", psutil.Process())], lambda: subprocess.run(command, **options))

    def clean() -> None:
        git(folder, "reset", "--hard")
        git(folder, "clean", "-ffdx")

    clean()
    size, cold = folder_size(folder), []
    for _ in range(runs):
        clean()
        cold.append(run(peer.index))
    yield _row("Peer, cold", cold, folder_size(folder) - size)
    if peer.update:
        yield _row("Peer, unchanged", [run(peer.update) for _ in range(runs)])
    clean()


def _row(name: str, runs: list[Run], store: int = 0) -> tuple[str, ...]:
    durations = [run.seconds for run in runs]
    times = median(durations), max(durations), median(run.cpu.total() for run in runs)
    memory = megabytes(max(run.memory for run in runs))
    return name, *(f"{time:.2f} s" for time in times), memory, megabytes(store) if store else ""
