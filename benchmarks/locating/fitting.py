"""Fit the weights of a softmax over a pool's passages, by Newton's method."""

from typing import NamedTuple

import numpy as np

RIDGE = 1.0
STEPS = 40


class Example(NamedTuple):
    names: list[str]
    signals: np.ndarray
    """A row for each passage, and a column for each name."""
    shares: np.ndarray
    """Each passage's part of the task's changed places."""


def example_of(task, pool):
    shares, passages = np.zeros(len(pool.refs)), [(d.place.path, d.passages[at]) for d, at in pool.refs]
    for path, lines in task.changes:
        holders = [
            n for n, (own, p) in enumerate(passages) if own == path and any(p.start <= x <= p.end for x in lines)
        ]
        shares[holders] += 1 / max(len(holders), 1) / len(task.changes)
    return Example(list(pool.signals), np.array(list(pool.signals.values()), float).T, shares)


def fit(examples, names):
    usable = (each for each in examples if each.shares.any() and set(names) <= set(each.names))
    chosen = [(each.signals[:, [each.names.index(name) for name in names]], each.shares) for each in usable]
    weights = np.zeros(len(names))
    for _ in range(STEPS):
        slope, curve = -RIDGE * weights, RIDGE * np.eye(len(names))
        for signals, shares in chosen:
            odds = signals @ weights
            chances = np.exp(odds - odds.max())
            chances /= chances.sum()
            mean = chances @ signals
            slope += shares @ signals - shares.sum() * mean
            curve += shares.sum() * ((signals.T * chances) @ signals - np.outer(mean, mean))
        step = np.linalg.solve(curve, slope)
        if abs(step).max() < 0.005:
            break
        # A full step overshoots from far away.
        weights += step / max(1, np.sqrt(step @ slope / len(chosen)))
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
