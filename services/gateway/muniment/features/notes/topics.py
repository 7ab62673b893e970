"""Group notes into a few topics, and name each by the words that set it apart. No language model is involved."""

import math
import re
from collections import Counter, defaultdict
from itertools import chain
from typing import NamedTuple

from muniment.features.notes.note_graph import Card, NoteGraph
from muniment.features.notes.note_vectors import NoteVectors
from muniment.graph.keywords.languages import FUNCTION_WORDS

_MOST_TOPICS = 12
_LABEL_WORDS = 3
_WORD = re.compile(r"[^\W\d_]{2,30}")
_EMPTY_WORDS = {"index", "readme", "docs", "notes", "untitled", "up", *chain.from_iterable(FUNCTION_WORDS.values())}


class Topic(NamedTuple):
    label: str
    notes: list[int]
    """The most typical first."""


def find_topics(graph: NoteGraph, vectors: NoteVectors | None) -> list[Topic]:
    """The largest first. Without vectors, notes gather around the hubs they are linked with, which name them."""
    count = min(round(math.sqrt(len(graph.cards) / 1.5)), _MOST_TOPICS)
    groups = vectors.clusters(count) if vectors and count else _around_hubs(graph, count)
    hubs = set() if vectors else {notes[0] for notes in groups}
    placed = set(chain.from_iterable(groups))
    groups += _by_folder(graph, [note for note in graph.cards if note not in placed])
    groups = sorted(groups, key=len, reverse=True)[:_MOST_TOPICS]
    words = {note: _words(card) for note, card in graph.cards.items()}
    overall = Counter(chain.from_iterable(words.values()))
    topics = []
    for notes in groups:
        inside = Counter(chain.from_iterable(map(words.__getitem__, notes)))
        label = "" if notes[0] in hubs else _label(inside, overall)
        topics.append(Topic(label or graph.cards[notes[0]].title, notes))
    return topics


def _around_hubs(graph: NoteGraph, count: int) -> list[list[int]]:
    degrees = {note: len(graph.linked_with(note)) for note in graph.cards}
    hubs = [note for note in sorted(degrees, key=lambda note: -degrees[note])[:count] if degrees[note] > 1]
    # The smaller hubs choose first, as a link from a home page says less than one from a subject's page.
    frontier = hubs[::-1]
    hub_of = {hub: hub for hub in hubs}
    for note in frontier:
        for neighbour in graph.linked_with(note):
            if neighbour not in hub_of:
                hub_of[neighbour] = hub_of[note]
                frontier.append(neighbour)
    groups = defaultdict(list)
    for note, hub in hub_of.items():
        groups[hub].append(note)
    return [notes for notes in groups.values() if len(notes) > 1]


def _by_folder(graph: NoteGraph, notes: list[int]) -> list[list[int]]:
    groups = defaultdict(list)
    for note in notes:
        place = graph.cards[note].file.place
        groups[place.source, *place.path.split("/")[:-1][:2]].append(note)
    return list(groups.values())


def _words(card: Card) -> list[str]:
    text = " ".join([card.title, card.path.rpartition("/")[0], *card.labels.tags]).lower()
    return [word for word in dict.fromkeys(_WORD.findall(text)) if word not in _EMPTY_WORDS]


def _label(inside: Counter[str], overall: Counter[str]) -> str:
    """A word scores by how many of the topic's notes have it, and by how few others do."""
    scores = {word: count * (count / overall[word]) ** 2 for word, count in inside.items() if count > 1}
    best = sorted(scores, key=lambda word: (-scores[word], word))[:_LABEL_WORDS]
    return ", ".join(best)
