"""The notes that make claims about today's code, and the references in them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from muniment.engine.context import Context
from muniment.features.decisions.governing import facts_of
from muniment.features.decisions.standing import NoteFacts
from muniment.features.drift.jobs import FindReferences
from muniment.features.drift.references import Reference
from muniment.features.history.checkouts import find_checkouts
from muniment.graph.catalog import File
from muniment.ingest.notes.genres import genres_of
from muniment.shared.errors import BadInput, Unavailable
from muniment.shared.git.heads import read_sparse_patterns
from muniment.shared.links import Place
from muniment.shared.private_files import replace_file

Notes = dict[File, NoteFacts]


def all_notes(context: Context) -> Notes:
    if problem := genres_of(context.vault.folder).problem:
        raise BadInput(problem)
    return facts_of(context, context.files())


def references_in(
    context: Context, notes: Notes, departed: Iterable[str], changed: Iterable[str]
) -> Iterator[tuple[File, Reference]]:
    """Those that are explicit and broken, or use one of these bare names. Skipped notes and sections have none."""
    files = {file.id: file for file, facts in notes.items() if not facts.why_skipped}
    has_gaps = is_sparse(context)
    question = FindReferences(sorted(files), set(departed), set(changed), context.snapshot.roots)
    for id, references in context.vault.jobs.ask(question).items() if files else ():
        for each in references:
            each.evidence = "" if has_gaps else each.evidence  # What it names may only be left out.
            places = [target.place for target in each.targets] + [each.home] * bool(each.home)
            if notes[files[id]].tells_of_today(each.mention.line) and all(
                map(context.caller.sees, filter(None, places))
            ):
                yield files[id], each


def is_sparse(context: Context) -> bool:
    return any(read_sparse_patterns(Path(checkout.top)) for checkout in find_checkouts(context.vault))


def path_from(context: Context, folder: Path | str, place: Place) -> str:
    """An approved decision lies in no root, and keeps its id."""
    roots = (root.folder for root in context.snapshot.roots if root.source == place.source)
    return next((os.path.relpath(os.path.join(each, place.path), folder) for each in roots), place.path)


def write_in_vault(file: Path, content: bytes) -> None:
    try:
        replace_file(file, content)
    except OSError as error:
        advice = "Check its permissions. The stack needs MUNIMENT_READ_ONLY=false."
        raise Unavailable(f"{file} cannot be written: {error.strerror}. {advice}") from None
