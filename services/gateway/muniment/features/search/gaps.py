"""Say what a question asked that the evidence lacks."""

from collections.abc import Sequence

from muniment.engine.context import Context
from muniment.features.decisions.governing import facts_of
from muniment.features.decisions.standing import Standing
from muniment.features.search.candidates import Candidate
from muniment.features.search.evidence import missing_words, unknown_words
from muniment.features.search.question import Word
from muniment.features.search.retrieval import Findings
from muniment.features.search.scope import Scope
from muniment.features.search.verdict import Groundedness
from muniment.shared.terminal import one_line

MOST_LISTED = 8


def gaps_in(findings: Findings, groundedness: Groundedness, scope: Scope) -> list[str]:
    """Even a grounded answer lists the words that occur nowhere: one of them may be the very thing asked for."""
    unknown = [word for word in unknown_words(findings.question) if not scope.is_mentioned_beside(word.forms)]
    missing = [word for best in findings.ranked[:1] for word in missing_words(best) if word not in unknown]
    if groundedness is Groundedness.GROUNDED:
        missing = [word for word in missing if word.is_name]
    gaps = [
        f"{lead} {_listed(words)}."
        for lead, words in (("Nothing searched mentions", unknown), ("The first passage does not mention", missing))
        if words
    ]
    said = {word.spelling for word in unknown + missing}
    if findings.ranked and (unheld := [name for name in findings.limits.unheld if name not in said]):
        gaps.append(f"None of the best passages holds {_quoted(unheld[:MOST_LISTED])}.")
    if findings.limits.doubt:
        gaps.append(findings.limits.doubt)
    if findings.evidence.get("undefined") and not findings.limits.holds_literal:
        gaps.append(f"No symbol found is named {', '.join(findings.question.identifiers[:MOST_LISTED])}.")
    if not gaps and groundedness is not Groundedness.GROUNDED:
        gaps.append("No passage clearly answers the question." if findings.ranked else "Nothing matches the question.")
    return gaps


def retired_sources(context: Context, best: Sequence[Candidate]) -> list[str]:
    """A decision that no longer holds reads just like one that does."""
    files = [file for candidate in best if (file := context.file(candidate.document.id))]
    return [
        f"{one_line(file.place.path)} is marked {facts.status}, and may no longer hold."
        for file, facts in facts_of(context, files).items()
        if facts.standing is Standing.RETIRED
    ]


def _listed(words: list[Word]) -> str:
    rarest = sorted(words, key=lambda word: -word.weight)[:MOST_LISTED]
    return _quoted([word.spelling for word in words if word in rarest])


def _quoted(spellings: list[str]) -> str:
    return ", ".join(f'"{spelling}"' for spelling in spellings)
