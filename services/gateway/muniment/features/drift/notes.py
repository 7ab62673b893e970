"""The notes that make claims about today's code, and the references in them."""

import os
import posixpath
from collections.abc import Collection, Iterator, Set
from glob import escape, iglob
from pathlib import Path

from msgspec.structs import replace

from muniment.engine.context import Context
from muniment.features.decisions.governing import facts_of
from muniment.features.decisions.standing import NoteFacts
from muniment.features.drift.references import Reference
from muniment.features.drift.surveys import Surveyed, surveys
from muniment.features.history.checkouts import find_checkouts
from muniment.features.history.moments import Identity
from muniment.features.history.past import place_filter
from muniment.graph.catalog import File
from muniment.ingest.notes.genres import genres_of
from muniment.ingest.notes.linker import names_file
from muniment.shared.errors import BadInput
from muniment.shared.git.heads import read_sparse_patterns
from muniment.shared.links import Place, place_in_id

Notes = dict[File, NoteFacts]


def all_notes(context: Context) -> Notes:
    if problem := genres_of(context.vault.folder).problem:
        raise BadInput(problem)
    return facts_of(context, context.files())


def references_in(
    context: Context, notes: Notes, departed: Collection[str], changed: Set[Identity]
) -> Iterator[tuple[File, Surveyed, Reference]]:
    """Those that lead nowhere, or to one of the `changed` symbols. Skipped notes and sections have none."""
    files = {file.id: file for file, facts in notes.items() if not facts.why_skipped}
    has_gaps, is_visible = is_sparse(context), place_filter(context)
    for id, surveyed in sorted(surveys(context.snapshot, context.vault).of(list(files), departed).items()):
        file, facts = files[id], notes[files[id]]
        for reference in (e for e in surveyed.references if not (e.targets and changed.isdisjoint(e.targets))):
            is_path = names_file(reference.mention) and not (reference.targets or reference.home)
            each = _not_on_disk(context, file.place, reference) if is_path else reference
            if each and facts.tells_of_today(each.mention.line):
                places = [each.home] if each.home else [target.place for target in each.targets]
                if all(map(is_visible, places)):
                    # In a sparse checkout, what it names may only be left out.
                    yield file, surveyed, replace(each, evidence="") if has_gaps else each


def _not_on_disk(context: Context, note: Place, reference: Reference) -> Reference | None:
    """A path may lead to a file that is not indexed, and no save tells of those. So the disk is asked each time."""
    path, folders = reference.name, {root.source: Path(root.folder) for root in context.snapshot.roots}
    is_id, is_relative = path.startswith("sym://"), path.startswith(".")
    starts = [
        *(Place(source, "") for source in folders if not is_relative),
        Place(note.source, posixpath.dirname(note.path)),
    ]
    places = [Place(source, posixpath.normpath(posixpath.join(start, path))) for source, start in starts]
    places = [place_in_id(path)] if is_id else [each for each in places if not each.path.startswith(("../", "/"))]
    files = {each: folders[each.source] / each.path for each in places if each.source in folders}
    if not files or any(map(os.path.lexists, files.values())):
        return None
    # Guides borrow common folder names. A folder that holds files of the same kind is really meant.
    beside = [
        place
        for place, file in files.items()
        if is_id or any(iglob(escape(f"{file.parent}/") + f"*{escape(file.suffix)}"))
    ]
    home, evidence = (beside or places)[0], reference.evidence if beside else ""
    name = home.path if evidence or is_relative else path
    return replace(reference, name=name, readings=[replace(reference.mention, name=name)], home=home, evidence=evidence)


def is_sparse(context: Context) -> bool:
    return any(read_sparse_patterns(Path(checkout.top)) for checkout in find_checkouts(context.vault))


def path_from(context: Context, folder: Path | str, place: Place) -> str:
    """An approved decision lies in no root, and keeps its id."""
    roots = (root.folder for root in context.snapshot.roots if root.source == place.source)
    return next((os.path.relpath(os.path.join(each, place.path), folder) for each in roots), place.path)
