"""Find the notes whose prose holds a name."""

import re
from collections.abc import Iterable, Iterator

from muniment.engine.context import Context
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import kept, memo, shared
from muniment.features.library.documents import Corpus
from muniment.features.library.loading import is_worth_loading, open_library
from muniment.features.library.views import View
from muniment.graph.catalog import File
from muniment.graph.keywords.terms import LONGEST_WORD, analyzer, is_unspaced, parts, words
from muniment.ingest.notes.note_names import fold
from muniment.shared.batches import batched
from muniment.shared.recent import Recent
from muniment.shared.settings import MIB

_OPENED_AT_ONCE = 200
_KEPT_CHARS = 32 * MIB
_NOT_PROSE = re.compile(r"```[\s\S]*?```|`[^`\n]*`|\[\[[^\[\]\n]*\]\]|\]\([^()\n]*\)|://\S*")


def notes_naming(context: Context, names: Iterable[str]) -> set[int]:
    """The notes that hold any of the names as whole words."""
    folded = {" ".join(fold(name).split()) for name in names}
    texts = _prose_of(context.snapshot, _candidates(context, folded))
    return {id for id, text in texts if any(name in text and _stands_alone(name, text) for name in folded)}


def _candidates(context: Context, names: set[str]) -> list[File]:
    library = open_library(context.vault, context.snapshot) if is_worth_loading(context.vault) else None
    if not (library and library.is_complete):
        return [file for file in context.files() if file.version.is_note]
    view = library.view([Corpus.NOTES])
    return list(filter(None, map(context.file, {id for name in names for id in _with_words_of(view, name)})))


def _with_words_of(view: View, name: str) -> list[int]:
    """A number may be a piece of a version, and is no term then. So numbers count only in a name that has no words."""
    spelled = [word for word in words(name) if word.isalnum() and len(word) <= LONGEST_WORD]
    spelled = [word for word in spelled if word.isalpha()] or spelled
    terms = [term for word in spelled for term in (parts(word) if is_unspaced(word) else [word])]
    stemmers = [analyzer(language).stem for language in view.contents.languages]
    return view.ids_with_all([tuple({stem(term) for stem in stemmers}) for term in terms])


@kept
@shared
@memo
def _recent_prose(_: Snapshot) -> Recent[bytes, str]:
    """By receipt."""
    return Recent(_KEPT_CHARS)


def _prose_of(snapshot: Snapshot, notes: list[File]) -> Iterator[tuple[int, str]]:
    """Each note's folded words, without its links and code."""
    recent, missing = _recent_prose(snapshot), []
    for note in notes:
        if text := recent.get(note.action):
            yield note.id, text
        else:
            missing.append(note)
    for batch in batched(missing, _OPENED_AT_ONCE):
        passages = snapshot.store.contents.passages_of(batch)
        for note in batch:
            text = " ".join(fold(_NOT_PROSE.sub(" | ", "\n".join(each.text for each in passages[note.id]))).split())
            if text:
                recent.put(note.action, text, len(text))
            yield note.id, text


def _stands_alone(name: str, text: str) -> bool:
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        beside = text[start - 1 : start] + text[start + len(name) : start + len(name) + 1]
        # Chinese and Japanese put no space around a name.
        if not any((each.isalnum() or each == "_") and not is_unspaced(each) for each in beside):
            return True
    return False
