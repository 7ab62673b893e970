"""Which files to embed next, and in how much detail, so that the model's time follows a vault's size only slowly.

Each group of files is planned by itself, so that many tests do not cost the source its detail.
"""

from collections.abc import Iterator
from typing import NamedTuple

from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.features.library.documents import Corpus, SideRole, corpus_of, side_role_of
from muniment.features.library.summaries import Detail
from muniment.features.library.vector_index import CORPUS_NUMBERS, VectorIndex
from muniment.graph.catalog import File
from muniment.ingest.notes.genres import Genres, genres_of
from muniment.shared.batches import batched

# A group of more files than this gets one summary for each file.
MOST_FILES_IN_RUNS = 5000
COUNTED_AT_ONCE = 50


class Group(NamedTuple):
    """They sort in the order of work."""

    is_aside: bool
    """Tests, release notes and what is vendored."""
    corpus: int


class Work(NamedTuple):
    corpus: int
    detail: Detail
    files: list[int]
    """In the order of their keyed ids, so at random: the first of them give the corpus its centre."""


class Planner:
    """For one thread at a time."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._index = vault.service(VectorIndex)
        self._snapshot: Snapshot | None = None
        self._groups: dict[Group, dict[int, File]] = {}
        self._details: dict[Group, Detail | None] = {}
        """The detail that no file of a group is known to fall short of, so that a save does not look at them all."""
        self._passage_counts: dict[int, int] = {}

    def work(self) -> list[Work]:
        """The files that lack vectors, or have coarser ones than their group can afford. Finer ones are kept."""
        self._follow()
        lacking, work = self._index.lacking(), []
        for group, files in sorted(self._groups.items()):
            due = {id for id in lacking if id in files}
            if due or self._index.is_summarised:
                detail = self._detail(group)
                due.update(self._too_coarse(group, detail))
                work += [Work(group.corpus, detail, sorted(due))] if due else []
        return work

    def _too_coarse(self, group: Group, detail: Detail) -> list[int]:
        if self._details.get(group) == detail:
            return []
        found = [id for id in self._groups[group] if self._index.detail_of(id) > detail]
        self._details[group] = None if found else detail
        return found

    def _follow(self) -> None:
        earlier, self._snapshot = self._snapshot, self._vault.snapshot
        genres = genres_of(self._vault.folder)
        for id, file in self._snapshot.changes_since(earlier).files.items():
            self._passage_counts.pop(id, None)
            for files in self._groups.values():
                files.pop(id, None)
            if file:
                self._groups.setdefault(_group_of(file, genres), {})[id] = file

    def _detail(self, group: Group) -> Detail:
        files, limit = self._groups[group], self._vault.settings.embed_whole_up_to
        is_minor = group.is_aside or group.corpus == CORPUS_NUMBERS[Corpus.TEXT]
        # In a vault of many files, the time goes to what most questions are about.
        file_count = sum(map(len, self._groups.values())) if is_minor else len(files)
        if file_count <= limit and all(total <= limit for total in self._running_totals(files)):
            return Detail.PASSAGE
        if is_minor:
            return Detail.FILE_IN_BRIEF
        return Detail.RUN if len(files) <= MOST_FILES_IN_RUNS else Detail.FILE

    def _running_totals(self, files: dict[int, File]) -> Iterator[int]:
        """Of their passages. Counting opens a file, so it is done only as far as the totals are read."""
        counts = self._passage_counts
        yield (total := sum(counts.get(id, 0) for id in files))
        for batch in batched([file for id, file in files.items() if id not in counts], COUNTED_AT_ONCE):
            counts |= {id: len(passages) for id, passages in self._vault.store.contents.passages_of(batch).items()}
            yield (total := total + sum(counts[file.id] for file in batch))


def _group_of(file: File, genres: Genres) -> Group:
    corpus, path = corpus_of(file.version.is_note, file.version.symbol_count), file.place.path
    side_role = side_role_of(path, corpus, genres.of(path) if corpus is Corpus.NOTES else None)
    return Group(side_role not in (None, SideRole.DATA), CORPUS_NUMBERS[corpus])
