"""Time every MCP tool: its first call, its repeats over HTTP and stdio, and its first call after an edit."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from typing import Any

from benchmarks.speed import cases
from benchmarks.speed.clients import Client, StdioClient, Tab
from benchmarks.speed.report import Failure, milliseconds, print_table, spread
from benchmarks.speed.served import Served
from muniment.gateway.operations import operations

_ROUNDS_AFTER_EDITS = 2
_WRITING_ROUNDS = 15
"""A token may only propose so much in an hour."""


class Stopwatch:
    def __init__(self, client: Client, edit: Callable[[], None] | None = None) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self._client, self._edit = client, edit

    def __call__(
        self, tool: str, /, may_edit: bool = True, may_refuse: bool = False, case: str = "", **arguments: Any
    ) -> Any:
        """Past a stated limit, a tool's refusal is its answer."""
        if self._edit and may_edit:
            self._edit()
        reply = self._client.ask(tool, may_refuse, **arguments)
        case = "refused" if reply.is_refusal else case
        self.times[f"`{tool}`, {case}" if case else f"`{tool}`"].append(reply.seconds)
        return None if reply.is_refusal else reply.result


def time_tools(served: Served) -> None:
    tab = Tab(served.form)
    first, http = Stopwatch(served.client), Stopwatch(served.client)
    _go_round(first, served, tab, 1)
    timed = {name.split("`")[1] for name in first.times}
    if missing := [name for name, tool in operations().items() if tool.endpoint and name not in timed]:
        raise Failure(f"These tools have no case in benchmarks/speed/cases.py: {', '.join(missing)}.")
    _go_round(http, served, tab, served.repeats)
    with closing(StdioClient(served.form, served.form.new_token("stdio"), served.vectors)) as client:
        stdio = Stopwatch(client)
        _go_round(stdio, served, tab, served.repeats)
    edited = Stopwatch(served.client, served.editor.touch_code_and_notes)
    for read in cases.READING * min(served.repeats, _ROUNDS_AFTER_EDITS):
        read(edited, served)

    def row(name: str) -> tuple[str, ...]:
        once = milliseconds(first.times[name][0])
        return name, once, *spread(http.times[name]), *spread(stdio.times[name]), spread(edited.times[name])[1]

    columns = ["Tool", "First call", "HTTP", "95%", "stdio", "95%", "After an edit"]
    print_table("Tools, in ms", columns, map(row, sorted(first.times)))


def _go_round(call: Stopwatch, served: Served, tab: Tab, rounds: int) -> None:
    for _ in range(min(rounds, _WRITING_ROUNDS)):
        cases.edit_board(call, served, tab)
        cases.propose(call, served)
    served.editor.touch_code_and_notes()  # It leaves a change for `code_review` to look at.
    for read in cases.READING * rounds:
        read(call, served)
