"""When notes, facts and commits were written. Code has no date: it is searched as it is now."""

from datetime import date, datetime
from functools import cached_property

from muniment.engine.context import Context
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import shared, view
from muniment.features.history.past import current_timeline, timeline_at_hand
from muniment.features.history.timeline import Timeline
from muniment.features.library.documents import UNFILED, Corpus, Document
from muniment.features.search.candidates import Candidate
from muniment.shared.links import Place

COMPARED = 10
LEAST_SHARED_WORDS = 0.6


class Dates:
    def __init__(self, context: Context, waits_for_history: bool) -> None:
        self._context, self._waits_for_history = context, waits_for_history

    def of(self, document: Document) -> date | None:
        if document.corpus in UNFILED and document.recorded_at:
            return datetime.fromisoformat(document.recorded_at).astimezone().date()
        if document.corpus is not Corpus.NOTES:
            return None
        return document.stated_date or (self._from_git[document.place] if self._from_git is not None else None)

    @cached_property
    def _from_git(self) -> "_FirstCommitted | None":
        timeline = (current_timeline if self._waits_for_history else timeline_at_hand)(self._context.vault)
        return _first_committed(self._context.snapshot, timeline) if timeline else None


class _FirstCommitted(dict[Place, date | None]):
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline

    def __missing__(self, place: Place) -> date | None:
        timeline = self._timeline
        moment, day = timeline.first_seen(place), None
        # Where history is cut off, a note in its oldest commit may be of any age.
        if (
            moment
            and moment.commit
            and (timeline.starts_at_the_beginning(moment) or moment is not timeline.origin(place, None))
        ):
            day = date.fromtimestamp(moment.time)
        self[place] = day
        return day


@shared
@view
def _first_committed(_: Snapshot, timeline: Timeline) -> _FirstCommitted:
    return _FirstCommitted(timeline)


def newer_first(ranked: list[Candidate], dates: Dates) -> list[Candidate]:
    """Notes that say the same trade places and scores, so that the newest leads. All else stays where it is."""
    ranked = list(ranked)
    for high in range(min(len(ranked), COMPARED)):
        for low in range(high + 1, min(len(ranked), COMPARED)):
            upper, lower = ranked[high], ranked[low]
            if _say_the_same(upper, lower):
                upper_day, lower_day = dates.of(upper.document), dates.of(lower.document)
                if upper_day and lower_day and upper_day < lower_day:
                    ranked[high], ranked[low] = lower, upper
                    upper.score, lower.score = lower.score, upper.score
    return ranked


def _say_the_same(one: Candidate, other: Candidate) -> bool:
    """They match the same words of the question, and share most of their others."""
    if not one.document.corpus is other.document.corpus is Corpus.NOTES:
        return False
    if any(word.is_in(one.terms) != word.is_in(other.terms) for word in one.question.words):
        return False
    ones, others = ({term for term in each.terms if term.isalpha()} for each in (one, other))
    return len(ones & others) >= LEAST_SHARED_WORDS * len(ones | others)
