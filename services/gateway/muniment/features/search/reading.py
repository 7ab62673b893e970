"""Read the best passages for the very fact that was asked. A reranker cannot tell a near miss from an answer."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from muniment.embed.formats import Reading
from muniment.features.search.candidates import Candidate
from muniment.features.search.question import Question

Read = Callable[[Question, Sequence[str]], Sequence[Reading] | None]
"""What each text gives as the answer, or None if there is no reader to ask."""

READ = 2
MARGIN_WEIGHT = 0.03
_FOR_A_FACT = re.compile(
    r"\b(?:what|which|who|whom|whose|when|where|how (?:many|much|long|often|old|far|large|big))\b", re.IGNORECASE
)
_FOR_MORE = re.compile(
    r"\bwhy\b|^\W*(?:is|are|was|were|do|does|did|can|could|should|will|would|has|have|summari[sz]e)\b"
    r"|\b(?:say|said|think|thought|discuss\w*|talk\w*|opinions?|views?) (?:about|of|on)\b",
    re.IGNORECASE,
)
_HEADING_LINE = re.compile(r"#+ .*\n\s*")
_TABLE_ROW = re.compile(r"^\s*\|.*\|", re.MULTILINE)


class Extract(NamedTuple):
    """Words of a passage, as it has them."""

    text: str
    line: int


def is_readable(question: Question, best: Candidate) -> bool:
    """The reader knows English prose and short answers. Asked for anything else, it finds nothing where there is."""
    asks_for_a_fact = _FOR_A_FACT.search(question.text) and not _FOR_MORE.search(question.text)
    is_english = question.language == best.document.language == "english"
    return bool(asks_for_a_fact and is_english and not _TABLE_ROW.search(best.passage.text))


def read_best(question: Question, ranked: list[Candidate], read: Read) -> dict[Candidate, Reading]:
    best = ranked[:READ]
    return dict(zip(best, read(question, [candidate.excerpt() for candidate in best]) or (), strict=False))


def with_answers_first(ranked: list[Candidate], readings: Mapping[Candidate, Reading]) -> list[Candidate]:
    """A passage in which the reader found the fact gains on one that is only about it."""
    for candidate, reading in readings.items():
        candidate.score += MARGIN_WEIGHT * max(reading.margin, 0)
    return sorted(ranked[:READ], key=lambda each: -each.score) + ranked[READ:]


def first_extract(ranked: list[Candidate], readings: Mapping[Candidate, Reading]) -> tuple[Candidate, Extract] | None:
    """None if a passage that was not read stands before it, as a newer note may."""
    for candidate in takewhile(readings.__contains__, ranked):
        if readings[candidate].margin > 0 and (extract := _extract(candidate, readings[candidate])):
            return candidate, extract
    return None


def _extract(candidate: Candidate, reading: Reading) -> Extract | None:
    """After its heading, an excerpt differs from its passage only in white space."""
    passage, excerpt = candidate.passage, candidate.excerpt()
    heading = candidate.document.heading(passage)
    before, words = _unspaced(excerpt[len(heading) : reading.start]), _unspaced(excerpt[reading.start : reading.end])
    if reading.start < len(heading) or not words:
        return None
    places = [match.start() for match in re.finditer(r"\S", passage.text)]
    first = _unspaced(passage.text).index(_unspaced(excerpt[len(heading) :])) + len(before)
    start, end = places[first], places[first + len(words) - 1] + 1
    # A heading has no full stop, so the reader may take it for the start of the sentence below.
    if heading_line := _HEADING_LINE.match(passage.text, passage.text.rfind("\n", 0, start) + 1, end):
        start = heading_line.end()
    return Extract(passage.text[start:end], passage.start + passage.text.count("\n", 0, start))


def _unspaced(text: str) -> str:
    return re.sub(r"\s", "", text)
