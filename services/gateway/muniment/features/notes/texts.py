"""Find the notes whose prose holds a name."""

import re
import threading
from collections.abc import Iterable, Iterator

from muniment.engine.backlog import Backlog, notes_among
from muniment.engine.vault import Vault
from muniment.graph.catalog import File
from muniment.graph.keywords.terms import is_unspaced
from muniment.ingest.notes.note_names import fold
from muniment.shared.batches import batched

_OPENED_AT_ONCE = 500
_NOT_PROSE = re.compile(r"```[\s\S]*?```|`[^`\n]*`|\[\[[^\[\]\n]*\]\]|\]\([^()\n]*\)|://\S*")


class Prose:
    """A part of the vault: each note's words without its links and code, for finding a name exactly as it stands."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._backlog = Backlog(vault)
        self._texts: dict[int, str] = {}
        """Each note's folded text. The whole mapping is swapped, so a search needs no lock."""

    def naming(self, names: Iterable[str]) -> set[int]:
        """The notes that hold any of the names as whole words."""
        self.catch_up()
        texts, found = self._texts, set[int]()
        for name in {" ".join(fold(name).split()) for name in names}:
            found.update(id for id, text in texts.items() if name in text and _stands_alone(name, text))
        return found

    def catch_up(self) -> None:
        with self._lock, self._backlog.taking() as changes:
            notes, gone = notes_among(changes), changes.keys() & self._texts.keys()
            if notes or gone:
                texts = self._texts.copy()
                for id in gone:
                    del texts[id]
                texts.update(self._read(notes))
                self._texts = texts

    def _read(self, files: list[File]) -> Iterator[tuple[int, str]]:
        for batch in batched(files, _OPENED_AT_ONCE):
            for id, passages in self._vault.store.contents.passages_of(batch).items():
                text = _NOT_PROSE.sub(" | ", "\n".join(passage.text for passage in passages))
                yield id, " ".join(fold(text).split())


def _stands_alone(name: str, text: str) -> bool:
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        beside = text[start - 1 : start] + text[start + len(name) : start + len(name) + 1]
        # Chinese and Japanese put no space around a name.
        if not any((each.isalnum() or each == "_") and not is_unspaced(each) for each in beside):
            return True
    return False
