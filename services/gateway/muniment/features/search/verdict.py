"""Turn evidence into a verdict, by the weights that `python -m benchmarks.retrieval --calibrate` fits."""

import math
from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from muniment.features.search.evidence import Evidence

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")


class Groundedness(StrEnum):
    GROUNDED = "grounded"
    WEAK = "weak"
    UNGROUNDED = "ungrounded"


class Verdict(NamedTuple):
    groundedness: Groundedness
    confidence: float
    """The fitted chance that the passages answer the question."""


class Limits(NamedTuple):
    """What no score can outweigh."""

    unheld: Sequence[str] = ()
    """The identifiers, names and numbers of the question that the best passages lack."""
    holds_literal: bool = False
    """Whether one of them holds the very identifier, path or route that was asked for."""
    doubt: str = ""
    """Any other reason not to trust them, as a sentence."""

    def applied_to(self, verdict: Verdict) -> Verdict:
        is_too_sure = verdict.groundedness is Groundedness.GROUNDED and (self.unheld or self.doubt)
        is_too_dismissive = verdict.groundedness is Groundedness.UNGROUNDED and self.holds_literal
        return verdict._replace(groundedness=Groundedness.WEAK) if is_too_sure or is_too_dismissive else verdict


class ReadingRule(msgspec.Struct):
    """When a question that the reader can read is grounded. The less confidence, the more margin it takes."""

    grounded_from: list[tuple[float, float]]
    """Pairs of a confidence and a margin. Reaching both of any pair is enough."""
    unread_from: float
    """The confidence that it takes if there is no reader."""

    def grounds(self, confidence: float, margin: float | None) -> bool:
        if margin is None:
            return confidence >= self.unread_from
        return any(confidence >= least and margin >= least_margin for least, least_margin in self.grounded_from)


class Calibration(msgspec.Struct, omit_defaults=True):
    """A logistic model, and where its verdicts change."""

    weights: dict[str, float]
    bias: float
    grounded_from: float
    weak_from: float
    reading: ReadingRule | None = None
    weak_from_cosine: float = 1
    """A passage that comes this near in meaning may answer in other words, so it is worth reading."""

    def confidence(self, evidence: Evidence) -> float:
        odds = self.bias + sum(weight * evidence[name] for name, weight in self.weights.items())
        return (1 + math.tanh(odds / 2)) / 2

    def judge(self, evidence: Evidence) -> Verdict:
        confidence = self.confidence(evidence)
        if self._grounds(confidence, evidence):
            return Verdict(Groundedness.GROUNDED, confidence)
        # Whoever searches for a few words and gets a passage with them all has found something.
        is_weak = confidence >= self.weak_from or math.isclose(evidence["coverage"], 1)
        is_near = evidence.get("nearest_cosine", 0) > self.weak_from_cosine
        return Verdict(Groundedness.WEAK if is_weak or is_near else Groundedness.UNGROUNDED, confidence)

    def _grounds(self, confidence: float, evidence: Evidence) -> bool:
        if self.reading and evidence.get("readable"):
            return self.reading.grounds(confidence, evidence.get("reader_margin"))
        return confidence >= self.grounded_from


NOTHING_FOUND = Verdict(Groundedness.UNGROUNDED, 0)


@cache
def _calibrations() -> dict[str, list[Calibration]]:
    return msgspec.json.decode(CALIBRATION_FILE.read_bytes(), type=dict[str, list[Calibration]])


def judge(kind: str, evidence: Evidence) -> Verdict:
    """By the first calibration for which all the evidence is at hand. The last needs no model."""
    return next(each for each in _calibrations()[kind] if each.weights.keys() <= evidence.keys()).judge(evidence)
