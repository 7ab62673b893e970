"""Clocks, and Markdown tables of what they measured."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median

import click

_PATIENCE_SECONDS = 1800


class Failure(click.ClickException):
    """The product refused or never answered, so there is nothing to time."""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def wait_for(condition: Callable[[], object], patience: float = _PATIENCE_SECONDS) -> float:
    """The seconds until it held. Polling slows as the wait grows, to take little from what is being timed."""
    start = time.perf_counter()
    while not condition():
        waited = time.perf_counter() - start
        if waited > patience:
            raise Failure(f"Nothing came of waiting for {patience} s.")
        time.sleep(min(0.005 + waited / 50, 0.2))
    return time.perf_counter() - start


def milliseconds(duration: float) -> str:
    return f"{duration * 1000:,.{1 if duration < 0.1 else 0}f}"


def spread(durations: Sequence[float]) -> tuple[str, str]:
    """The median and the 95th percentile by nearest rank, which is the worst of up to 19."""
    if not durations:
        return "", ""
    return milliseconds(median(durations)), milliseconds(sorted(durations)[math.ceil(len(durations) * 0.95) - 1])


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row is printed as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
