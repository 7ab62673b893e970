"""Models that run in this process, one text to a core."""

import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial

import numpy as np

from muniment.embed.encoder import Encoder
from muniment.embed.formats import Reading, Vectors, unit
from muniment.embed.priority import PRIORITY

CORES = min(os.cpu_count() or 1, 8)
# Only a little: a starved thread that holds the interpreter's lock would hold up all the others.
BULK_NICENESS = 5
MOST_ANSWER_TOKENS = 30
NO_ANSWER_MARGIN = -100.0


def _step_back() -> None:
    if sys.platform == "linux":  # Elsewhere a priority is the whole process's.
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + BULK_NICENESS)


_question_threads = ThreadPoolExecutor(CORES, "question")
_bulk_threads = ThreadPoolExecutor(CORES, "bulk", _step_back)


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        self._encoder = Encoder(name)

    def embed(self, texts: Sequence[str], is_question: bool, is_awaited: bool = False) -> Vectors:
        usage = self._encoder.usage
        if is_question:
            with PRIORITY.answering():
                return np.array([self._vector(usage.question_prefix + text) for text in texts])
        # The longest go first, so that no core stands idle while another finishes a long one.
        ordered = sorted(set(texts), key=len, reverse=True)
        with PRIORITY.answering() if is_awaited else nullcontext():
            threads = _question_threads if is_awaited else _bulk_threads
            vectors = dict(zip(ordered, threads.map(partial(self._passage, is_awaited), ordered), strict=True))
        return np.array([vectors[text] for text in texts])

    def _passage(self, is_awaited: bool, text: str) -> Vectors:
        if not is_awaited:
            PRIORITY.wait_for_turn()
        return self._vector(self._encoder.usage.passage_prefix + text)

    def _vector(self, text: str) -> Vectors:
        rows = self._encoder.encode(text)
        return unit(rows[0] if self._encoder.usage.first_token_only else rows.mean(axis=0))


class LocalReranker:
    def __init__(self, name: str) -> None:
        self._encoder = Encoder(name)

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        with PRIORITY.answering():
            return list(_question_threads.map(lambda pair: float(self._encoder.encode(*pair).flat[0]), pairs))


class LocalReader:
    def __init__(self, name: str) -> None:
        self._encoder = Encoder(name)

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        with PRIORITY.answering():
            return list(_question_threads.map(lambda pair: self._reading(*pair), pairs))

    def _reading(self, question: str, text: str) -> Reading:
        """The model scores each token as an answer's start and as its end. The very first stands for no answer."""
        tokens = self._encoder.tokenize(question, text)
        of_text = [number for number, sequence in enumerate(tokens.sequence_ids) if sequence == 1]
        if not of_text:
            return Reading(0, 0, NO_ANSWER_MARGIN)
        starts, ends = self._encoder.run(tokens).T
        is_allowed = np.triu(np.tri(len(of_text), k=MOST_ANSWER_TOKENS - 1, dtype=bool))
        scores = np.where(is_allowed, np.add.outer(starts[of_text], ends[of_text]), -np.inf)
        first, last = divmod(int(scores.argmax()), len(of_text))
        margin = float(scores[first, last] - starts[0] - ends[0])
        return Reading(tokens.offsets[of_text[first]][0], tokens.offsets[of_text[last]][1], margin)
