"""A vault's files in the order of their places, kept from one page of a listing to the next."""

from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.views import incremental_view
from muniment.graph.catalog import File


@incremental_view
def sorted_files(_: Snapshot, changes: Changes, previous: list[File] | None) -> list[File]:
    kept = (file for file in previous or () if file.id not in changes.files)
    # Sorting what is nearly in order takes one pass.
    return sorted([*kept, *filter(None, changes.files.values())], key=lambda file: file.version.place)
