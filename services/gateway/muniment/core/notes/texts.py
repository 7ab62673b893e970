"""Find the notes whose prose holds a name."""

import re
import threading
from collections.abc import Iterable, Iterator

from muniment.core.vault import Vault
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
        self._revision = -1
        self._texts: dict[bytes, tuple[int, str]] = {}
        """The id and the folded text of each note, by its receipt."""

    def naming(self, names: Iterable[str]) -> set[int]:
        """The notes that hold any of the names as whole words."""
        texts, found = self._current(), set[int]()
        for name in {" ".join(fold(name).split()) for name in names}:
            found.update(id for id, text in texts.values() if name in text and _stands_alone(name, text))
        return found

    def _current(self) -> dict[bytes, tuple[int, str]]:
        with self._lock:
            if self._revision != (revision := self._vault.revision):
                notes = [file for file in self._vault.catalog.all() if file.version.is_note]
                kept = {file.action: self._texts[file.action] for file in notes if file.action in self._texts}
                self._texts = kept | dict(self._read([file for file in notes if file.action not in kept]))
                self._revision = revision
            return self._texts

    def _read(self, files: list[File]) -> Iterator[tuple[bytes, tuple[int, str]]]:
        for batch in batched(files, _OPENED_AT_ONCE):
            passages = self._vault.store.contents.passages_of(batch)
            for file in batch:
                text = _NOT_PROSE.sub(" | ", "\n".join(passage.text for passage in passages[file.id]))
                yield file.action, (file.id, " ".join(fold(text).split()))


def _stands_alone(name: str, text: str) -> bool:
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        beside = text[start - 1 : start] + text[start + len(name) : start + len(name) + 1]
        # Chinese and Japanese put no space around a name.
        if not any((each.isalnum() or each == "_") and not is_unspaced(each) for each in beside):
            return True
    return False
