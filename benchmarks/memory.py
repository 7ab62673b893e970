"""Time approved memory inside the engine's process, on a real Postgres: python -m benchmarks.memory [SIZE ...].

Each size is a number of events. Two in three are facts of about twenty words, drawn by Zipf's law, and the rest are
the owner's approvals. An operation is timed by the wall clock from its arguments to its JSON, fsyncs included.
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

from muniment.core.memory.events import Body
from muniment.core.memory.memory import Memory
from tests.support.memory import AGENT, LocalMemory, local_home

RUNS = 200
TYPES = ["preference.set", "decision.made", "goal.set", "learning.captured", "note.added"]
chance = random.Random(7)
WORDS = ["".join(chance.choices("abcdefghiklmnoprstuvy", k=chance.randint(3, 9))) for _ in range(20_000)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=count))


def grow(local: LocalMemory, size: int) -> None:
    """Each commit is a real one, with its own checkpoint."""
    memory = local.home.part(Memory)
    while True:
        with memory.held() as state:
            if state.seq >= size:
                return
            subject = f"topic:{chance.randrange(size // 10)}"
            bodies = [
                Body(actor="agent:filler", device=memory.device, subject=subject, payload={"text": words(20)})
                for _ in range(2)
            ]
            records = memory.propose(state, [(chance.choice(TYPES), body, []) for body in bodies])
        local.owner.approve(*(record.id for record in records))


def report(name: str, action: Callable[[], object], runs: int = RUNS, before: Callable[[], object] = tuple) -> None:
    milliseconds = []
    for _ in range(runs):
        before()
        started = time.perf_counter()
        action()
        milliseconds.append((time.perf_counter() - started) * 1000)
    slow = sorted(milliseconds)[int(runs * 0.95)]
    print(f"  {name:<28} median {statistics.median(milliseconds):8.2f} ms   95th percentile {slow:8.2f} ms", flush=True)


def measure(local: LocalMemory) -> None:
    def search() -> None:
        local.text("search", AGENT, query=words(2))

    report("open", partial(local.text, "memory_desk"), runs=3, before=local.restart)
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
