"""Order definitions by their chance of being what a task is about, for the room that they take.

The weights are those of a softmax over a pool's passages, which `python -m benchmarks.locating --fit` fits.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from muniment.features.explore.excerpts import Span, span_of_passages
from muniment.features.explore.signals import Pool
from muniment.features.library.views import PassageRef

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# At 1, an answer fills up with one-line definitions. At 0, two or three long ones take it all.
SIZE_EXPONENT = 0.65
_CONSIDERED = 150
_LEAST_SHARE_OF_BEST = 1 / 2000
_CHARS_OF_ANY_SPAN = 60


class Ranked(NamedTuple):
    span: Span
    chance: float
    chars: int


@cache
def fitted_weights() -> list[dict[str, float]]:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=list[dict[str, float]])


def rank(pool: Pool) -> list[Ranked]:
    """By the first weights for which every signal is at hand. The last need no vectors."""
    if not pool.refs:
        return []
    weights = next(each for each in fitted_weights() if each.keys() <= pool.signals.keys())
    odds = np.array(list(weights.values())) @ np.array([pool.signals[name] for name in weights])
    chances = np.exp(odds - odds.max())
    order = np.argsort(-chances, kind="stable")[:_CONSIDERED]
    order = order[chances[order] >= _LEAST_SHARE_OF_BEST].tolist()
    chances /= chances.sum()
    found: dict[PassageRef, Ranked] = {}
    for at in order:
        document, position = pool.refs[at]
        whole = document.whole_definition(position)
        if (first := PassageRef(document, whole.start)) not in found:
            chance = float(chances[at - position + whole.start : at - position + whole.stop].sum())
            chars = sum(len(document.passages[each].text) for each in whole)
            found[first] = Ranked(span_of_passages(document, whole), chance, chars)
    return sorted(found.values(), key=lambda each: -each.chance / (_CHARS_OF_ANY_SPAN + each.chars) ** SIZE_EXPONENT)
