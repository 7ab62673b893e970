"""What earlier commits changed whose messages are like a task. They tie a project's words for things to its code."""

import math
from collections import Counter
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.features.history.messages import Messages
from muniment.features.library.documents import Document
from muniment.features.library.views import PassageRef, View
from muniment.features.search.question import Question

_COMMITS = 20
WIDEST_COMMIT = 20
"""A commit that changed more files than this is a sweep, and says nothing of any one of them."""


class Precedents(NamedTuple):
    """Each value runs from 0 to 1."""

    files: dict[Document, float] = {}
    symbols: dict[tuple[Document, str], float] = {}

    def of_passage(self, ref: PassageRef) -> float:
        return self.symbols.get((ref.document, ref.document.passages[ref.position].symbol_key), 0)


def find_precedents(
    context: Context, messages: Messages, question: Question, weights: list[float], view: View
) -> Precedents:
    """`weights` has one for each of the question's words."""
    found = messages.view.keywords.search([word.forms for word in question.words], _COMMITS, weights)
    likeness: dict[Document, float] = {}
    for ref, score in messages.view.refs(found).items():
        likeness.setdefault(ref.document, score)
    files, symbols = Counter[Document](), Counter[tuple[Document, str]]()
    for message, score in likeness.items():
        if (commit := messages.commit_of(message)) is None or len(commit.places) > WIDEST_COMMIT:
            continue
        documents = {place: each for place in commit.places if (each := view.document(context.home.keys.node(place)))}
        states = (change.state for change in commit.changes)
        changed = {(documents[state.place], state.key) for state in states if state.key and state.place in documents}
        # The cube lets the few closest commits outweigh the many that only share a word.
        files.update(dict.fromkeys(documents.values(), score**3 / math.sqrt(len(documents) or 1)))
        symbols.update(dict.fromkeys(changed, score**3 / math.sqrt(len(changed) or 1)))
    top_file, top_symbol = max(files.values(), default=1), max(symbols.values(), default=1)
    return Precedents(
        {document: math.sqrt(value / top_file) for document, value in files.items()},
        {symbol: math.sqrt(value / top_symbol) for symbol, value in symbols.items()},
    )
