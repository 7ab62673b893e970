"""Rank code, with the notes about it: keywords and meaning, then what each passage defines and where it lies.

A reranker trained on prose ranks code worse than this does, so none is asked.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from muniment.features.library.documents import UNFILED, Corpus, Document, SideRole
from muniment.features.library.views import PassageRef, View
from muniment.features.search.candidates import POOL, Candidate, Meanings, best_first, fuse, read_coverage, scored_like
from muniment.features.search.imports import is_mainly_imports
from muniment.features.search.question import OPENING_CHARS, Question, asks_about_the_past
from muniment.graph.keywords.terms import analyzer, fold, parts, words
from muniment.shared.outline import Symbol

Calls = Callable[[Sequence[PassageRef], Sequence[PassageRef]], Iterable[tuple[PassageRef, PassageRef]]]
"""Each pair of one of the first passages and one of the second that it calls."""
Cosines = Callable[[Question, Sequence[PassageRef]], Sequence[float] | None]
"""Embeds passages for this one answer. None if that cannot be done."""

MEANING_WEIGHT = 0.5
CALLER_WEIGHT = 0.4
CALLERS = 10
# Where vectors are of summaries, this many of the best passages are embedded for the answer, and ordered again.
EMBEDDED = 4
DEFINITION_WEIGHT = 2.0
SYMBOL_NAME_WEIGHT = 0.3
COVERAGE_WEIGHT = 0.6
FILE_NAME_WEIGHT = 0.8
FILE_WEIGHT = 0.5
REPEAT_FACTOR = 0.5
SIDE_ROLE_FACTOR = 0.5
CORPUS_FACTORS = {Corpus.CODE: 1.0, Corpus.NOTES: 0.8, Corpus.TEXT: 0.7, Corpus.MEMORY: 1.0, Corpus.COMMITS: 1.0}
IMPORTS_FACTOR = 0.4
# Facts and commits are fetched for any word that they share, so those that hold little of the question are dropped.
LEAST_UNFILED_COVERAGE = 0.4
DEFINITIONS = 20
MEMBER_KINDS = ("field", "property")
# A side role counts in full when the question has one of these stems.
ASKING_FOR = {
    SideRole.TEST: {"test", "spec", "fixtur"},
    SideRole.HISTORY: {"changelog", "releas", "version", "deprec", "upgrad", "introduc"},
    SideRole.VENDORED: {"vendor"},
}


def rank_code(
    question: Question, view: View, unfiled: Sequence[Document], meanings: Meanings | None, calls: Calls
) -> list[Candidate]:
    terms = question.search_terms
    keywords = view.refs(view.keywords.search(terms, POOL))
    keywords |= scored_like(keywords, question, unfiled, LEAST_UNFILED_COVERAGE)
    candidates = fuse(question, view, keywords, meanings, MEANING_WEIGHT)
    if question.identifiers:
        for ref in view.refs(view.keywords.definitions(map(fold, question.identifiers), terms, DEFINITIONS)):
            candidates.setdefault(ref, Candidate(question, ref))
    read_coverage(question, view, candidates.values())
    callers = _best_callers(candidates, calls)
    by_document: dict[Document, list[Candidate]] = defaultdict(list)
    for candidate in candidates.values():
        by_document[candidate.document].append(candidate)
    totals = {document: sum(each.score for each in found) for document, found in by_document.items()}
    highest_total = max(totals.values(), default=0) or 1
    asked_for = (
        side_role for side_role, stems in ASKING_FOR.items() if any(word.is_in(stems) for word in question.words)
    )
    wanted = {None, SideRole.DATA, *asked_for}  # Data already counts for less, by its corpus.
    for document, found in by_document.items():
        lift = FILE_NAME_WEIGHT * name_match(question, document.name) + FILE_WEIGHT * totals[document] / highest_total
        is_wanted = document.side_role in wanted
        if document.corpus in UNFILED:
            # It has no file's name and no sibling passages to be lifted by, so its own match stands in for both.
            lift = (FILE_NAME_WEIGHT + FILE_WEIGHT) * max(each.coverage for each in found) ** 2
            is_wanted = is_wanted or asks_about_the_past(question.text)
        factor = CORPUS_FACTORS[document.corpus] * (1 if is_wanted else SIDE_ROLE_FACTOR)
        for candidate in found:
            own = DEFINITION_WEIGHT * definition_match(candidate) + SYMBOL_NAME_WEIGHT * symbol_match(candidate)
            own += CALLER_WEIGHT * callers.get(candidate.ref, 0)
            # BM25 may prefer one word many times over to all of the words once.
            candidate.score = (candidate.score + COVERAGE_WEIGHT * candidate.coverage + own + lift) * factor
    imports = {each for each in candidates.values() if _is_of_imports(each)}
    for candidate in imports:
        candidate.score *= IMPORTS_FACTOR
    ranked = _spread(best_first(list(candidates.values())))
    if ranked and ranked[0] in imports and (leader := next((each for each in ranked if each not in imports), None)):
        leader.score = ranked[0].score
        ranked = [leader, *(each for each in ranked if each is not leader)]
    return ranked


def with_own_meaning(
    question: Question, ranked: list[Candidate], meanings: Meanings, cosines_of: Cosines
) -> list[Candidate]:
    """If a summary spoke for any of the best passages, let each speak for itself."""
    best = [each for each in ranked[:EMBEDDED] if each.document.corpus not in UNFILED]
    if not any(meanings.is_summarised(each.document.id) for each in best):
        return ranked
    unknown = [each for each in best if each.cosine is None]
    for candidate, cosine in zip(unknown, cosines_of(question, [each.ref for each in unknown]) or (), strict=False):
        candidate.cosine = cosine
    cosines = {each: each.cosine for each in best if each.cosine is not None and not _is_of_imports(each)}
    for candidate, cosine in cosines.items():
        candidate.score += MEANING_WEIGHT * (cosine - min(cosines.values())) / meanings.spread
    return sorted(ranked, key=lambda each: -each.score)


def _best_callers(candidates: Mapping[PassageRef, Candidate], calls: Calls) -> dict[PassageRef, float]:
    """For each passage, the score of the best other that calls it. What a match calls often does the work."""
    callers = [each.ref for each in best_first(list(candidates.values()))[:CALLERS]]
    scores: dict[PassageRef, float] = {}
    for caller, called in calls(callers, list(candidates)):
        if caller != called:
            scores[called] = max(scores.get(called, 0), candidates[caller].score)
    return scores


def _is_of_imports(candidate: Candidate) -> bool:
    is_code = candidate.document.corpus is Corpus.CODE
    return is_code and not named_symbols(candidate) and is_mainly_imports(candidate.passage, candidate.question)


def named_symbols(candidate: Candidate) -> list[Symbol]:
    """The symbols that the passage defines and the question names."""
    names = {fold(identifier) for identifier in candidate.question.identifiers}
    defined = candidate.document.definitions.get(candidate.ref.position, ()) if names else ()
    return [symbol for symbol in defined if symbol.name and fold(symbol.name) in names]


def definition_match(candidate: Candidate) -> float:
    """1 for the very symbol that is asked for. Less if its case differs, or if it is a member of something unnamed."""
    identifiers = candidate.question.identifiers

    def match(symbol: Symbol) -> float:
        owner = symbol.qualified_name.rpartition(".")[0].rpartition(".")[2]
        standing = 1.0 if not owner or owner in identifiers else 0.3 if symbol.kind in MEMBER_KINDS else 0.7
        has_member_named = len(identifiers) > 1 and f"{symbol.name}." in candidate.question.text
        return standing * (1 if symbol.name in identifiers else 0.5) * (0.5 if has_member_named else 1)

    return max(map(match, named_symbols(candidate)), default=0)


def symbol_match(candidate: Candidate) -> float:
    is_code = candidate.document.corpus is Corpus.CODE
    return name_match(candidate.question, candidate.passage.context.rpartition(".")[2]) if is_code else 0


def name_match(question: Question, name: str) -> float:
    """How well a name in code and the question spell each other out. `config` stands for `configuration`."""
    pieces = _pieces(name)
    pairs = [
        (piece, word)
        for piece in pieces
        for word in question.words_by_opening.get(piece[:OPENING_CHARS], ())
        if any(form.startswith(piece) or piece.startswith(form) for form in word.forms)
    ]
    if not pairs:
        return 0
    of_name = len({piece for piece, _ in pairs}) / len(pieces)
    of_question = math.fsum(word.weight for word in {word for _, word in pairs}) / question.weight
    return of_name * math.sqrt(of_question)


@lru_cache(10_000)
def _pieces(name: str) -> frozenset[str]:
    return frozenset(analyzer("english").stem(piece) for word in words(name) for piece in parts(word))


def _spread(ranked: list[Candidate]) -> list[Candidate]:
    """Each further passage of a file counts for less, so that one file does not fill the answer."""
    seen: Counter[Document] = Counter()
    for candidate in ranked:
        candidate.score *= REPEAT_FACTOR ** seen[candidate.document]
        seen[candidate.document] += 1
    return best_first(ranked)
