"""Pick the notes that make claims about today's code, as only those can drift."""

from muniment.engine.context import Context
from muniment.features.decisions.governing import facts_of
from muniment.features.decisions.standing import NoteFacts
from muniment.graph.catalog import File

Notes = dict[int, tuple[File, NoteFacts]]
"""By their files' ids."""


def notes_that_can_drift(context: Context) -> Notes:
    notes = facts_of(context, context.files())
    return {file.id: (file, facts) for file, facts in notes.items() if not facts.why_skipped}
