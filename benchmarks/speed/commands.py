"""Time the commands that read, from start to exit. Those that write are thin clients of the tools."""

from collections import defaultdict
from functools import partial

from benchmarks.speed.report import print_table, seconds, spread
from benchmarks.speed.samples import Samples
from benchmarks.speed.served import Served

_REPEATS = 3
_WHOLE_GRAPH = "export calls", "verify"
"""These take seconds, and are run once."""
_EXITS_WITH_FINDINGS = "drift", "review", "board check"


def _commands(samples: Samples) -> dict[str, list[str]]:
    plain = "--version", "status", "map", "board show", "board suggest", "pack", "memory pending", "token list"
    return {
        "find": [next(samples.symbols).name],
        "impact": [samples.id_of(samples.hubs)],
        "history": [samples.id_of(samples.symbols)],
        "ask": [samples.notes_question()],
        "why": [next(samples.notes)],
        "memory search": [next(samples.symbols).name],
        "index": ["--skip-vectors"],
        **{name: [] for name in (*plain, "source list", "vault list", *_EXITS_WITH_FINDINGS, *_WHOLE_GRAPH)},
    }


def time_commands(served: Served) -> None:
    times = defaultdict(list)
    for _ in range(min(served.repeats, _REPEATS)):
        for name, arguments in _commands(served.samples).items():
            if not (name in _WHOLE_GRAPH and times[name]):
                run = partial(served.form.run, *name.split(), *arguments, check=name not in _EXITS_WITH_FINDINGS)
                times[name].append(seconds(run))
    rows = [(f"`muniment {name}`", *spread(durations)) for name, durations in sorted(times.items())]
    print_table("Commands beside a running server, in ms", ["Command", "Median", "95%"], rows)
