"""Answer one question for one caller: choose what to search, by its filters and by the dates in it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import cast

from msgspec.structs import asdict

from muniment.engine.answers import require_at_most
from muniment.engine.context import Context
from muniment.features.library.documents import Corpus
from muniment.features.library.filters import read_filters
from muniment.features.library.loading import open_library
from muniment.features.search.dates import Dates
from muniment.features.search.retrieval import CODE_CORPORA, NOTE_CORPORA
from muniment.features.search.schemas import Ask, CodeGrounding, Grounding, JointGrounding
from muniment.features.search.scope import Scope
from muniment.features.search.search import Search
from muniment.features.search.spans import DatedQuestion, dated_question, span_between
from muniment.features.search.verdict import Groundedness
from muniment.shared.errors import BadInput

MOST_OF_THE_OTHER = 2


def ground(context: Context, asked: Ask) -> Grounding:
    return _answer(context, asked, NOTE_CORPORA)


def ask_code(context: Context, asked: Ask) -> CodeGrounding:
    return cast(CodeGrounding, _answer(context, asked, CODE_CORPORA))


def ask_both(context: Context, asked: Ask) -> JointGrounding:
    """Each verdict speaks only for the kind of passage that it was fitted to, and neither hides the other."""
    of_notes = _answer(context, asked, NOTE_CORPORA, beside=[Corpus.CODE])
    of_code = _answer(context, asked, (Corpus.CODE, Corpus.TEXT), beside=[Corpus.NOTES])
    surest_first = list(Groundedness)
    first, second = sorted((of_notes, of_code), key=lambda each: surest_first.index(Groundedness(each.groundedness)))
    # Both search configuration.
    shown = {(each.source, each.lines) for each in first.answer_context}
    others = [each for each in second.answer_context if (each.source, each.lines) not in shown]
    second.answer_context = others[:MOST_OF_THE_OTHER]
    return JointGrounding(**asdict(first), also=second if second.answerable and others else None)


def check_question(question: str, max_chars: int) -> None:
    if not question.strip():
        raise BadInput("The question is blank. Say what to look for.")
    if len(question) > max_chars:
        raise BadInput(f"A question may have at most {max_chars:,} characters. Shorten it.")


def _answer(context: Context, asked: Ask, corpora: Sequence[Corpus], beside: Sequence[Corpus] = ()) -> Grounding:
    require_at_most("k", asked.k, context.settings.max_k)
    filters = read_filters(context, asked.folder, asked.tag, asked.properties, asked.source_id)
    span = span_between(asked.since, asked.until, date.today())
    is_listing = bool(filters or span) and not asked.question.strip()
    if not is_listing:
        check_question(asked.question, context.settings.max_question_chars)
    dated = None if span else dated_question(asked.question, date.today())
    dates = Dates(context, waits_for_history=bool(span or dated))
    scope = Scope(open_library(context.vault, context.snapshot), corpora, filters, dates, span, searched_beside=beside)
    if dated:
        return _answer_dated(context, asked, scope, dated)
    search = Search(context, asked, scope)
    return search.list_files(Groundedness.GROUNDED) if is_listing else search.ask(asked.question)


def _answer_dated(context: Context, asked: Ask, scope: Scope, dated: DatedQuestion) -> Grounding:
    """A date in a question may be when a note was written, or what it is about. So both are tried, in that order."""
    in_span = replace(scope, span=dated.span)
    listing = Search(context, asked, in_span)
    if not dated.subject and (in_span.documents or dated.is_relative):
        return listing.list_files(Groundedness.WEAK)
    within = (
        Search(context, asked, replace(in_span, is_from_question=True)).ask(dated.subject) if dated.subject else None
    )
    if within and within.groundedness == Groundedness.GROUNDED:
        return within
    # "Last week" in an older note is another week, but "March 2026" is the same anywhere.
    widened = f"No note dated {dated.span} clearly answers this, so all dates were searched."
    anywhere = Search(context, asked, scope).ask(asked.question, doubt=widened if dated.is_relative else "")
    quotes_the_date = not dated.is_relative and any(dated.written in each.text for each in anywhere.answer_context[:1])
    if anywhere.groundedness == Groundedness.GROUNDED or (anywhere.answerable and quotes_the_date):
        return anywhere
    if within and within.answerable:
        return within
    if in_span.documents and not anywhere.answerable:
        return listing.list_files(Groundedness.WEAK, ["No passage matches the rest of the question."])
    if not dated.is_relative:
        anywhere.gaps.insert(0, widened)
    return anywhere
