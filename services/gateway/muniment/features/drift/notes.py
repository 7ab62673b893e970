"""Pick the notes that make claims about today's code, as only those can drift."""

import re
from collections.abc import Container

from muniment.engine.context import Context
from muniment.features.decisions.governing import facts_of
from muniment.features.decisions.standing import NoteFacts, Standing
from muniment.graph.catalog import File
from muniment.ingest.notes.genres import is_historical_path
from muniment.ingest.notes.work_notes import with_companions
from muniment.shared.links import Place

Notes = dict[int, tuple[File, NoteFacts]]
"""By their files' ids."""

_DAY = re.compile(r"(?<!\d)20\d\d([-_]?)[01]\d\1[0-3]\d(?!\d)")


def notes_that_can_drift(context: Context, tracked: Container[Place]) -> Notes:
    """`tracked` holds the files that are in git."""
    files = [file for file in context.files() if file.version.is_note and not is_historical_path(file.place.path)]
    notes = facts_of(context, files)
    work = with_companions({file.place: _is_work(file.place, facts, tracked) for file, facts in notes.items()})
    return {file.id: (file, facts) for file, facts in notes.items() if _can_drift(facts, file.place in work)}


def _is_work(place: Place, facts: NoteFacts, tracked: Container[Place]) -> bool:
    """Outside git, a date in the name is only the way to date a note."""
    return facts.is_work or (place in tracked and bool(_DAY.search(place.path)))


def _can_drift(facts: NoteFacts, is_work: bool) -> bool:
    """A changelog or a superseded decision is right about the past, and a proposal about what is yet to come."""
    if facts.checks_drift is not None:
        return facts.checks_drift
    is_current = facts.standing is Standing.NOTE and not (is_work or facts.is_tentative)
    return is_current or facts.standing is Standing.RECORD
