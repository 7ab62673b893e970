"""Judge a path that no indexed file has."""

import os
import posixpath
from collections.abc import Container, Sequence
from functools import cached_property

from muniment.graph.catalog import Catalog
from muniment.ingest.code.catalog import code_reader_for, is_test_path
from muniment.ingest.drift.code_text import CodeText
from muniment.ingest.drift.results import Absent
from muniment.ingest.files.scan import Scanner
from muniment.shared.links import Place
from muniment.shared.notes import Mention
from muniment.shared.sources import Root

_SOURCE_FOLDERS = ("", "src", "lib")


class PathCheck:
    def __init__(self, catalog: Catalog, text: CodeText, roots: Sequence[Root], departed: Container[str]) -> None:
        self._departed = departed
        self._catalog = catalog
        self._text = text
        self._folders = {root.source: root.folder for root in roots}
        self._admits = Scanner(roots).admission()

    def absence(self, note: Place, mention: Mention, path: str, is_link: bool) -> Absent | None:
        """None if the file is there after all, unindexed, or is one that a build makes."""
        places = self._readings(note, path)
        if path.startswith("/") or any(os.path.lexists(os.path.join(self._folders[s], at)) for s, at in places):
            return None
        # Samples borrow common folder names. A folder that holds files of the same kind is really meant.
        names_folder = is_link or "/" in path.lstrip("./")
        beside_its_kind = [place for place in places if names_folder and _folder_and_kind(place) in self._kinds]
        # Prose names documents and settings that are yet to be written, or that are the reader's own.
        is_code_or_link = is_link or code_reader_for(path) is not None
        has_evidence, name = bool(beside_its_kind and is_code_or_link), posixpath.basename(path)
        if not (has_evidence or name in self._departed) or not all(map(self._admits, beside_its_kind or places[:1])):
            return None
        # A file that the code still names is one that it writes, or looks for among its user's files.
        is_spoken = self._text.has_word(name)
        if is_spoken and not (names_folder and is_code_or_link):
            return None
        if is_spoken or not has_evidence:
            nearby = places[-1] if places else None
            return Absent(
                mention.line, mention.text, path, is_file=True, owner=nearby, is_doubtful=is_spoken or not names_folder
            )
        place = beside_its_kind[0]
        evidence = "Its folder has no such file."
        # Every project has a folder of tests, so guides use it for the reader's own.
        is_weak = not is_link and is_test_path(place.path)
        return Absent(
            mention.line, mention.text, place.path, evidence, is_file=True, owner=place, is_circumstantial=is_weak
        )

    def _readings(self, note: Place, path: str) -> list[Place]:
        starts = [Place(source, folder) for source in self._folders for folder in _SOURCE_FOLDERS]
        starts.insert(0 if path.startswith(".") else len(starts), Place(note.source, posixpath.dirname(note.path)))
        places = (Place(source, posixpath.normpath(posixpath.join(folder, path))) for source, folder in starts)
        return [place for place in places if not place.path.startswith(("../", "/"))]

    @cached_property
    def _kinds(self) -> set[tuple[str, str, str]]:
        return {_folder_and_kind(file.place) for file in self._catalog.all()}


def _folder_and_kind(place: Place) -> tuple[str, str, str]:
    return place.source, posixpath.dirname(place.path), posixpath.splitext(place.path)[1]
