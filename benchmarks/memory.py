"""Time approved memory inside the engine's process, on a real Postgres: python -m benchmarks.memory [SIZE ...].

Each size is a number of events. A fact has twenty words, drawn by Zipf's law. Up to 10,000 events, facts are proposed
and approved two at a time, and after that 200 at a time. An operation is timed from its arguments to its JSON: by the
wall clock, which includes Postgres and every fsync, and by this process's CPU time, which a busy machine leaves alone.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path

from muniment.features.memory.events import Body
from muniment.features.memory.memory import Memory
from tests.support.memory import AGENT, LocalMemory, local_home

RUNS = 200
TYPES = ["preference.set", "decision.made", "goal.set", "learning.captured", "note.added"]
chance = random.Random(7)
WORDS = ["".join(chance.choices("abcdefghiklmnoprstuvy", k=chance.randint(3, 9))) for _ in range(20_000)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=count))


def grow(local: LocalMemory, size: int) -> None:
    memory = local.home.service(Memory)
    while True:
        with memory.held() as state:
            if state.seq >= size:
                return
            subjects = [f"topic:{chance.randrange(size // 10)}" for _ in range(2 if state.seq < 10_000 else 200)]
            body = partial(Body, actor="agent:filler", device=memory.device)
            bodies = [body(subject=subject, payload={"text": words(20)}) for subject in subjects]
            records = memory.propose(state, [(chance.choice(TYPES), body, []) for body in bodies])
        local.owner.approve(*(record.id for record in records))


def report(name: str, action: Callable[[], object], runs: int = RUNS, before: Callable[[], object] = tuple) -> None:
    wall, cpu = [], []
    for _ in range(runs):
        before()
        wall_before, cpu_before = time.perf_counter(), time.process_time()
        action()
        wall.append((time.perf_counter() - wall_before) * 1000)
        cpu.append((time.process_time() - cpu_before) * 1000)
    medians = f"wall {statistics.median(wall):8.2f}   CPU {statistics.median(cpu):8.2f}"
    print(
        f"  {name:<26} median ms: {medians}   95th percentile, wall {sorted(wall)[int(runs * 0.95)]:8.2f}", flush=True
    )


def measure(local: LocalMemory) -> None:
    def search() -> None:
        local.text("search", AGENT, query=words(2))

    report("verify, every signature", partial(local.text, "memory_verify"), runs=3, before=local.restart)
    report("open", partial(local.text, "memory_owner_info"), runs=1, before=local.restart)
    report("first search", search, runs=1)
    report("search", search)
    report("pack, 24,000 characters", partial(local.text, "export_context_pack", AGENT, profile="full"), runs=20)
    report("summary", partial(local.text, "get_summary", AGENT), runs=20)
    report("durable append", lambda: local.propose(payload={"text": words(20)}))
    report("search after a new fact", search, 20, lambda: local.owner.add("note.added", "topic:1", text=words(20)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, local_home(Path(folder)) as home:
        local = LocalMemory(home)
        for size in map(int, sys.argv[1:] or ["10000", "100000"]):
            grow(local, size)
            print(f"{size:,} events")
            measure(local)


if __name__ == "__main__":
    main()
