"""Gather the passages that a task may be about, and measure what speaks for each. `ranking.py` weighs the measures."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.engine.context import Context
from muniment.features.code.graphs import code_graph
from muniment.features.code.nodes import nodes_with_ids
from muniment.features.explore.precedents import Precedents
from muniment.features.explore.word_hits import Values, WordHits, scaled
from muniment.features.library.documents import Document
from muniment.features.library.views import PassageRef, View
from muniment.features.search.candidates import Meanings
from muniment.features.search.question import Question
from muniment.features.search.rank_code import name_match
from muniment.graph.keywords.terms import analyzer
from muniment.shared.folder_roles import is_side_path

SHORTLISTED_FILES = 100
POOLED_FILES = 30
NEAREST_PASSAGES = 150
_SEEDS = 20
_SEED_FALLOFF = 3
_CALLEES = 60
_USUAL_PASSAGE_CHARS = 500


class Pool(NamedTuple):
    """Every passage of the files that match best."""

    refs: list[PassageRef]
    signals: dict[str, Values]
    """Most run from 0 to 1."""
    best_keyword_score: float
    """By plain BM25, so that it can be held against another search's."""


def gather(
    context: Context,
    question: Question,
    view: View,
    meanings: Meanings | None,
    precedents: Precedents,
    named_files: Collection[Document],
) -> Pool:
    hits = WordHits(question, view)
    nearness = _stretched(meanings.cosines) if meanings else {}
    files = _best_files(hits, precedents, nearness, [each for each in named_files if view.document(each.id)])
    files = {document: files[document] for document in view.open(files)}
    refs = [PassageRef(document, position) for document in files for position in range(len(document.passages))]
    if not refs:
        return Pool([], {}, 0)
    passages = [document.passages[position] for document, position in refs]
    sizes = np.array([len(document.passages) for document in files])
    file_of, scores = np.arange(len(files)).repeat(sizes), hits.scores_in(list(files))
    is_hit = scores > 0
    keywords = scaled(hits.weights @ scores)
    # A word that is all over a file says which file is meant, but not which part of it.
    counts = np.add.reduceat(is_hit, sizes.cumsum() - sizes, axis=1, dtype=int)
    rarity_in_file = np.log(1 + sizes / (counts + 0.5)) / np.log(2 + 2 * sizes)
    is_identifier = np.array([word.spelling in question.identifiers for word in question.words], bool)
    frequencies = np.array([max(word.frequency, 1) for word in question.words])
    matched = list(zip(passages, (keywords > 0).tolist(), strict=True))
    signals = {
        "keywords": keywords,
        "keywords_within_file": scaled(hits.weights @ (scores * rarity_in_file[:, file_of])),
        "keywords_next_door": _best_neighbour(keywords, file_of),
        "identifiers": np.minimum((is_identifier / np.sqrt(frequencies)) @ is_hit, 1),
        "symbol_name": np.array(
            [is_match and name_match(question, p.context.rpartition(".")[2]) for p, is_match in matched], float
        ),
        "changed_by_like_commits": np.array([precedents.of_passage(ref) for ref in refs]),
        "size": np.log([len(passage.text) / _USUAL_PASSAGE_CHARS + 0.05 for passage in passages]),
    }
    signals |= zip(_FileSignals._fields, np.array(list(files.values()), float)[file_of].T, strict=True)
    signals["called_by_matches"] = _called_by_best(context, refs, keywords + signals["file_keywords"])
    if meanings and meanings.cosines:
        # A passage that has no vector yet is not held back for it.
        is_lacking = np.array([document.id in meanings.lacking for document in files])[file_of]
        signals["meaning"] = np.where(is_lacking, keywords, [nearness.get(ref, 0) for ref in refs])
    return Pool(refs, signals, float(scores.sum(axis=0).max(initial=0)))


class _FileSignals(NamedTuple):
    file_keywords: float
    path: float
    file_changed_by_like_commits: float
    file_named: float
    beside_the_product: float


