"""Find the notes whose prose holds a name."""

import re
from collections.abc import Iterable

from immutables import Map

from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.views import incremental_view, kept
from muniment.graph.keywords.terms import is_unspaced
from muniment.ingest.notes.note_names import fold
from muniment.shared.batches import batched

_OPENED_AT_ONCE = 500
_NOT_PROSE = re.compile(r"```[\s\S]*?```|`[^`\n]*`|\[\[[^\[\]\n]*\]\]|\]\([^()\n]*\)|://\S*")


@kept
@incremental_view
def prose(snapshot: Snapshot, changes: Changes, previous: Map[int, str] | None) -> Map[int, str]:
    """Each note's folded words, without its links and code."""
    texts = (previous or Map()).mutate()
    for id in changes.files:
        texts.pop(id, None)
    for batch in batched(changes.notes, _OPENED_AT_ONCE):
        for id, passages in snapshot.store.contents.passages_of(batch).items():
            text = _NOT_PROSE.sub(" | ", "\n".join(passage.text for passage in passages))
            texts[id] = " ".join(fold(text).split())
    return texts.finish()


def notes_naming(snapshot: Snapshot, names: Iterable[str]) -> set[int]:
    """The notes that hold any of the names as whole words."""
    texts, folded = prose(snapshot), {" ".join(fold(name).split()) for name in names}
    return {id for name in folded for id, text in texts.items() if name in text and _stands_alone(name, text)}


def _stands_alone(name: str, text: str) -> bool:
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        beside = text[start - 1 : start] + text[start + len(name) : start + len(name) + 1]
        # Chinese and Japanese put no space around a name.
        if not any((each.isalnum() or each == "_") and not is_unspaced(each) for each in beside):
            return True
    return False
