"""Answer a task in words: first what it points at outright, then the definitions that it is likeliest to be about."""

from dataclasses import replace
from typing import NamedTuple

from muniment.embed.priority import PRIORITY
from muniment.engine.context import OWNER
from muniment.features.explore.draft import Draft
from muniment.features.explore.excerpts import span_of_passages, symbol_at
from muniment.features.explore.mentions import Mentions
from muniment.features.explore.precedents import Precedents, find_precedents
from muniment.features.explore.ranking import Ranked
from muniment.features.explore.signals import NEAREST_PASSAGES, Pool, gather
from muniment.features.explore.word_hits import word_weights
from muniment.features.explore.wording import listed, quoted
from muniment.features.history.messages import Messages
from muniment.features.library.documents import Corpus, SideRole
from muniment.features.search.helpers import VaultHelpers
from muniment.features.search.question import Question, read_question
from muniment.features.search.rank_code import ASKING_FOR
from muniment.graph.keywords.terms import analyzer, words

FOCUS = 3
_OPENING_WORDS = 6
_LINE_BYTES = 2500
_MOST_MEANINGS = 2
_LISTED_WORDS = 6
_OTHER_MATCHES = 3
_QUOTED_FROM = {Corpus.TEXT: 1.0, Corpus.NOTES: 1.5}
"""Configuration or a note is quoted if it matches this many times as well as the best source. Prose matches easily."""


class Task(NamedTuple):
    question: Question
    pool: Pool
    shortfalls: list[str]


def read_task(draft: Draft, text: str, mentions: Mentions, messages: Messages | None) -> Task:
    context = draft.context
    # A task often ends by promising tests, so only its opening can ask for them.
    opening = set(analyzer("english").terms(" ".join(words(text)[:_OPENING_WORDS])).split())
    asked_for = [role for role in (SideRole.TEST, SideRole.VENDORED) if opening & ASKING_FOR[role]]
    view = draft.view.narrowed([Corpus.CODE, Corpus.TEXT], [None, *asked_for])
    if not view.keywords.size():
        view = draft.view
    question = read_question(text, view)
    helpers = VaultHelpers(context.vault, view, shows_causes=context.caller is OWNER)
    with PRIORITY.answering():
        meanings = helpers.meanings(question, view, NEAREST_PASSAGES)
    weights = word_weights(question).tolist()
    precedents = find_precedents(context, messages, question, weights, view) if messages else Precedents()
    return Task(question, gather(context, question, view, meanings, precedents, mentions.files()), helpers.shortfalls)


def show_lines(draft: Draft, mentions: Mentions) -> None:
    """The lines that the question points at. Among other words they leave half of the room to those."""
    lines, excerpts, is_all = mentions.lines(), draft.excerpts, mentions.is_only_lines
    floor = 0 if is_all else excerpts.room // 2
    for done, (span, number) in enumerate(lines):
        share = (excerpts.room - floor) // (len(lines) - done)
        if not (is_all and number == span.start):
            # Of a long trace, the inner frames get enough to be read, and the outer ones what is left.
            share = min(max(share, _LINE_BYTES // 3), _LINE_BYTES, excerpts.room - floor)
        excerpts.add_around(span, number, share)
    middles = (
        span if span.symbol else replace(span, symbol=symbol_at(span.document, (span.start + span.end) // 2))
        for span, _ in lines
    )
    draft.focus = list(filter(None, map(draft.node_of, middles)))


def show_task(draft: Draft, task: Task, mentions: Mentions, ranked: list[Ranked]) -> None:
    excerpts = draft.excerpts
    likeliest = [each.span for each in sorted(ranked, key=lambda each: -each.chance)]
    # Tests are ranked only when they were asked for, and the code that they test must not push them all out.
    for span in [span for span in likeliest if span.document.side_role is SideRole.TEST][:FOCUS]:
        excerpts.add(span, excerpts.room // FOCUS)
    floor = excerpts.room * 2 // 3
    for name in mentions.within_text():
        for node in name.nodes if len(name.nodes) <= _MOST_MEANINGS else ():
            if (named := draft.span_of(node)) and excerpts.add(named, min(_LINE_BYTES, excerpts.room - floor)):
                draft.focus.append(node)
    for span in likeliest[:1]:
        excerpts.add_around(span, span.start, excerpts.room)
    _show_other_matches(draft, task)
    for each in ranked:
        if each.chars < excerpts.room:
            excerpts.add(each.span)
    shown = set(excerpts.spans)
    excerpts.left_out += [span for span in likeliest if span not in shown]
    best = [span for span in likeliest[: 2 * FOCUS] if span in shown]
    draft.focus += filter(None, map(draft.node_of, [span for span in best if span.symbol] or best))


def _show_other_matches(draft: Draft, task: Task) -> None:
    view = draft.view.narrowed(list(_QUOTED_FROM), [None, SideRole.DATA])
    found = view.refs(view.keywords.search(task.question.search_terms, _OTHER_MATCHES))
    best = task.pool.best_keyword_score
    for number, ((document, position), score) in enumerate(found.items()):
        span = span_of_passages(document, range(position, position + 1))
        beats_the_source = not best or (number == 0 and score >= _QUOTED_FROM[document.corpus] * best)
        if not (beats_the_source and draft.excerpts.add(span)) and 2 * score >= best:
            draft.elsewhere.append(span)


def say_what_is_unmatched(draft: Draft, task: Task) -> None:
    question = task.question
    unknown = [word for word in question.words if not word.frequency and not draft.view.keywords.frequency(word.forms)]
    is_mostly_unknown = 2 * sum(word.weight for word in unknown) > question.weight
    if shown := unknown if is_mostly_unknown else [word for word in unknown if word.spelling in question.identifiers]:
        spellings = listed([quoted(word.spelling) for word in shown[:_LISTED_WORDS]], len(shown))
        doubt = " So what follows may be unrelated." if is_mostly_unknown and task.pool.refs else ""
        draft.say(f"No indexed file has {spellings}.{doubt}")
    if task.pool.refs:
        draft.say("These are the best matches, and not proof that nothing else is involved.")
