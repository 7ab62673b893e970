"""Time the commands that read, from start to exit. Those that write are thin clients of the tools."""

import time
from collections import defaultdict

from benchmarks.speed.report import Failure, print_table, spread
from benchmarks.speed.samples import Samples
from benchmarks.speed.served import Served

_REPEATS = 3
_WHOLE_GRAPH = "export calls", "unused", "verify"
"""These take seconds, and are run once."""
_EXITS_WITH_FINDINGS = "drift", "review", "board check", "doctor"


def _commands(samples: Samples) -> dict[str, list[str]]:
    plain = "--version", "status", "map", "board show", "board suggest", "pack", "memory pending", "token list"
    return {
        "find": [next(samples.symbols).name],
        "impact": [samples.id_of(samples.hubs)],
        "explore": [samples.code_question()],
        "history": [samples.id_of(samples.symbols)],
        "ask": [samples.notes_question()],
        "why": [next(samples.notes)],
        "memory search": [next(samples.symbols).name],
        "index": ["--skip-vectors"],
        **{name: [] for name in (*plain, "routes", "source list", "vault list", *_EXITS_WITH_FINDINGS, *_WHOLE_GRAPH)},
    }


def time_commands(served: Served) -> None:
    times, failures = defaultdict(list), {}
    for _ in range(min(served.repeats, _REPEATS)):
        for name, arguments in _commands(served.samples).items():
            if not (name in _WHOLE_GRAPH and times[name]):
                start = time.perf_counter()
                try:
                    served.form.run(*name.split(), *arguments, check=name not in _EXITS_WITH_FINDINGS)
                except Failure as failure:
                    failures[name] = failure.message
                times[name].append(time.perf_counter() - start)
    rows = [(f"`muniment {name}`{', failed' * (name in failures)}", *spread(times[name])) for name in sorted(times)]
    print_table("Commands beside a running server, in ms", ["Command", "Median", "95%"], rows)
    for message in failures.values():
        print(f"\n{message}")