def _best_files(
    hits: WordHits, precedents: Precedents, nearness: Mapping[PassageRef, float], named: Collection[Document]
) -> dict[Document, _FileSignals]:
    whole, best = hits.of_files()
    keywords = dict(zip(hits.documents, whole.tolist(), strict=True))
    promise = Counter(dict(zip(hits.documents, (whole + best).tolist(), strict=True)))
    promise.update(precedents.files)
    promise.update({ref.document: value for ref, value in reversed(list(nearness.items()))})
    promise.update(dict.fromkeys(named, 2))

    def foremost(documents: Collection[Document], count: int) -> list[Document]:
        with_text = (each for each in documents if each.passage_count)
        return heapq.nsmallest(count, with_text, key=lambda each: (-promise[each], each.place))

    shortlist = foremost(promise, SHORTLISTED_FILES)
    paths = dict(zip(shortlist, _path_matches(hits, shortlist).tolist(), strict=True))
    promise.update(paths)
    return {
        each: _FileSignals(
            file_keywords=keywords.get(each, 0),
            path=paths[each],
            file_changed_by_like_commits=precedents.files.get(each, 0),
            file_named=each in named,
            beside_the_product=is_side_path(each.place.path) or "/migrations/" in f"/{each.place.path}",
        )
        for each in foremost(shortlist, POOLED_FILES)
    }


def _path_matches(hits: WordHits, documents: list[Document]) -> Values:
    """A word that many of these paths have counts for little."""
    paths = [_path_terms(document.place.path) for document in documents]
    holds = np.array([[not terms.isdisjoint(word.forms) for terms in paths] for word in hits.question.words], float)
    holds = holds.reshape(len(hits.weights), len(paths))
    return scaled((hits.weights * np.log(1 + len(paths) / (holds.sum(axis=1) + 0.5))) @ holds)


@lru_cache(10_000)
def _path_terms(path: str) -> frozenset[str]:
    return frozenset(analyzer("english").terms(path.rpartition(".")[0] or path).split())


def _called_by_best(context: Context, refs: list[PassageRef], promise: Values) -> Values:
    """What the best matches use does their work, unless everything uses it."""
    graph, keys = code_graph(context), context.home.keys
    table, gains = graph.table, Counter[int]()
    for seed in np.argsort(-promise, kind="stable")[:_SEEDS].tolist():
        document, position = refs[seed]
        passage = document.passages[position]
        edges = table.out_of(table.numbers([keys.node(document.place, passage.symbol_key)]))
        edges = edges[(table.line[edges] >= passage.start) & (table.line[edges] <= passage.end)]
        gains.update(
            dict.fromkeys(table.target[edges].tolist(), math.exp(_SEED_FALLOFF * (promise[seed] - promise.max())))
        )
    targets = np.array(list(gains), np.int64)
    uses = table.into(targets)
    uses = uses[graph.is_visible[table.source[uses]] & ~graph.in_tests[table.source[uses]]]
    users = np.bincount(table.target[uses], minlength=targets.max(initial=0) + 1)[targets]
    values = np.array(list(gains.values())) / np.sqrt(np.maximum(users, 1))
    shares = dict(zip(table.nodes.ids[targets].tolist(), values, strict=True))
    starts = {ref.document.id: (ref.document, at) for at, ref in enumerate(refs) if ref.position == 0}
    called = np.zeros(len(refs))
    for node in nodes_with_ids(context, sorted(shares, key=lambda id: (-shares[id], id))[:_CALLEES]).values():
        if node.symbol and node.file.id in starts:
            document, start = starts[node.file.id]
            called[start + document.position_of(node.symbol.start)] += shares[node.id]
    return np.sqrt(called)


def _best_neighbour(values: Values, file_of: NDArray[np.int64]) -> Values:
    is_joined = file_of[1:] == file_of[:-1]
    best: Values = np.maximum(np.r_[0, values[:-1] * is_joined], np.r_[values[1:] * is_joined, 0])
    return best


def _stretched(cosines: Mapping[PassageRef, float]) -> dict[PassageRef, float]:
    """Each model has a scale of its own, so only the distance between the first and the last counts."""
    highest, lowest = max(cosines.values(), default=0), min(cosines.values(), default=0)
    return {ref: (cosine - lowest) / (highest - lowest) if highest > lowest else 1 for ref, cosine in cosines.items()}
