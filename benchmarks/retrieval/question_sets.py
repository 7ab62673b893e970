"""Labelled questions and the vaults that they are about, read by the product's own readers."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import msgspec

from benchmarks.calls import Corpus as LinkedFolder
from muniment.features.library.documents import Document, corpus_of, file_document
from muniment.features.library.views import PassageRef
from muniment.features.search.candidates import Candidate
from muniment.ingest.notes.catalog import NOTE_READERS
from muniment.ingest.notes.genres import Genres
from muniment.ingest.readers import reader_for
from muniment.ingest.reading import read
from muniment.ingest.skips import Skip
from muniment.shared.links import Place
from muniment.shared.settings import Settings


class Label(msgspec.Struct):
    source: str
    lines: tuple[int, int] | None = None

    def is_met_by(self, candidate: Candidate) -> bool:
        passage, (first, last) = candidate.passage, self.lines or (0, math.inf)
        return candidate.document.place.path == self.source and passage.start <= last and first <= passage.end


class LabelledQuestion(msgspec.Struct):
    question: str
    answerable: bool
    relevant: list[Label] = []
    kind: str = ""

    def ranks(self, ranked: list[Candidate]) -> list[int]:
        """For each label that is found, the rank of its first passage, from 1."""
        found = ([n for n, each in enumerate(ranked, 1) if label.is_met_by(each)] for label in self.relevant)
        return [ranks[0] for ranks in found if ranks]

    def ndcg(self, ranked: list[Candidate]) -> float:
        ideal = sum(1 / math.log2(rank + 2) for rank in range(min(len(self.relevant), 10)))
        return min(1, sum(1 / math.log2(rank + 1) for rank in self.ranks(ranked[:10])) / ideal)


class QuestionSet:
    """A folder with `questions.jsonl`. One whose name starts with `code-` is asked as `code_ask` is."""

    def __init__(self, folder: Path, corpora: Path) -> None:
        self.name = folder.name
        self.kind = "code" if self.name.startswith("code-") else "notes"
        self.questions = msgspec.json.Decoder(LabelledQuestion).decode_lines((folder / "questions.jsonl").read_bytes())
        vault = folder / "vault" if (folder / "vault").exists() else corpora / self.name
        self.documents = list(_documents(vault))
        if not self.documents:
            raise SystemExit(f"{self.name} has no vault folder, and no files in --corpora.")
        self._calls = set(self._linked(vault)) if self.kind == "code" else set()

    def calls_between(
        self, callers: Sequence[PassageRef], others: Sequence[PassageRef]
    ) -> Iterator[tuple[PassageRef, PassageRef]]:
        return filter(self._calls.__contains__, product(callers, others))

    def _linked(self, vault: Path) -> Iterator[tuple[PassageRef, PassageRef]]:
        by_path = {document.place.path: document for document in self.documents}
        for call in LinkedFolder(vault).calls():
            source, target = by_path[call["file"]], by_path[call["target_file"]]
            caller = PassageRef(source, source.position_of(call["line"]))
            yield caller, PassageRef(target, target.position_of(call["target_start"]))


def _documents(vault: Path) -> Iterator[Document]:
    for number, file in enumerate(sorted(vault.rglob("*"))):
        path = file.relative_to(vault).as_posix()
        if file.is_file() and (reader := reader_for(path)):
            try:
                _, outline, passages = read(file.read_bytes(), reader, Settings().max_parse_seconds)
            except Skip:
                continue
            corpus = corpus_of(reader in NOTE_READERS, len(outline.symbols))
            yield file_document(number, Place("main", path), corpus, outline, passages, Genres({}).of(path))
