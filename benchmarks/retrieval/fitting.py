"""Fit a verdict's weights and thresholds to trials, and score verdicts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations, product
from statistics import fmean

import numpy as np

from benchmarks.retrieval.trials import Trial
from muniment.features.search.retrieval import READ_FROM
from muniment.features.search.verdict import Calibration, Groundedness, ReadingRule, Verdict

RIDGE = 3.0
NEWTON_STEPS = 12
FALSE_GROUNDED = 0.045
# The strictest few of a few dozen questions are passed more often on a new set, so this is below what is wanted there.
FALSE_GROUNDED_ON_TOPIC = 0.02
FALSE_GROUNDED_OFF_TOPIC = 0.005
# That share is about one question, and a threshold right at one question's score turns on rounding.
OFF_TOPIC_MARGIN = 0.025
FALSE_UNGROUNDED = 0.015
# The share of off-topic questions that may be weak, and not ungrounded, for their cosine alone.
NEAR_OFF_TOPIC = 0.05
# A false `grounded` on topic costs as much as this many right ones gain.
COST_OF_FALSE = 1.5
CONFIDENCES = (READ_FROM, 0.6, 0.7, 0.8, 0.9, 0.95)
MARGINS = (-10, -5, -2, 0, 2, 4, 6, 8)
UNREAD_FROM = 0.95


def fit(trials: Sequence[Trial], features: Sequence[str]) -> Calibration:
    # Relevance cannot tell a near miss from an answer, so those teach only the rule for the reader.
    plain_trials = [trial for trial in trials if trial.question.kind != "near-miss"]
    # An answerable question whose answer was missed teaches neither verdict.
    lessons = [trial for trial in plain_trials if trial.evidence and (trial.is_found or not trial.question.answerable)]
    values = np.array([[trial.evidence[name] for name in features] for trial in lessons])
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    inputs = np.column_stack([(values - mean) / spread, np.ones(len(lessons))])
    truth = np.array([trial.question.answerable for trial in lessons])
    weights = np.zeros(inputs.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, inputs.T @ (chances - truth) + RIDGE * weights)
    plain = weights[:-1] / spread
    bias = round(float(weights[-1] - plain @ mean), 4)
    calibration = Calibration(dict(zip(features, plain.round(4).tolist(), strict=True)), bias, 1, 0)
    whole = [trial for trial in plain_trials if not trial.is_small]
    answerable, unanswerable = ([each for each in whole if each.question.answerable == can] for can in (True, False))
    off_topic = [trial for trial in unanswerable if trial.question.kind == "off-topic"] or unanswerable
    on_topic = [trial for trial in unanswerable if trial.question.kind == "on-topic"]
    grounded_from = max(
        _quantile(calibration, on_topic, 1 - FALSE_GROUNDED_ON_TOPIC) if on_topic else 0,
        _quantile(calibration, unanswerable, 1 - FALSE_GROUNDED),
        _quantile(calibration, off_topic, 1 - FALSE_GROUNDED_OFF_TOPIC) + OFF_TOPIC_MARGIN,
    )
    calibration.grounded_from = round(grounded_from, 4)
    calibration.weak_from = min(_quantile(calibration, answerable, FALSE_UNGROUNDED), calibration.grounded_from)
    calibration.reading = fit_reading(calibration, [trial for trial in trials if not trial.is_small])
    if cosines := [trial.evidence["nearest_cosine"] for trial in off_topic if "nearest_cosine" in trial.evidence]:
        calibration.weak_from_cosine = round(float(np.quantile(cosines, 1 - NEAR_OFF_TOPIC)), 4)
    return calibration


def fit_reading(calibration: Calibration, trials: Sequence[Trial]) -> ReadingRule | None:
    """The two pairs of thresholds that gain most, with each set counting alike."""
    on_topic = [trial for trial in trials if trial.question.kind != "off-topic"]
    sizes = Counter((trial.set, trial.question.answerable) for trial in on_topic)
    read = [trial for trial in on_topic if "reader_margin" in trial.evidence and not trial.limits.unheld]
    if not read:
        return None
    gains = np.array(
        [
            (each.is_found if each.question.answerable else -COST_OF_FALSE) / sizes[each.set, each.question.answerable]
            for each in read
        ]
    )
    measured = np.array([(calibration.confidence(each.evidence), each.evidence["reader_margin"]) for each in read])
    passing = {pair: (measured >= pair).all(axis=1) for pair in product(CONFIDENCES, map(float, MARGINS))}
    best = max(combinations(passing, 2), key=lambda pairs: gains @ (passing[pairs[0]] | passing[pairs[1]]))
    return ReadingRule(list(best), UNREAD_FROM)


def _quantile(calibration: Calibration, chosen: Sequence[Trial], share: float) -> float:
    """Just above the confidence that this share of the trials stays within, with each set counting alike."""
    sizes = Counter(trial.set for trial in chosen)
    confidences = [_confidence(calibration, trial) for trial in chosen]
    weights = [1 / sizes[trial.set] for trial in chosen]
    return round(float(np.quantile(confidences, share, weights=weights, method="inverted_cdf")) + 1e-4, 4)


def _confidence(calibration: Calibration, trial: Trial) -> float:
    """A trial whose limits already rule out the wrong verdict has no say in where a threshold lies."""
    if trial.question.answerable and trial.limits.holds_literal:
        return 1
    if not trial.evidence or ((trial.limits.unheld or trial.limits.doubt) and not trial.question.answerable):
        return 0
    return calibration.confidence(trial.evidence)


def score(trials: Sequence[Trial], judge: Callable[[Trial], Verdict]) -> dict[str, dict[str, float]]:
    """Each set's figures, and their means."""
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        verdict = trial.limits.applied_to(judge(trial)).groundedness if trial.evidence else Groundedness.UNGROUNDED
        of_set = values[trial.set]
        if trial.question.answerable:
            of_set["ndcg@10"].append(trial.ndcg)
            of_set["grounded right"].append(verdict is Groundedness.GROUNDED and trial.is_found)
            of_set["false ungrounded"].append(verdict is Groundedness.UNGROUNDED)
        else:
            of_set["false grounded"].append(verdict is Groundedness.GROUNDED)
            of_set[f"of {trial.question.kind}"].append(verdict is Groundedness.GROUNDED)
    figures = {name: {key: fmean(each) for key, each in sorted(of_set.items())} for name, of_set in values.items()}
    keys = sorted({key for of_set in figures.values() for key in of_set})
    return figures | {"mean": {key: fmean(each[key] for each in figures.values() if key in each) for key in keys}}
