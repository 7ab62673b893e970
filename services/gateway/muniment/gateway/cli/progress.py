"""Progress bars, on a terminal only, and only for work that lasts long enough to report any."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from muniment.gateway.daemon.protocol import Working
from muniment.shared.clock import time_left

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


@contextmanager
def progress_bars() -> Iterator[Callable[[Working], None]]:
    with ExitStack() as shown:

        @cache
        def display() -> "Progress":
            from rich import console, progress

            columns = progress.TextColumn("{task.description:<10}"), progress.BarColumn(), progress.MofNCompleteColumn()
            bars = progress.Progress(
                *columns,
                progress.TextColumn("{task.fields[left]}"),
                console=console.Console(stderr=True),
                transient=True,
            )
            return shown.enter_context(bars)

        @cache
        def bar(step: str) -> "TaskID":
            return display().add_task(step.capitalize(), left="")

        def show(working: Working) -> None:
            if working.total and sys.stderr.isatty():
                left = time_left(working.seconds_left) if working.seconds_left else ""
                for task in display().task_ids:  # An estimate covers the later steps too, so only the newest is shown.
                    display().update(task, left="")
                display().update(bar(working.step), completed=working.done, total=working.total, left=left)

        yield show
