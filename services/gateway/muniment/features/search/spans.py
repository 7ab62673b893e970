"""The span of time that a caller asks about, by `since` and `until` or in the question itself."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from muniment.features.library.periods import AMBIGUOUS, RELATIVE, WITH_YEAR, Span, period_of
from muniment.graph.keywords.languages import FUNCTION_WORDS
from muniment.graph.keywords.terms import fold, words
from muniment.shared.errors import BadInput

_PERIOD = rf"(?:the )?(?:{WITH_YEAR}|{RELATIVE}|{AMBIGUOUS})"
_PHRASE = re.compile(
    rf"(?<![\w/.`-])(?:(?:between|from) (?P<start>{_PERIOD}) (?:and|to|until|through) (?P<end>{_PERIOD})"
    rf"|(?P<link>in|on|from|during|of|since|after|before|until) (?P<linked>{_PERIOD})"
    rf"|(?P<bare>{WITH_YEAR}|{RELATIVE}))(?![\w/`(-]|\.\w)(?:['’]s)?",
    re.IGNORECASE,
)
# A question with no other words than these asks for whatever was written.
_OF_WRITING = re.compile(
    "notes?|journal|diary|entry|entries|says?|said|write|wrote|written|happen(?:ed)?|show|list|tell|summari[sz]e|"
    "summary|everything|anything|dated"
)


class DatedQuestion(NamedTuple):
    span: Span
    subject: str
    """The question without its date. Blank if it asks for nothing else."""
    written: str
    """The date as the question has it. Of two, the later."""
    is_relative: bool


def span_between(since: str, until: str, today: date) -> Span | None:
    if not (since.strip() or until.strip()):
        return None
    first = _argument("since", since, today).first if since.strip() else date.min
    last = _argument("until", until, today).last if until.strip() else date.max
    if first > last:
        raise BadInput(f"since ({first}) is later than until ({last}). Swap them.")
    return Span(first, last)


def _argument(name: str, text: str, today: date) -> Span:
    day_alone = re.sub(r"(?<=\d)T\d\d:.*", "", text)
    if span := period_of(day_alone, today) or period_of(f"past {text}", today):
        return span
    raise BadInput(f"{name} must be a date such as 2026-03-01, March 2026, last week or 3 days, not {text[:80]!r}.")


def dated_question(text: str, today: date) -> DatedQuestion | None:
    """None unless it names exactly one span. One that compares two needs the notes of both."""
    found = [(match, span) for match in _PHRASE.finditer(text) if (span := _span_of(match, today))]
    if len(found) != 1:
        return None
    [(match, span)] = found
    rest = f"{text[: match.start()].rstrip()}{text[match.end() :]}".strip()
    has_subject = not all(map(_OF_WRITING.fullmatch, set(map(fold, words(rest))) - FUNCTION_WORDS["english"]))
    written = match["end"] or match["linked"] or match["bare"]
    return DatedQuestion(span, rest if has_subject else "", written, bool(re.search(RELATIVE, match[0], re.IGNORECASE)))


def _span_of(match: re.Match[str], today: date) -> Span | None:
    def period(group: str, today: date = today) -> Span | None:
        # "The last week" runs up to today, and "last week" is the one before this.
        return period_of(match[group].lower().replace("the last", "past").removeprefix("the "), today)

    if match["end"]:
        end = period("end")
        # In "from March to May 2025", the year is March's too.
        is_relative = re.search(RELATIVE, match["start"], re.IGNORECASE)
        start = end and period("start", today if is_relative else end.last)
        return Span(start.first, end.last) if start and end and start.first <= end.last else None
    if not (span := period("linked" if match["link"] else "bare")):
        return None
    return {
        "since": Span(first=span.first),
        "after": Span(first=span.last + timedelta(1)),
        "before": Span(last=span.first - timedelta(1)),
        "until": Span(last=span.last),
    }.get((match["link"] or "").lower(), span)
